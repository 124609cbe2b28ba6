/* Argument checks, in the caller's own terms: nothing here has been normalised yet. */
#include "call.h"
#include "core/built_types.h"
#include "core/fixed_point.h"
#include "core/pointer.h"
#include "core/sizes.h"
#include "core/types.h"
#include "extensible.h"
#include "factor_checks.h"
#include "known_factors.h"
#include "overlap.h"

static bool has_tables(const gemm_product *product) {
    return (product->flags & GEMM_POINTER_TABLES) != 0;
}

/* Gives the letter of the input that the call overwrites, or else 'c'. */
static char output_letter(const gemm_product *x) {
    const routine_description *routine = describe_routine(x->routine);
    if (routine->c_must_be_a && x->c == x->a && x->ldc == x->lda) {
        return 'a';
    }
    const bool c_is_b = x->c == x->b && x->ldc == x->ldb && (x->batch == 1 || x->stride_c == x->stride_b);
    return c_is_b && (routine->c_must_be_b || has_triangular_factor(x->routine)) ? 'b' : 'c';
}

static const char *output_name(const gemm_product *product) {
    static const char *const names[] = {"a", "b", "c"};
    return names[output_letter(product) - 'a'];
}

gemm_status read_product(const gemm_product *given, gemm_product *product) {
    static const struct_versions versions = VERSIONS_OF("product", gemm_product, diag);
    TRY(check_extensible(&versions, given));
    read_extensible(&versions, product, given);
    const uint32_t unknown =
        product->flags & ~(uint32_t)(GEMM_POINTER_TABLES | GEMM_STREAM_ORDERED_SCALARS | GEMM_KEEP_METHOD |
                                     GEMM_NO_ALLOCATION_NODES | GEMM_GUEST | GEMM_HERMITIAN_C |
                                     GEMM_WIDE_PIVOTS | GEMM_REAL_A | GEMM_REAL_B);
    if (unknown != 0) {
        return INVALID("flags = %#" PRIx32 ", of which this release does not know %#" PRIx32, product->flags,
                       unknown);
    }
    const bool has_strides = (product->stride_a | product->stride_b | product->stride_c) != 0;
    if (has_strides && has_tables(product)) {
        return INVALID("flags has GEMM_POINTER_TABLES, so stride_a, stride_b and stride_c must be 0");
    }
    /* With these, a batch of 0 may be an empty one or a forgotten one, and either guess could do harm. */
    if (product->batch == 0 && (has_strides || has_tables(product))) {
        return INVALID("batch = 0, must be at least 1 in a product with strides or tables");
    }
    product->batch += product->batch == 0;
    return GEMM_SUCCESS;
}

gemm_status check_type_is_built(gemm_type type) {
    return TYPE_IS_BUILT(type)
               ? GEMM_SUCCESS
               : FAIL(GEMM_NOT_SUPPORTED, "type = %d (%s) was left out of this build by CROSSGEMM_TYPES",
                      (int)type, product_name(type));
}

gemm_status check_mode_serves(const gemm_device *device, gemm_math math, const gemm_product *product) {
    if (math == GEMM_MATH_REPRODUCIBLE && scalar_size(product->type) == 2) {
        return FAIL(GEMM_NOT_SUPPORTED, "type = %d (%s), but GEMM_MATH_REPRODUCIBLE serves no 16-bit data",
                    (int)product->type, product_name(product->type));
    }
    if (math == GEMM_MATH_REPRODUCIBLE &&
        (has_triangular_factor(product->routine) || is_from_lapack(product->routine))) {
        return FAIL(GEMM_NOT_SUPPORTED, "GEMM_MATH_REPRODUCIBLE does not serve %s",
                    routine_name(product->routine));
    }
    if (math == GEMM_MATH_REPRODUCIBLE && !has_square_factor(product->routine) &&
        product->k > REPRODUCIBLE_MOST_K) {
        return FAIL(GEMM_NOT_SUPPORTED, "k = %" PRId64 ", but GEMM_MATH_REPRODUCIBLE serves at most %d",
                    product->k, REPRODUCIBLE_MOST_K);
    }
    TRY(pass_smoke_tests(device, product->type, math));
    if (is_mixed(product)) {
        TRY(check_type_is_built(real_type(product->type)));
        return pass_smoke_tests(device, real_type(product->type), math);
    }
    return is_from_lapack(product->routine)
               ? pass_smoke_test_of_factors(device, product->type, test_known_factors)
               : GEMM_SUCCESS;
}

