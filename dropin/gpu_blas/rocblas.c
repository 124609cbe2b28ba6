/* rocBLAS's names and enums, as its headers have them in ROCm 6. hipBLAS calls these names too. */
#include "export.h"
#include "rocblas_shared.h"

enum { F16_R = 150, F32_R = 151, F64_R = 152, F32_C = 154, F64_C = 155, BF16_R = 168 };
enum { ALGO_STANDARD = 0, ALGO_SOLUTION_INDEX = 1 };
enum { FLAGS_USE_CU_EFFICIENCY = 2 };

static gemm_side side_of(int side) {
    return (gemm_side)side;
}

static gemm_diag diag_of(int diag) {
    return (gemm_diag)diag;
}

/* ROCm 5's trmm takes no C. That release is known by the other name that it has for the one that does. */
static void interpret_trmm(vendor_call *call) {
    call->objection = find_in_vendor("rocblas_dtrmm_outofplace", call) != NULL ? NOT_SERVED : TAKEN;
}

/* GEMMT computes one triangle of a square product, so it must name one. */
static void interpret_gemmt(vendor_call *call) {
    call->product.m = call->product.n;
    call->objection = call->product.fill == GEMM_FULL ? BAD_ARGUMENTS : TAKEN;
}

static void interpret_ex(vendor_call *call) {
    /* rocBLAS's type of A and B, its type of the result, and ours for the product. */
    static const struct {
        int data, result;
        gemm_type type;
    } types[] = {{F64_C, F64_C, GEMM_TYPE_COMPLEX_F64}, {F32_C, F32_C, GEMM_TYPE_COMPLEX_F32},
                 {F64_R, F64_R, GEMM_TYPE_F64},         {F32_R, F32_R, GEMM_TYPE_F32},
                 {F16_R, F32_R, GEMM_TYPE_F16},         {BF16_R, F32_R, GEMM_TYPE_BF16}};
    gemm_product *x = &call->product;
    x->type = GEMM_TYPE_F32;
    bool has_our_types = false;
    for (size_t i = 0; i < sizeof types / sizeof *types; ++i) {
        if (call->ex.a_type == types[i].data) {
            x->type = types[i].type;
            has_our_types = call->ex.b_type == types[i].data && call->ex.c_type == types[i].result &&
                            call->ex.d_type == types[i].result && call->ex.compute == types[i].result;
        }
    }
    /* The result goes to D, and crossgemm writes only to C. */
    const bool d_is_c = call->ex.d == x->c && call->ex.ldd == x->ldc && call->ex.stride_d == x->stride_c;
    if (!has_our_types || !d_is_c || (call->ex.flags & ~(unsigned)FLAGS_USE_CU_EFFICIENCY) != 0) {
        call->objection = NOT_SERVED;
    } else if (call->ex.algorithm != ALGO_STANDARD) {
        call->objection =
            call->ex.algorithm == ALGO_SOLUTION_INDEX ? unless_reproducible(NOT_SERVED) : NOT_SERVED;
    }
}

// clang-format off
#define GEMMT_WITH(X, Int, Matrix)                                                                           \
    OPTION(X, uplo, fill), OPTION(X, op, op_a), OPTION(X, op, op_b), FIELD(X, Int, n), FIELD(X, Int, k),     \
    OPERANDS(X, Int, Matrix)
#define GEMMT(X, Int) GEMMT_WITH(X, Int, MATRIX)
#define GEMMT_BATCHED(X, Int) GEMMT_WITH(X, Int, MATRIX), FIELD(X, Int, batch)
#define GEMMT_STRIDED(X, Int) GEMMT_WITH(X, Int, STRIDED), FIELD(X, Int, batch)

#define MATRIX_D(X, Int) EXTRA(X, void *, d), EXTRA(X, int, d_type), EXTRA(X, Int, ldd)
#define EX_TAIL(X)                                                                                           \
    EXTRA(X, int, compute), EXTRA(X, int, algorithm), EXTRA(X, int, solution), EXTRA(X, unsigned, flags)
#define EX(X, Int) GEMM_WITH(X, Int, TYPED), MATRIX_D(X, Int), EX_TAIL(X)
#define EX_BATCHED(X, Int) GEMM_WITH(X, Int, TYPED), MATRIX_D(X, Int), FIELD(X, Int, batch), EX_TAIL(X)
#define EX_STRIDED(X, Int)                                                                                   \
    GEMM_WITH(X, Int, TYPED_STRIDED), MATRIX_D(X, Int), EXTRA(X, int64_t, stride_d),                         \
    FIELD(X, Int, batch), EX_TAIL(X)

#define TRSM_STRIDED(X, Int)                                                                                 \
    TRIANGULAR_HEAD(X, Int), FIELD(X, int64_t, stride_a), SOLVED_IN_PLACE(X, Int),                           \
    X(int64_t, stride_b, .product.stride_b = stride_b, .product.stride_c = stride_b), FIELD(X, Int, batch)

#define TRSM_OF(T) .type = (T), .routine = GEMM_ROUTINE_TRSM
#define GEMMT_OF(T) .type = (T), .interpret = interpret_gemmt
#define TYPE_NAMES(start, T)                                                                                 \
    LEVEL_3_NAMES(start, , T, interpret_trmm)                                                                \
    NAME(start##gemm_batched,          GEMM_BATCHED,  .type = (T), .batch = POINTER_BATCH)                   \
    NAME(start##gemm_strided_batched,  GEMM_STRIDED,  .type = (T), .batch = STRIDED_BATCH)                   \
    NAME(start##trsm_batched,          TRSM_BATCHED,  TRSM_OF(T), .batch = POINTER_BATCH)                    \
    NAME(start##trsm_strided_batched,  TRSM_STRIDED,  TRSM_OF(T), .batch = STRIDED_BATCH)                    \
    NAME(start##gemmt,                 GEMMT,         GEMMT_OF(T))                                           \
    NAME(start##gemmt_batched,         GEMMT_BATCHED, GEMMT_OF(T), .batch = POINTER_BATCH)                   \
    NAME(start##gemmt_strided_batched, GEMMT_STRIDED, GEMMT_OF(T), .batch = STRIDED_BATCH)

TYPE_NAMES(rocblas_s, GEMM_TYPE_F32)
TYPE_NAMES(rocblas_d, GEMM_TYPE_F64)
TYPE_NAMES(rocblas_c, GEMM_TYPE_COMPLEX_F32)
TYPE_NAMES(rocblas_z, GEMM_TYPE_COMPLEX_F64)
HERMITIAN_NAMES(rocblas_c, , GEMM_TYPE_COMPLEX_F32)
HERMITIAN_NAMES(rocblas_z, , GEMM_TYPE_COMPLEX_F64)

NAME(rocblas_gemm_ex,                 EX,         .interpret = interpret_ex)
NAME(rocblas_gemm_batched_ex,         EX_BATCHED, .interpret = interpret_ex, .batch = POINTER_BATCH)
NAME(rocblas_gemm_strided_batched_ex, EX_STRIDED, .interpret = interpret_ex, .batch = STRIDED_BATCH)
