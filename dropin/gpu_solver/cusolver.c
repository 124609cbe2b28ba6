/* cuSOLVER's main dense routines, as its headers have them in CUDA 12 and 13. */
#include "gpu_blas/cublas_shared.h"
#include "solver.h"

enum { CUSOLVER_STATUS_NOT_INITIALIZED = 1, CUSOLVER_STATUS_EXECUTION_FAILED = 6 };
enum { CUSOLVER_DEFAULT_MATH = 1 };

static route_verdict read_handle(const vendor_call *call, handle_state *state) {
    *state = (handle_state){0};
    if (!get_from_handle(vendor.stream_getter, call, &state->stream)) {
        return BAD_ARGUMENTS;
    }
    /* CUDA 12 has no math modes. */
    int math = CUSOLVER_DEFAULT_MATH;
    get_from_handle("cusolverDnGetMathMode", call, &math);
    return math == CUSOLVER_DEFAULT_MATH ? apply_settings(call, DEFAULT_MATH, 0, state) : EMULATED;
}

const vendor_description vendor = {VENDOR_CUBLAS, CUSOLVER_STATUS_EXECUTION_FAILED,
                                   CUSOLVER_STATUS_NOT_INITIALIZED, read_handle, "cusolverDnGetStream"};

int (*const type_of_argument)(int data_type) = type_of;

/* An X form names two types: that of A, and that of the arithmetic or of B. */
static void interpret_x_form(vendor_call *call) {
    gemm_product *x = &call->product;
    const int type = type_of(call->ex.a_type);
    const bool is_served =
        type != NOT_SET && scalar_size((gemm_type)type) > 2 && call->ex.compute == call->ex.a_type;
    interpret_with_info(call);
    call->objection = is_served ? call->objection : NOT_SERVED;
    x->type = is_served ? (gemm_type)type : GEMM_TYPE_F32;
    x->flags = describe_routine(x->routine)->has_pivots ? GEMM_WIDE_PIVOTS : 0;
}

// clang-format off
/* The typed calls' workspace is not used, since LU's has no stated size. */
#define GETRF(X, Int)                                                                                        \
    FIELD(X, Int, m), FIELD(X, Int, n), FACTORED_IN_PLACE(X, Int), UNUSED(X, void *, work), PIVOTS(X), INFO(X)
#define GETRS(X, Int)                                                                                        \
    OPTION(X, op, op_a), SIZES_OF_SOLVE(X, Int), MATRIX(X, Int, a), PIVOTS(X), SOLVED_IN_PLACE(X, Int), INFO(X)
#define POTRF(X, Int)                                                                                        \
    OPTION(X, uplo, uplo), FIELD(X, Int, n), FACTORED_IN_PLACE(X, Int), UNUSED(X, void *, work),             \
    UNUSED(X, int, work_length), INFO(X)
#define POTRS(X, Int)                                                                                        \
    OPTION(X, uplo, uplo), SIZES_OF_SOLVE(X, Int), MATRIX(X, Int, a), SOLVED_IN_PLACE(X, Int), INFO(X)

#define UNUSED(X, Type, name) X(Type, name, .unused.name = (name))
#define TYPE_OF_A(X) X(int, first_type, .ex.a_type = first_type)
#define SECOND_TYPE(X) X(int, second_type, .ex.compute = second_type)
#define X_TAIL(X)                                                                                            \
    SECOND_TYPE(X), X(void *, workspace, .workspace = workspace), X(size_t, bytes, .workspace_bytes = bytes), \
    UNUSED(X, void *, host_work), UNUSED(X, size_t, host_bytes), INFO(X)
#define X_GETRF(X, Int)                                                                                      \
    UNUSED(X, void *, options), FIELD(X, Int, m), FIELD(X, Int, n), TYPE_OF_A(X), FACTORED_IN_PLACE(X, Int), \
    PIVOTS(X), X_TAIL(X)
#define X_GETRS(X, Int)                                                                                      \
    UNUSED(X, void *, options), OPTION(X, op, op_a), SIZES_OF_SOLVE(X, Int), TYPE_OF_A(X), MATRIX(X, Int, a), \
    PIVOTS(X), SECOND_TYPE(X), SOLVED_IN_PLACE(X, Int), INFO(X)
#define X_POTRF(X, Int)                                                                                      \
    UNUSED(X, void *, options), OPTION(X, uplo, uplo), FIELD(X, Int, n), TYPE_OF_A(X),                       \
    FACTORED_IN_PLACE(X, Int), X_TAIL(X)
