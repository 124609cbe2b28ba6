/* Argument checks, in the caller's own terms: nothing here has been turned column-major yet. */
#include "call.h"
#include "core/built_types.h"
#include "core/fixed_point.h"
#include "core/pointer.h"
#include "core/sizes.h"
#include "core/types.h"
#include "extensible.h"
#include "overlap.h"

static bool has_tables(const gemm_product *product) {
    return (product->flags & GEMM_POINTER_TABLES) != 0;
}

gemm_status read_product(const gemm_product *given, gemm_product *product) {
    static const struct_versions versions = VERSIONS_OF("product", gemm_product, batch);
    TRY(check_extensible(&versions, given));
    read_extensible(&versions, product, given);
    const uint32_t unknown = product->flags & ~(uint32_t)(GEMM_POINTER_TABLES | GEMM_STREAM_ORDERED_SCALARS |
                                                          GEMM_KEEP_METHOD | GEMM_NO_ALLOCATION_NODES);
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

gemm_status check_mode_serves(gemm_math math, const gemm_product *product) {
    if (math == GEMM_MATH_REPRODUCIBLE && scalar_size(product->type) == 2) {
        return FAIL(GEMM_NOT_SUPPORTED, "type = %d (%s), but GEMM_MATH_REPRODUCIBLE serves no 16-bit data",
                    (int)product->type, product_name(product->type));
    }
    if (math == GEMM_MATH_REPRODUCIBLE && product->k > REPRODUCIBLE_MOST_K) {
        return FAIL(GEMM_NOT_SUPPORTED, "k = %" PRId64 ", but GEMM_MATH_REPRODUCIBLE serves at most %d",
                    product->k, REPRODUCIBLE_MOST_K);
    }
    return GEMM_SUCCESS;
}

static gemm_status check_op(const char *name, gemm_op op) {
    if (op < GEMM_NO_TRANS || op > GEMM_CONJ) {
        return INVALID(
            "%s = %d, must be GEMM_NO_TRANS, GEMM_TRANS, GEMM_CONJ_TRANS or GEMM_CONJ (111 to 114)", name,
            (int)op);
    }
    return GEMM_SUCCESS;
}

static gemm_status check_count(const char *name, int64_t count) {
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

static gemm_status check_shape(const gemm_product *product) {
    if ((unsigned)product->type > GEMM_TYPE_BF16) {
        return INVALID("type = %d, must be a floating-point gemm_type (0 to 5)", (int)product->type);
    }
    if (product->order != GEMM_ROW_MAJOR && product->order != GEMM_COL_MAJOR) {
        return INVALID("order = %d, must be GEMM_ROW_MAJOR (101) or GEMM_COL_MAJOR (102)",
                       (int)product->order);
    }
    TRY(check_op("op_a", product->op_a));
    TRY(check_op("op_b", product->op_b));
    TRY(check_count("m", product->m));
    TRY(check_count("n", product->n));
    TRY(check_count("k", product->k));
    TRY(check_count("batch", product->batch));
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
    const char *length_name, *lines_name;
} stored_array;

static stored_array stored(const gemm_product *product, char letter) {
    const bool is_a = letter == 'a';
    const bool is_b = letter == 'b';
    const int64_t rows = is_b ? product->k : product->m;
    const int64_t cols = is_a ? product->k : product->n;
    const char *rows_name = is_b ? "k" : "m";
    const char *cols_name = is_a ? "k" : "n";
    const call_array array = is_a   ? (call_array){product->a, product->lda, product->stride_a}
                             : is_b ? (call_array){product->b, product->ldb, product->stride_b}
                                    : (call_array){product->c, product->ldc, product->stride_c};
    const int64_t size = element_size(is_a || is_b ? product->type : result_type(product->type));
    const bool transposed = (is_a && op_transposes(product->op_a)) || (is_b && op_transposes(product->op_b));
    if (transposed == (product->order == GEMM_ROW_MAJOR)) {
        return (stored_array){letter, array, size, rows, cols, rows_name, cols_name};
    }
    return (stored_array){letter, array, size, cols, rows, cols_name, rows_name};
}

/* Adds count * step to `total`, and gives false if the result has no size in bytes. */
static bool extend(int64_t *total, int64_t count, int64_t step, int64_t size) {
    int64_t more;
    return !__builtin_mul_overflow(count, step, &more) && !__builtin_add_overflow(*total, more, total) &&
           *total <= INT64_MAX / size;
}

static gemm_status check_extent(const gemm_product *product, stored_array x) {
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
        return INVALID("ld%c = %" PRId64 " with %s = %" PRId64 " and %s = %" PRId64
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
    TRY(check_extent(product, stored(product, 'b')));
    const stored_array c = stored(product, 'c');
    TRY(check_extent(product, c));
    if (product->m > 0 && product->n > 0 && product->batch > 1) {
        int64_t entries = 0;
        if (!has_tables(product) &&
            batch_overlaps_itself(c.length, c.lines, c.array.ld, c.array.stride, product->batch)) {
            return INVALID("stride_c = %" PRId64 " makes the batch's %" PRId64 " outputs share elements",
                           c.array.stride, product->batch);
        }
        if (!extend(&entries, product->batch, product->m * product->n, max64(c.size, sizeof(void *)))) {
            return INVALID("batch = %" PRId64 ": the size of the outputs in bytes overflows", product->batch);
        }
    }
    const int64_t alignment = scalar_size(result_type(product->type));
    TRY(check_pointer("alpha", product->alpha, alignment));
    return check_pointer("beta", product->beta, alignment);
}

static byte_lines first_matrix(stored_array x) {
    const int64_t pitch = (x.lines > 1 ? x.array.ld : x.length) * x.size;
    return (byte_lines){(uintptr_t)x.array.data, x.length * x.size, pitch, x.lines};
}

static gemm_status check_operand(const gemm_product *product, const char *name) {
    const stored_array x = stored(product, name[0]);
    TRY(check_pointer(name, x.array.data,
                      has_tables(product) ? (int64_t)sizeof(void *) : scalar_size(product->type)));
    if (!has_tables(product) && lines_overlap(first_matrix(x), first_matrix(stored(product, 'c')))) {
        return INVALID("c = %p shares elements with %s = %p", product->c, name, x.array.data);
    }
    return GEMM_SUCCESS;
}

gemm_status check_arrays(const gemm_product *product, const gemm_problem *problem) {
    if (problem_changes_c(problem)) {
        TRY(check_pointer("c", product->c,
                          has_tables(product) ? (int64_t)sizeof(void *)
                                              : scalar_size(result_type(product->type))));
    }
    if (problem->k > 0) {
        TRY(check_operand(product, "a"));
        TRY(check_operand(product, "b"));
    }
    return GEMM_SUCCESS;
}
