/* A library that plays cuBLAS, cuSOLVER and rocSOLVER. Each of its routines calls a function of the test's.
 */
#ifndef CROSSGEMM_TEST_STAND_IN_SOLVER_H
#define CROSSGEMM_TEST_STAND_IN_SOLVER_H

#include "../gpu_blas/stand_in.h"

/* The handle is the function, which gets the arguments. Its result is the routine's status. */
typedef int routine_body(const int64_t slots[SLOTS]);

#define TIMED_NAMES(X)                                                                                       \
    X(cublasDgemm_v2)                                                                                        \
    X(cublasDtrsm_v2) X(cusolverDnDgetrf) X(cusolverDnZheevjBatched) X(cusolverDnXgesvdr) X(rocsolver_dgetrf)
#define DECLARE_TIMED(name) any_gemm name;
TIMED_NAMES(DECLARE_TIMED)

#endif