static gemm_status check_op(const char *name, gemm_op op) {
    if (op < GEMM_NO_TRANS || op > GEMM_CONJ) {
        return INVALID(
            "%s = %d, must be GEMM_NO_TRANS, GEMM_TRANS, GEMM_CONJ_TRANS or GEMM_CONJ (111 to 114)", name,
            (int)op);
    }
    return GEMM_SUCCESS;
}

gemm_status check_count(const char *name, int64_t count) {
    return count < 0 ? INVALID("%s = %" PRId64 ", must not be negative", name, count) : GEMM_SUCCESS;
}

static gemm_status check_fill(const gemm_product *product) {
    if (product->fill != GEMM_FULL && product->fill != GEMM_UPPER && product->fill != GEMM_LOWER) {
        return INVALID("fill = %d, must be GEMM_FULL (0), GEMM_UPPER (121) or GEMM_LOWER (122)",
                       (int)product->fill);
    }
    if (product->fill != GEMM_FULL && product->m != product->n) {
        return INVALID("fill = %d needs a square C, but m = %" PRId64 " and n = %" PRId64, (int)product->fill,
                       product->m, product->n);
    }
    return GEMM_SUCCESS;
}

/* In a rank update, op(A) times its adjoint must have C's structure, which rules out half of the ops. */
static gemm_status check_update_op(const gemm_product *product, const routine_description *routine) {
    const bool is_hermitian = routine->c.structure == HERMITIAN;
    const gemm_op adjoint_op = is_hermitian ? GEMM_CONJ_TRANS : GEMM_TRANS;
    const bool is_adjoint =
        type_parts(product->type) == 2 ? product->op_a == adjoint_op : op_transposes(product->op_a);
    if (product->op_a != GEMM_NO_TRANS && !is_adjoint) {
        return INVALID("op_a = %d, must be GEMM_NO_TRANS (111) or %s (%d) in %s", (int)product->op_a,
                       is_hermitian ? "GEMM_CONJ_TRANS" : "GEMM_TRANS", (int)adjoint_op, routine->name);
    }
    return GEMM_SUCCESS;
}

/* A caller who sets an option expects it to act, so one that the routine lacks is refused, like a bad value.
 */
static gemm_status check_uplo(const gemm_product *product, const char *name) {
    if (product->fill != GEMM_FULL && is_from_lapack(product->routine)) {
        return INVALID("fill = %d, must be GEMM_FULL (0) in %s", (int)product->fill, name);
    }
    if (!has_uplo(product->routine)) {
        return product->uplo == 0 ? GEMM_SUCCESS
                                  : INVALID("uplo = %d, must be 0 in %s%s", (int)product->uplo, name,
                                            is_from_lapack(product->routine)
                                                ? ""
                                                : "; it is fill that asks for one triangle of C");
    }
    if (product->fill != GEMM_FULL) {
        return INVALID("fill = %d, but %s takes its triangle from uplo", (int)product->fill, name);
    }
    if (product->uplo != GEMM_UPPER && product->uplo != GEMM_LOWER) {
        return INVALID("uplo = %d, must be GEMM_UPPER (121) or GEMM_LOWER (122)", (int)product->uplo);
    }
    return GEMM_SUCCESS;
}

static gemm_status check_side(const gemm_product *product, const char *name) {
    if (!has_side(product->routine) && product->side != 0) {
        return INVALID("side = %d, must be 0, since %s has no side", (int)product->side, name);
    }
    if (has_side(product->routine) && product->side != GEMM_LEFT && product->side != GEMM_RIGHT) {
        return INVALID("side = %d, must be GEMM_LEFT (141) or GEMM_RIGHT (142)", (int)product->side);
    }
    return GEMM_SUCCESS;
}

static gemm_status check_diag(const gemm_product *product, const char *name) {
    if (!has_triangular_factor(product->routine) && product->diag != 0) {
        return INVALID("diag = %d, must be 0, since %s has no choice of diagonal", (int)product->diag, name);
    }
    if (has_triangular_factor(product->routine) && product->diag != GEMM_NON_UNIT &&
        product->diag != GEMM_UNIT) {
        return INVALID("diag = %d, must be GEMM_NON_UNIT (131) or GEMM_UNIT (132)", (int)product->diag);
    }
    return GEMM_SUCCESS;
}

