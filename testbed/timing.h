/* Timing work that is enqueued on the default stream. */
#ifndef CROSSGEMM_TESTBED_TIMING_H
#define CROSSGEMM_TESTBED_TIMING_H

#include "operands.h"

typedef gemm_status timed_work(const void *argument);

double wall_seconds(void);

/* Runs the work alone for 0.4 of `seconds`, to let the clocks settle under the power limit, and gives its
 * mean time over the remaining 0.6. */
gemm_status time_work(timed_work *work, const void *argument, double seconds, double *mean);
/* The same for a call on these operands. Its input is restored each time, which does not count. */
gemm_status time_call(timed_work *work, const void *argument, const operands *x, double seconds,
                      double *mean);

#endif