#define X_POTRS(X, Int)                                                                                      \
    UNUSED(X, void *, options), OPTION(X, uplo, uplo), SIZES_OF_SOLVE(X, Int), TYPE_OF_A(X),                 \
    MATRIX(X, Int, a), SECOND_TYPE(X), SOLVED_IN_PLACE(X, Int), INFO(X)

#define TYPED_NAME(symbol, LIST, T)                                                                          \
    OFFERED(symbol, int32_t, LIST, .type = (T), .routine = GEMM_ROUTINE_##LIST, .interpret = interpret_with_info)
#define X_NAME(symbol, LIST)                                                                                 \
    OFFERED(symbol, int64_t, X_##LIST, .routine = GEMM_ROUTINE_##LIST, .interpret = interpret_x_form)

/* `start` ends with the type's letter. The next two are LAPACK's letters for symmetric and orthogonal. */
#define TYPE_NAMES(start, symmetric, orthogonal, T)                                                          \
    TYPED_NAME(start##getrf, GETRF, T)                                                                       \
    TYPED_NAME(start##getrs, GETRS, T)                                                                       \
    TYPED_NAME(start##potrf, POTRF, T)                                                                       \
    TYPED_NAME(start##potrs, POTRS, T)                                                                       \
    TIMED(start##potri,                  8, .type = (T), SQUARE(2))                                          \
    TIMED(start##potrfBatched,           7, .type = (T), SQUARE(2), .batch = 6)                              \
    TIMED(start##potrsBatched,          10, .type = (T), RECTANGLE(2), .batch = 9)                           \
    TIMED(start##sytrf,                  9, .type = (T), SQUARE(2))                                          \
    TIMED(start##geqrf,                  9, .type = (T), RECTANGLE(1))                                       \
    TIMED(start##orthogonal##gqr,       10, .type = (T), RECTANGLE(1))                                       \
    TIMED(start##orthogonal##mqr,       14, .type = (T), RECTANGLE(3))                                       \
    TIMED(start##symmetric##evd,        10, .type = (T), SQUARE(3))                                          \
    TIMED(start##symmetric##evj,        11, .type = (T), SQUARE(3))                                          \
    TIMED(start##symmetric##evjBatched, 12, .type = (T), SQUARE(3), .batch = 11)                             \
    TIMED(start##symmetric##gvd,        13, .type = (T), SQUARE(4))                                          \
    TIMED(start##symmetric##gvj,        14, .type = (T), SQUARE(4))                                          \
    TIMED(start##gesvd,                 16, .type = (T), RECTANGLE(3))                                       \
    TIMED(start##gesvdj,                16, .type = (T), RECTANGLE(3))                                       \
    TIMED(start##gesvdjBatched,         16, .type = (T), RECTANGLE(2), .batch = 15)                          \
    TIMED(start##gesvdaStridedBatched,  21, .type = (T), RECTANGLE(3), .batch = 20)

TYPE_NAMES(cusolverDnS, sy, or, GEMM_TYPE_F32)
TYPE_NAMES(cusolverDnD, sy, or, GEMM_TYPE_F64)
TYPE_NAMES(cusolverDnC, he, un, GEMM_TYPE_COMPLEX_F32)
TYPE_NAMES(cusolverDnZ, he, un, GEMM_TYPE_COMPLEX_F64)

X_NAME(cusolverDnXgetrf, GETRF)
X_NAME(cusolverDnXgetrs, GETRS)
X_NAME(cusolverDnXpotrf, POTRF)
X_NAME(cusolverDnXpotrs, POTRS)
TIMED(cusolverDnXtrtri,       12, .type_argument = 4, SQUARE(3))
TIMED(cusolverDnXgeqrf,       15, .type_argument = 4, RECTANGLE(2))
TIMED(cusolverDnXsyevd,       16, .type_argument = 5, SQUARE(4))
TIMED(cusolverDnXsyevdx,      22, .type_argument = 6, SQUARE(5))
TIMED(cusolverDnXsyevBatched, 17, .type_argument = 5, SQUARE(4), .batch = 16)
TIMED(cusolverDnXgeev,        22, .type_argument = 5, SQUARE(4))
TIMED(cusolverDnXgesvd,       23, .type_argument = 6, RECTANGLE(4))
TIMED(cusolverDnXgesvdp,      24, .type_argument = 6, RECTANGLE(4))
TIMED(cusolverDnXgesvdr,      26, .type_argument = 9, RECTANGLE(4))