static gemm_status check_mixed(const gemm_product *product, const char *name) {
    const char *flag = (product->flags & GEMM_REAL_A) != 0 ? "GEMM_REAL_A" : "GEMM_REAL_B";
    if (type_parts(product->type) != 2) {
        return INVALID("type = %d (%s), but flags has %s, which needs the complex type of C",
                       (int)product->type, product_name(product->type), flag);
    }
    if (factor_type(product, 'a') == factor_type(product, 'b')) {
        return INVALID("flags has both GEMM_REAL_A and GEMM_REAL_B, but one factor must be complex");
    }
    if (product->routine != GEMM_ROUTINE_GEMM) {
        return INVALID("flags has %s, but %s takes no real factor with a complex one", flag, name);
    }
    if ((product->flags & GEMM_HERMITIAN_C) != 0) {
        return INVALID("flags has both %s and GEMM_HERMITIAN_C, which needs factors of one type", flag);
    }
    return GEMM_SUCCESS;
}

/* The product of such a call is rounded to f32 before its scalars are applied, and not alike on all backends.
 */
gemm_status check_mode_serves_scalars(gemm_math math, const gemm_product *product,
                                      const gemm_problem *problem) {
    if (math == GEMM_MATH_REPRODUCIBLE && is_mixed(product) && product->type == GEMM_TYPE_COMPLEX_F32 &&
        problem->k > 0 && !problem_has_real_scalars(problem)) {
        return FAIL(GEMM_NOT_SUPPORTED, "GEMM_MATH_REPRODUCIBLE serves a mixed f32 product only if alpha and "
                                        "beta are real, and not stream-ordered");
    }
    return GEMM_SUCCESS;
}

static gemm_status check_options(const gemm_product *product, const routine_description *routine) {
    if (!routine->takes_16_bit_data && scalar_size(product->type) == 2) {
        return INVALID("type = %d (%s), but %s takes only the f32 and f64 types", (int)product->type,
                       product_name(product->type), routine->name);
    }
    const bool is_single = product->batch == 1 && !has_tables(product);
    if (!routine->has_batch && !is_single) {
        return INVALID("batch = %" PRId64 " and flags = %#" PRIx32 ", but %s has no batch and no tables",
                       product->batch, product->flags, routine->name);
    }
    TRY(is_mixed(product) ? check_mixed(product, routine->name) : GEMM_SUCCESS);
    TRY(check_uplo(product, routine->name));
    if ((product->flags & GEMM_HERMITIAN_C) != 0 && (product->fill == GEMM_FULL || !is_single)) {
        return INVALID("flags has GEMM_HERMITIAN_C, which needs a single plain product with a fill");
    }
    TRY(check_side(product, routine->name));
    TRY(check_diag(product, routine->name));
    TRY(check_has_pivots_and_info(product));
    TRY(is_rank_update(product->routine) ? check_update_op(product, routine)
                                         : check_op("op_a", operand_op(product, &routine->a)));
    return check_op("op_b", operand_op(product, &routine->b));
}

static gemm_status check_shape(const gemm_product *product) {
    if ((unsigned)product->type > GEMM_TYPE_BF16) {
        return INVALID("type = %d, must be a floating-point gemm_type (0 to 5)", (int)product->type);
    }
    if (product->order != GEMM_ROW_MAJOR && product->order != GEMM_COL_MAJOR) {
        return INVALID("order = %d, must be GEMM_ROW_MAJOR (101) or GEMM_COL_MAJOR (102)",
                       (int)product->order);
    }
    if (!is_routine(product->routine)) {
        return INVALID("routine = %d, must be a gemm_routine", (int)product->routine);
    }
    const routine_description *routine = describe_routine(product->routine);
    TRY(check_options(product, routine));
    if (routine->c_must_be_a && output_letter(product) != 'a') {
        return INVALID("c = %p and ldc = %" PRId64 ", must be those of a, since %s works in place",
                       product->c, product->ldc, routine->name);
    }
    if (routine->c_must_be_b && output_letter(product) != 'b') {
        return INVALID("c = %p, ldc = %" PRId64 " and stride_c = %" PRId64
                       ", must be those of b, since %s solves in place",
                       product->c, product->ldc, product->stride_c, routine->name);
    }
    TRY(has_square_c(product->routine) ? GEMM_SUCCESS : check_count("m", product->m));
    TRY(check_count("n", product->n));
    TRY(takes_k(product->routine) ? check_count("k", product->k) : GEMM_SUCCESS);
    TRY(check_count("batch", product->batch));
    TRY(is_from_lapack(product->routine) ? check_rows_can_be_numbered(product) : GEMM_SUCCESS);
    return check_fill(product);
}

