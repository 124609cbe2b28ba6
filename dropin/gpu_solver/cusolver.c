/* cuSOLVER's main dense routines, as its headers have them in CUDA 12 and 13. */
#include "solver.h"

enum { STATUS_NOT_INITIALIZED = 1 };
enum { R_32F = 0, R_64F = 1, C_32F = 4, C_64F = 5 };

static int type_of(int data_type) {
    switch (data_type) {
    case R_32F:
        return GEMM_TYPE_F32;
    case R_64F:
        return GEMM_TYPE_F64;
    case C_32F:
        return GEMM_TYPE_COMPLEX_F32;
    case C_64F:
        return GEMM_TYPE_COMPLEX_F64;
    default:
        return NOT_SET;
    }
}

const solver_description solver = {VENDOR_CUBLAS, STATUS_NOT_INITIALIZED, "cusolverDnGetStream", type_of};

// clang-format off
/* `start` ends with the type's letter. The next two are LAPACK's letters for symmetric and orthogonal. */
#define TYPE_NAMES(start, symmetric, orthogonal, T)                                                          \
    ROUTINE(start##getrf,                  8, .type = (T), RECTANGLE(1))                                     \
    ROUTINE(start##getrs,                 10, .type = (T), RECTANGLE(2))                                     \
    ROUTINE(start##potrf,                  8, .type = (T), SQUARE(2))                                        \
    ROUTINE(start##potrs,                  9, .type = (T), RECTANGLE(2))                                     \
    ROUTINE(start##potri,                  8, .type = (T), SQUARE(2))                                        \
    ROUTINE(start##potrfBatched,           7, .type = (T), SQUARE(2), .batch = 6)                            \
    ROUTINE(start##potrsBatched,          10, .type = (T), RECTANGLE(2), .batch = 9)                         \
    ROUTINE(start##sytrf,                  9, .type = (T), SQUARE(2))                                        \
    ROUTINE(start##geqrf,                  9, .type = (T), RECTANGLE(1))                                     \
    ROUTINE(start##orthogonal##gqr,       10, .type = (T), RECTANGLE(1))                                     \
    ROUTINE(start##orthogonal##mqr,       14, .type = (T), RECTANGLE(3))                                     \
    ROUTINE(start##symmetric##evd,        10, .type = (T), SQUARE(3))                                        \
    ROUTINE(start##symmetric##evj,        11, .type = (T), SQUARE(3))                                        \
    ROUTINE(start##symmetric##evjBatched, 12, .type = (T), SQUARE(3), .batch = 11)                           \
    ROUTINE(start##symmetric##gvd,        13, .type = (T), SQUARE(4))                                        \
    ROUTINE(start##symmetric##gvj,        14, .type = (T), SQUARE(4))                                        \
    ROUTINE(start##gesvd,                 16, .type = (T), RECTANGLE(3))                                     \
    ROUTINE(start##gesvdj,                16, .type = (T), RECTANGLE(3))                                     \
    ROUTINE(start##gesvdjBatched,         16, .type = (T), RECTANGLE(2), .batch = 15)                        \
    ROUTINE(start##gesvdaStridedBatched,  21, .type = (T), RECTANGLE(3), .batch = 20)

TYPE_NAMES(cusolverDnS, sy, or, GEMM_TYPE_F32)
TYPE_NAMES(cusolverDnD, sy, or, GEMM_TYPE_F64)
TYPE_NAMES(cusolverDnC, he, un, GEMM_TYPE_COMPLEX_F32)
TYPE_NAMES(cusolverDnZ, he, un, GEMM_TYPE_COMPLEX_F64)

ROUTINE(cusolverDnXgetrf,       14, .type_argument = 4, RECTANGLE(2))
ROUTINE(cusolverDnXgetrs,       13, .type_argument = 5, RECTANGLE(3))
ROUTINE(cusolverDnXpotrf,       13, .type_argument = 4, SQUARE(3))
ROUTINE(cusolverDnXpotrs,       12, .type_argument = 5, RECTANGLE(3))
ROUTINE(cusolverDnXtrtri,       12, .type_argument = 4, SQUARE(3))
ROUTINE(cusolverDnXgeqrf,       15, .type_argument = 4, RECTANGLE(2))
ROUTINE(cusolverDnXsyevd,       16, .type_argument = 5, SQUARE(4))
ROUTINE(cusolverDnXsyevdx,      22, .type_argument = 6, SQUARE(5))
ROUTINE(cusolverDnXsyevBatched, 17, .type_argument = 5, SQUARE(4), .batch = 16)
ROUTINE(cusolverDnXgeev,        22, .type_argument = 5, SQUARE(4))
ROUTINE(cusolverDnXgesvd,       23, .type_argument = 6, RECTANGLE(4))
ROUTINE(cusolverDnXgesvdp,      24, .type_argument = 6, RECTANGLE(4))
ROUTINE(cusolverDnXgesvdr,      26, .type_argument = 9, RECTANGLE(4))
