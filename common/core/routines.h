/* The table of routines: what each one's operands, scalars and operation count are. The argument checks, the
 * log, the benchmark and the drop-ins all go by it. It is in the caller's terms, and needs only the public
 * header. */
#ifndef CROSSGEMM_ROUTINES_H
#define CROSSGEMM_ROUTINES_H

#include "sizes.h"
#include "types.h"

/* A general matrix and LU's two factors fill their array. Of any other, only the triangle that uplo names is
 * stored. */
typedef enum { GENERAL, SYMMETRIC, HERMITIAN, TRIANGULAR, LU_FACTORS, CHOLESKY_FACTOR } matrix_structure;

/* Says which field of a gemm_product gives an operand's op. */
typedef enum { NO_OP, OP_A, OP_B } op_field;

typedef struct {
    /* The names of the rows and the columns of op(X), such as "mk". NULL if the routine lacks the operand. A
     * square factor is "kk", where k is n if the factor is on the right, and otherwise m. */
    const char *extents;
    matrix_structure structure;
    op_field op;
} operand_description;

typedef enum { NO_SCALAR, REAL_SCALAR, ANY_SCALAR } scalar_kind;

typedef struct {
    const char *name;
    operand_description a, b, c;
    scalar_kind alpha, beta;
    /* Each entry of C that is computed takes this many times k multiply-adds. */
    double products;
    bool has_batch, takes_16_bit_data;
    bool c_must_be_a, c_must_be_b, has_pivots;
    bool a_may_repeat; /* An lda of 0 makes every line of A the same. */
} routine_description;

/* Each row has the routine, its algorithm in common/ops, and its description. */
// clang-format off
#define FOR_EACH_ROUTINE(ROW)                                                                                \
    ROW(GEMM, product_algorithm, "gemm", .alpha = ANY_SCALAR, .beta = ANY_SCALAR, .products = 1,             \
        .a = {"mk", GENERAL, OP_A}, .b = {"kn", GENERAL, OP_B}, .c = {"mn", GENERAL, NO_OP},                 \
        .has_batch = true, .takes_16_bit_data = true)                                                        \
    ROW(HERK, herk_algorithm, "herk", .alpha = REAL_SCALAR, .beta = REAL_SCALAR, .products = 1,              \
        .a = {"nk", GENERAL, OP_A}, .c = {"nn", HERMITIAN, NO_OP})                                           \
    ROW(SYRK, herk_algorithm, "syrk", .alpha = ANY_SCALAR, .beta = ANY_SCALAR, .products = 1,                \
        .a = {"nk", GENERAL, OP_A}, .c = {"nn", SYMMETRIC, NO_OP})                                           \
    ROW(HER2K, her2k_algorithm, "her2k", .alpha = ANY_SCALAR, .beta = REAL_SCALAR, .products = 2,            \
        .a = {"nk", GENERAL, OP_A}, .b = {"nk", GENERAL, OP_A}, .c = {"nn", HERMITIAN, NO_OP})               \
    ROW(SYR2K, her2k_algorithm, "syr2k", .alpha = ANY_SCALAR, .beta = ANY_SCALAR, .products = 2,             \
        .a = {"nk", GENERAL, OP_A}, .b = {"nk", GENERAL, OP_A}, .c = {"nn", SYMMETRIC, NO_OP})               \
    ROW(HEMM, hemm_algorithm, "hemm", .alpha = ANY_SCALAR, .beta = ANY_SCALAR, .products = 1,                \
        .a = {"kk", HERMITIAN, NO_OP}, .b = {"mn", GENERAL, NO_OP}, .c = {"mn", GENERAL, NO_OP})             \
    ROW(SYMM, hemm_algorithm, "symm", .alpha = ANY_SCALAR, .beta = ANY_SCALAR, .products = 1,                \
        .a = {"kk", SYMMETRIC, NO_OP}, .b = {"mn", GENERAL, NO_OP}, .c = {"mn", GENERAL, NO_OP})             \
    ROW(TRMM, trmm_algorithm, "trmm", .alpha = ANY_SCALAR, .beta = NO_SCALAR, .products = 0.5,               \
        .a = {"kk", TRIANGULAR, OP_A}, .b = {"mn", GENERAL, NO_OP}, .c = {"mn", GENERAL, NO_OP})             \
    ROW(TRSM, trsm_algorithm, "trsm", .alpha = ANY_SCALAR, .beta = NO_SCALAR, .products = 0.5,               \
        .a = {"kk", TRIANGULAR, OP_A}, .b = {"mn", GENERAL, NO_OP}, .c = {"mn", GENERAL, NO_OP},             \
        .has_batch = true, .c_must_be_b = true)                                                              \
    ROW(GEADD, geadd_algorithm, "geadd", .alpha = ANY_SCALAR, .beta = ANY_SCALAR, .products = 0,             \
        .a = {"mn", GENERAL, NO_OP}, .c = {"mn", GENERAL, NO_OP}, .has_batch = true, .a_may_repeat = true)   \
    ROW(GETRF, getrf_algorithm, "getrf", .products = 1.0 / 3, .c_must_be_a = true, .has_pivots = true,       \
        .a = {"mn", GENERAL, NO_OP}, .c = {"mn", GENERAL, NO_OP})                                            \
    ROW(POTRF, potrf_algorithm, "potrf", .products = 1.0 / 3, .c_must_be_a = true,                           \
        .a = {"nn", HERMITIAN, NO_OP}, .c = {"nn", HERMITIAN, NO_OP})                                        \
    ROW(GETRS, getrs_algorithm, "getrs", .products = 1, .c_must_be_b = true, .has_pivots = true,             \
        .a = {"kk", LU_FACTORS, OP_A}, .b = {"mn", GENERAL, NO_OP}, .c = {"mn", GENERAL, NO_OP})             \
    ROW(POTRS, potrs_algorithm, "potrs", .products = 1, .c_must_be_b = true,                                 \
        .a = {"kk", CHOLESKY_FACTOR, NO_OP}, .b = {"mn", GENERAL, NO_OP}, .c = {"mn", GENERAL, NO_OP})