typedef struct {
    const void *data;
    int64_t ld, stride;
} call_array;

/* One array of a call as it lies in memory: `lines` runs of `length` elements. */
typedef struct {
    char letter;
    call_array array;
    int64_t size, length, lines;
    char length_name, lines_name;
} stored_array;

/* A square factor's order is the caller's m or n. */
static char extent_name(const gemm_product *product, const operand_description *operand, bool of_columns) {
    const char name = operand->extents[of_columns];
    if (name == 'k' && has_square_factor(product->routine)) {
        return product->side == GEMM_RIGHT ? 'n' : 'm';
    }
    return name;
}

static int64_t extent_named(const gemm_product *product, char name) {
    return name == 'm' ? product->m : name == 'n' ? product->n : product->k;
}

static inline stored_array stored(const gemm_product *product, char letter) {
    const routine_description *routine = describe_routine(product->routine);
    const operand_description *operand = letter == 'a'   ? &routine->a
                                         : letter == 'b' ? &routine->b
                                                         : &routine->c;
    const call_array array = letter == 'a'   ? (call_array){product->a, product->lda, product->stride_a}
                             : letter == 'b' ? (call_array){product->b, product->ldb, product->stride_b}
                                             : (call_array){product->c, product->ldc, product->stride_c};
    const bool by_rows = op_transposes(operand_op(product, operand)) != (product->order == GEMM_ROW_MAJOR);
    stored_array x = {
        letter, array,
        .size = element_size(letter != 'c' ? factor_type(product, letter) : result_type(product->type)),
        .length_name = extent_name(product, operand, by_rows),
        .lines_name = extent_name(product, operand, !by_rows)};
    x.length = extent_named(product, x.length_name);
    x.lines = extent_named(product, x.lines_name);
    if (letter == 'a' && routine->a_may_repeat && array.ld == 0) {
        x.lines = min64(x.lines, 1);
        x.array.ld = x.length;
    }
    return x;
}

/* Adds count * step to `total`, and gives false if that many elements overflow a size in bytes. */
static bool extend(int64_t *total, int64_t count, int64_t step, int64_t size) {
    int64_t more;
    int64_t bytes;
    return !__builtin_mul_overflow(count, step, &more) && !__builtin_add_overflow(*total, more, total) &&
           !__builtin_mul_overflow(*total, size, &bytes);
}

static inline gemm_status check_extent(const gemm_product *product, stored_array x) {
    const call_array array = x.array;
    if (array.ld < x.length) {
        return INVALID("ld%c = %" PRId64 ", must be at least %" PRId64 " (%s of %c)", x.letter, array.ld,
                       x.length, product->order == GEMM_COL_MAJOR ? "rows" : "columns", x.letter - 'a' + 'A');
    }
    if (array.stride < 0) {
        return INVALID("stride_%c = %" PRId64 ", must not be negative", x.letter, array.stride);
    }
    if (x.length == 0 || x.lines == 0 || product->batch == 0) {
        return GEMM_SUCCESS;
    }
    int64_t elements = x.length;
    if (!extend(&elements, x.lines - 1, array.ld, x.size)) {
        return INVALID("ld%c = %" PRId64 " with %c = %" PRId64 " and %c = %" PRId64
                       ": the size of %c in bytes overflows",
                       x.letter, array.ld, x.length_name, x.length, x.lines_name, x.lines,
                       x.letter - 'a' + 'A');
    }
    if (!extend(&elements, product->batch - 1, array.stride, x.size)) {
        return INVALID("stride_%c = %" PRId64 " with batch = %" PRId64 ": the size in bytes overflows",
                       x.letter, array.stride, product->batch);
    }
    return GEMM_SUCCESS;
}

