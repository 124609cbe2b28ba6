/* Running a BLAS call on this process's device. */
#ifndef CROSSGEMM_BLAS_OFFLOAD_H
#define CROSSGEMM_BLAS_OFFLOAD_H

#include "blas.h"
#include "shared/services.h"

/* Unless the call was TAKEN, the product is still to be done. If it can be neither finished nor repeated,
 * this ends the process. */
route_verdict offload(const blas_call *call, routine_tally *tally);

#endif