// clang-format on

#define DESCRIPTION_OF(routine, algorithm, ...) [GEMM_ROUTINE_##routine] = {__VA_ARGS__},

static const routine_description routine_table[] = {FOR_EACH_ROUTINE(DESCRIPTION_OF)};

static inline bool is_routine(gemm_routine routine) {
    return (size_t)routine < sizeof routine_table / sizeof routine_table[0];
}

/* The rest of this file takes only routines that are in the table. */

static inline const routine_description *describe_routine(gemm_routine routine) {
    return &routine_table[routine];
}

static inline const char *routine_name(gemm_routine routine) {
    return describe_routine(routine)->name;
}

static inline bool has_b(gemm_routine routine) {
    return describe_routine(routine)->b.extents != NULL;
}

/* GETRF and POTRF overwrite A with its factors, and have an info. */
static inline bool is_factorisation(gemm_routine routine) {
    return describe_routine(routine)->c_must_be_a;
}

/* GETRS and POTRS solve with those factors. */
static inline bool takes_factors(gemm_routine routine) {
    const matrix_structure structure = describe_routine(routine)->a.structure;
    return structure == LU_FACTORS || structure == CHOLESKY_FACTOR;
}

static inline bool is_from_lapack(gemm_routine routine) {
    return is_factorisation(routine) || takes_factors(routine);
}

/* A is square, and acts on B. */
static inline bool has_square_factor(gemm_routine routine) {
    return describe_routine(routine)->a.extents[0] == 'k';
}

/* HEMM, SYMM, TRMM and TRSM have their square factor on either side of B. */
static inline bool has_side(gemm_routine routine) {
    return has_square_factor(routine) && !takes_factors(routine);
}

static inline bool has_triangular_factor(gemm_routine routine) {
    return describe_routine(routine)->a.structure == TRIANGULAR;
}

/* C is one triangle of a symmetric or Hermitian matrix of order n, and there is no m. */
static inline bool has_square_c(gemm_routine routine) {
    return describe_routine(routine)->c.structure != GENERAL;
}

static inline bool takes_k(gemm_routine routine) {
    return !has_square_factor(routine) && describe_routine(routine)->a.extents[1] == 'k';
}

/* These are the rank-k and rank-2k updates. */
static inline bool is_rank_update(gemm_routine routine) {
    return has_square_c(routine) && takes_k(routine);
}

static inline bool has_uplo(gemm_routine routine) {
    return has_square_c(routine) ||
           (has_square_factor(routine) && describe_routine(routine)->a.structure != LU_FACTORS);
}

/* A Hermitian C has a real beta, and is left with an exactly real diagonal. */
static inline bool has_hermitian_c(const gemm_product *call) {
    return describe_routine(call->routine)->c.structure == HERMITIAN || (call->flags & GEMM_HERMITIAN_C) != 0;
}