gemm_status check_layout(const gemm_product *product) {
    TRY(check_shape(product));
    TRY(check_extent(product, stored(product, 'a')));
    TRY(has_b(product->routine) ? check_extent(product, stored(product, 'b')) : GEMM_SUCCESS);
    const stored_array c = stored(product, 'c');
    TRY(check_extent(product, c));
    if (product->batch > 1 && product->m > 0 && product->n > 0) {
        int64_t entries = 0;
        if (!has_tables(product) &&
            batch_overlaps_itself(c.length, c.lines, c.array.ld, c.array.stride, product->batch)) {
            return INVALID("stride_%s = %" PRId64 " makes the batch's %" PRId64 " outputs share elements",
                           output_name(product), c.array.stride, product->batch);
        }
        if (!extend(&entries, product->batch, product->m * product->n, max64(c.size, sizeof(void *)))) {
            return INVALID("batch = %" PRId64 ": the size of the outputs in bytes overflows", product->batch);
        }
    }
    const routine_description *routine = describe_routine(product->routine);
    const int64_t alignment = scalar_size(result_type(product->type));
    TRY(routine->alpha == NO_SCALAR ? GEMM_SUCCESS : check_pointer("alpha", product->alpha, alignment));
    return routine->beta == NO_SCALAR ? GEMM_SUCCESS : check_pointer("beta", product->beta, alignment);
}

static byte_lines first_matrix(stored_array x) {
    const int64_t pitch = (x.lines > 1 ? x.array.ld : x.length) * x.size;
    return (byte_lines){(uintptr_t)x.array.data, x.length * x.size, pitch, x.lines};
}

array_identity identify_array(const gemm_product *product, char letter) {
    const routine_description *routine = describe_routine(product->routine);
    const operand_description *operand = letter == 'a' ? &routine->a : &routine->b;
    const stored_array x = stored(product, letter);
    const gemm_op op = operand_op(product, operand);
    const bool by_rows = op_transposes(op) != (product->order == GEMM_ROW_MAJOR);
    const bool is_batch = has_tables(product) || (product->batch > 1 && x.array.stride != 0);
    array_identity identity = {.data = x.array.data,
                               .type = factor_type(product, letter),
                               .by_rows = by_rows,
                               .is_conjugated =
                                   op_conjugates(op) && type_parts(factor_type(product, letter)) == 2,
                               .is_table = has_tables(product),
                               .rows = by_rows ? x.lines : x.length,
                               .cols = by_rows ? x.length : x.lines,
                               .ld = x.lines > 1 ? x.array.ld : 0,
                               .stride = is_batch ? x.array.stride : 0,
                               .batch = is_batch ? product->batch : 0};
    if (letter == 'a' && has_square_factor(product->routine)) {
        identity.structure = operand->structure;
        identity.side = product->side;
        identity.uplo = product->uplo;
        identity.diag = product->diag;
    }
    return identity;
}

gemm_status check_input_pointer(const gemm_product *product, char letter) {
    return check_pointer(letter == 'a' ? "a" : "b", letter == 'a' ? product->a : product->b,
                         has_tables(product) ? (int64_t)sizeof(void *) : scalar_size(product->type));
}

static inline gemm_status check_operand(const gemm_product *product, const char *name) {
    const stored_array x = stored(product, name[0]);
    TRY(check_input_pointer(product, name[0]));
    if (!has_tables(product) && lines_overlap(first_matrix(x), first_matrix(stored(product, 'c')))) {
        return INVALID("%s = %p shares elements with %s = %p", output_name(product), product->c, name,
                       x.array.data);
    }
    return GEMM_SUCCESS;
}

gemm_status check_arrays(const gemm_product *product, const gemm_problem *problem) {
    if (problem_changes_c(problem)) {
        TRY(check_pointer(output_name(product), product->c,
                          has_tables(product) ? (int64_t)sizeof(void *)
                                              : scalar_size(result_type(product->type))));
    }
    if (problem->k > 0) {
        TRY(output_letter(product) != 'a' ? check_operand(product, "a") : GEMM_SUCCESS);
        TRY(has_b(product->routine) && output_letter(product) != 'b' ? check_operand(product, "b")
                                                                     : GEMM_SUCCESS);
    }
    if (!is_from_lapack(product->routine)) {
        return GEMM_SUCCESS;
    }
    const byte_lines output = first_matrix(stored(product, 'c'));
    return check_pivots_and_info(product, problem_changes_c(problem) ? &output : NULL);
}
