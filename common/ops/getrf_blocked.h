#ifndef CROSSGEMM_OPS_GETRF_BLOCKED_H
#define CROSSGEMM_OPS_GETRF_BLOCKED_H

#include "executor.h"

/* A = P L U, for a matrix that the device can address and that is no wider than tall. */
gemm_status factor_by_blocks(const executor *ex, matrix_view a, pivot_list pivots);

#endif
