/* rocBLAS's handles, statuses and options, which rocSOLVER uses too. */
#ifndef CROSSGEMM_GPU_BLAS_ROCBLAS_SHARED_H
#define CROSSGEMM_GPU_BLAS_ROCBLAS_SHARED_H

#include "offer.h"

gemm_op op_of(int op);
gemm_fill uplo_of(int uplo);

#endif
