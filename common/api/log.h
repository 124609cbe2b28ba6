#ifndef CROSSGEMM_LOG_H
#define CROSSGEMM_LOG_H

#include <crossgemm.h>

/* Print a line for the context's last call, if CROSSGEMM_LOG asks for it. With `outcome_is_due`, the integer
 * path's counts of tiles follow on a line of their own. */
void log_call(gemm_context *ctx, const gemm_product *product, bool outcome_is_due);
void log_group(gemm_context *ctx, int64_t count, bool outcome_is_due);

#endif