/* A mixed product has one real factor and one complex one. */
static inline bool is_mixed(const gemm_product *call) {
    return (call->flags & (GEMM_REAL_A | GEMM_REAL_B)) != 0;
}

/* `letter` is 'a' or 'b'. */
static inline gemm_type factor_type(const gemm_product *call, char letter) {
    return (call->flags & (letter == 'a' ? GEMM_REAL_A : GEMM_REAL_B)) != 0 ? real_type(call->type)
                                                                            : call->type;
}

static inline gemm_op operand_op(const gemm_product *call, const operand_description *operand) {
    return operand->op == OP_A ? call->op_a : operand->op == OP_B ? call->op_b : GEMM_NO_TRANS;
}

/* Gives the call the m or the k that its routine has no argument for. */
static inline gemm_product with_all_sizes(gemm_product call) {
    call.m = has_square_c(call.routine) ? call.n : call.m;
    if (!takes_k(call.routine)) {
        call.k = has_square_factor(call.routine) && call.side != GEMM_RIGHT ? call.m : call.n;
    }
    return call;
}

/* Gives the length of an operand's lines as they lie in memory, or the number of its lines. An operand that
 * the routine lacks has neither. */
static inline int64_t stored_extent(const gemm_product *call, const operand_description *operand,
                                    bool counts_lines) {
    if (operand->extents == NULL) {
        return 0;
    }
    const gemm_product sized = with_all_sizes(*call);
    const bool by_rows = op_transposes(operand_op(call, operand)) != (call->order == GEMM_ROW_MAJOR);
    const char name = operand->extents[by_rows != counts_lines];
    return name == 'm' ? sized.m : name == 'n' ? sized.n : sized.k;
}

/* Gives the plain product that has the call's arrays as its factors, as if a square factor were stored in
 * full. Of the two products of a rank-2k update, it is the first. */
static inline gemm_product plain_product_of(const gemm_product *call) {
    const routine_description *routine = describe_routine(call->routine);
    gemm_product plain = with_all_sizes(*call);
    plain.routine = GEMM_ROUTINE_GEMM;
    plain.uplo = GEMM_FULL;
    plain.side = (gemm_side)0;
    plain.diag = (gemm_diag)0;
    plain.fill = has_square_c(call->routine) ? call->uplo : call->fill;
    plain.op_a = operand_op(call, &routine->a);
    plain.op_b = operand_op(call, &routine->b);
    if (is_rank_update(call->routine)) {
        const gemm_op adjoint = routine->c.structure == HERMITIAN ? GEMM_CONJ_TRANS : GEMM_TRANS;
        plain.op_b = call->op_a == GEMM_NO_TRANS ? adjoint : GEMM_NO_TRANS;
        plain.b = has_b(call->routine) ? call->b : call->a;
        plain.ldb = has_b(call->routine) ? call->ldb : call->lda;
    } else if (call->side == GEMM_RIGHT) {
        plain.op_b = plain.op_a;
        plain.op_a = GEMM_NO_TRANS;
        plain.a = call->b;
        plain.lda = call->ldb;
        plain.stride_a = call->stride_b;
        plain.b = call->a;
        plain.ldb = call->lda;
        plain.stride_b = call->stride_a;
    }
    return plain;
}

/* Counts the call's multiply-adds, for one member of its batch. No size may be negative. */
static inline double multiply_adds_of(const gemm_product *call) {
    const gemm_product sized = with_all_sizes(*call);
    if (call->routine == GEMM_ROUTINE_GETRF) {
        /* The rows or columns beyond the largest square only take part in a triangular solve. */
        const double order = (double)min64(call->m, call->n);
        return order * order * (order / 3 + ((double)max64(call->m, call->n) - order) / 2);
    }
    const bool is_triangle = has_square_c(call->routine) || call->fill != GEMM_FULL;
    const double entries = (double)sized.n * (is_triangle ? ((double)sized.n + 1) / 2 : (double)sized.m);
    return describe_routine(call->routine)->products * entries * (double)sized.k;
}

static inline int64_t pivot_count(const gemm_product *call) {
    if (!describe_routine(call->routine)->has_pivots) {
        return 0;
    }
    return is_factorisation(call->routine) ? min64(call->m, call->n) : call->m;
}

/* A real multiply-add counts as 2 operations, a mixed one as 4, and a complex one as 8. A batch of 0 is empty
 * here. */
static inline double operations_of(const gemm_product *call) {
    return 2 * type_parts(factor_type(call, 'a')) * type_parts(factor_type(call, 'b')) *
           multiply_adds_of(call) * (double)call->batch;
}

#endif
