#ifndef CROSSGEMM_TUNE_CHECK_H
#define CROSSGEMM_TUNE_CHECK_H

#include "cases.h"

/* Compares every kernel for this kind with the host's reference, and bars the method of one that is wrong.
 * `device` is the context's. */
gemm_status check_methods(gemm_context *ctx, gemm_device *device, const product_kind *kind,
                          double most_multiply_adds);

#endif
