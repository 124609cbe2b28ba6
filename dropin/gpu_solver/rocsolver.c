/* rocSOLVER's main routines, as its headers have them in ROCm 6. hipSOLVER calls these names too. */
#include "solver.h"

enum { STATUS_INVALID_HANDLE = 1 };

/* rocSOLVER uses rocBLAS's handles. */
const solver_description solver = {VENDOR_ROCBLAS, STATUS_INVALID_HANDLE, "rocblas_get_stream", NULL};

// clang-format off
#define TYPE_NAMES(start, symmetric, orthogonal, T)                                                          \
    ROUTINE(start##getrf,            7, .type = (T), RECTANGLE(1))                                           \
    ROUTINE(start##getrs,            9, .type = (T), RECTANGLE(2))                                           \
    ROUTINE(start##getri,            6, .type = (T), SQUARE(1))                                              \
    ROUTINE(start##potrf,            6, .type = (T), SQUARE(2))                                              \
    ROUTINE(start##potrs,            8, .type = (T), RECTANGLE(2))                                           \
    ROUTINE(start##geqrf,            6, .type = (T), RECTANGLE(1))                                           \
    ROUTINE(start##orthogonal##gqr,  7, .type = (T), RECTANGLE(1))                                           \
    ROUTINE(start##symmetric##evd,   9, .type = (T), SQUARE(3))                                              \
    ROUTINE(start##gesvd,           15, .type = (T), RECTANGLE(3))

TYPE_NAMES(rocsolver_s, sy, or, GEMM_TYPE_F32)
TYPE_NAMES(rocsolver_d, sy, or, GEMM_TYPE_F64)
TYPE_NAMES(rocsolver_c, he, un, GEMM_TYPE_COMPLEX_F32)
TYPE_NAMES(rocsolver_z, he, un, GEMM_TYPE_COMPLEX_F64)
