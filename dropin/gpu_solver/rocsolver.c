/* rocSOLVER's main routines, as its headers have them in ROCm 6. hipSOLVER calls these names too. */
#include "gpu_blas/rocblas_shared.h"
#include "solver.h"

int (*const type_of_argument)(int data_type) = NULL;

// clang-format off
#define GETRF(X, Int) FIELD(X, Int, m), FIELD(X, Int, n), FACTORED_IN_PLACE(X, Int), PIVOTS(X), INFO(X)
#define GETRS(X, Int)                                                                                        \
    OPTION(X, op, op_a), SIZES_OF_SOLVE(X, Int), MATRIX(X, Int, a), PIVOTS(X), SOLVED_IN_PLACE(X, Int)
#define POTRF(X, Int) OPTION(X, uplo, uplo), FIELD(X, Int, n), FACTORED_IN_PLACE(X, Int), INFO(X)
#define POTRS(X, Int) OPTION(X, uplo, uplo), SIZES_OF_SOLVE(X, Int), MATRIX(X, Int, a), SOLVED_IN_PLACE(X, Int)

#define TYPED_NAME(symbol, LIST, T, interpreter)                                                             \
    OFFERED(symbol, int32_t, LIST, .type = (T), .routine = GEMM_ROUTINE_##LIST, .interpret = (interpreter))
#define TYPE_NAMES(start, symmetric, orthogonal, T)                                                          \
    TYPED_NAME(start##getrf, GETRF, T, interpret_with_info)                                                  \
    TYPED_NAME(start##getrs, GETRS, T, interpret_without_info)                                               \
    TYPED_NAME(start##potrf, POTRF, T, interpret_with_info)                                                  \
    TYPED_NAME(start##potrs, POTRS, T, interpret_without_info)                                               \
    TIMED(start##getri,            6, .type = (T), SQUARE(1))                                                \
    TIMED(start##geqrf,            6, .type = (T), RECTANGLE(1))                                             \
    TIMED(start##orthogonal##gqr,  7, .type = (T), RECTANGLE(1))                                             \
    TIMED(start##symmetric##evd,   9, .type = (T), SQUARE(3))                                                \
    TIMED(start##gesvd,           15, .type = (T), RECTANGLE(3))

TYPE_NAMES(rocsolver_s, sy, or, GEMM_TYPE_F32)
TYPE_NAMES(rocsolver_d, sy, or, GEMM_TYPE_F64)
TYPE_NAMES(rocsolver_c, he, un, GEMM_TYPE_COMPLEX_F32)
TYPE_NAMES(rocsolver_z, he, un, GEMM_TYPE_COMPLEX_F64)
