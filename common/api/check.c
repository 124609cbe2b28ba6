/* Argument checks, in the caller's own terms: nothing here has been turned column-major yet. */
#include "call.h"
#include "core/error.h"
#include "core/sizes.h"
#include "core/types.h"
#include "overlap.h"

#include <inttypes.h>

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

gemm_status check_shape(const product_call *call) {
    if ((unsigned)call->type > GEMM_TYPE_BF16) {
        return INVALID("type = %d, must be a floating-point gemm_type (0 to 5)", (int)call->type);
    }
    if (call->order != GEMM_ROW_MAJOR && call->order != GEMM_COL_MAJOR) {
        return INVALID("order = %d, must be GEMM_ROW_MAJOR (101) or GEMM_COL_MAJOR (102)", (int)call->order);
    }
    TRY(check_op("op_a", call->op_a));
    TRY(check_op("op_b", call->op_b));
    TRY(check_count("m", call->m));
    TRY(check_count("n", call->n));
    TRY(check_count("k", call->k));
    return check_count("batch", call->batch);
}

/* One array of a call as it lies in memory: `lines` runs of `length` elements. */
typedef struct {
    char letter;
    call_array array;
    int64_t size, length, lines;
    const char *length_name, *lines_name;
} stored_array;

static stored_array stored(const product_call *call, char letter) {
    const bool is_a = letter == 'a';
    const bool is_b = letter == 'b';
    const int64_t rows = is_b ? call->k : call->m;
    const int64_t cols = is_a ? call->k : call->n;
    const char *rows_name = is_b ? "k" : "m";
    const char *cols_name = is_a ? "k" : "n";
    const call_array array = is_a ? call->a : is_b ? call->b : call->c;
    const int64_t size = element_size(is_a || is_b ? call->type : result_type(call->type));
    const bool transposed = (is_a && op_transposes(call->op_a)) || (is_b && op_transposes(call->op_b));
    if (transposed == (call->order == GEMM_ROW_MAJOR)) {
        return (stored_array){letter, array, size, rows, cols, rows_name, cols_name};
    }
    return (stored_array){letter, array, size, cols, rows, cols_name, rows_name};
}

/* Adds count * step to `total`; false if the result has no size in bytes. */
static bool extend(int64_t *total, int64_t count, int64_t step, int64_t size) {
    int64_t more;
    return !__builtin_mul_overflow(count, step, &more) && !__builtin_add_overflow(*total, more, total) &&
           *total <= INT64_MAX / size;
}

static gemm_status check_extent(const product_call *call, stored_array x) {
    const call_array array = x.array;
    if (array.ld < x.length) {
        return INVALID("ld%c = %" PRId64 ", must be at least %" PRId64 " (%s of %c)", x.letter, array.ld,
                       x.length, call->order == GEMM_COL_MAJOR ? "rows" : "columns", x.letter - 'a' + 'A');
    }
    if (array.stride < 0) {
        return INVALID("stride_%c = %" PRId64 ", must not be negative", x.letter, array.stride);
    }
    if (x.length == 0 || x.lines == 0 || call->batch == 0) {
        return GEMM_SUCCESS;
    }
    int64_t elements = x.length;
    if (!extend(&elements, x.lines - 1, array.ld, x.size)) {
        return INVALID("ld%c = %" PRId64 " with %s = %" PRId64 " and %s = %" PRId64
                       ": the size of %c in bytes overflows",
                       x.letter, array.ld, x.length_name, x.length, x.lines_name, x.lines,
                       x.letter - 'a' + 'A');
    }
    if (!extend(&elements, call->batch - 1, array.stride, x.size)) {
        return INVALID("stride_%c = %" PRId64 " with batch = %" PRId64 ": the size in bytes overflows",
                       x.letter, array.stride, call->batch);
    }
    return GEMM_SUCCESS;
}

gemm_status check_pointer(const char *name, const void *pointer, int64_t alignment) {
    if (pointer == NULL) {
        return INVALID("%s = NULL, but the call needs it", name);
    }
    if ((uintptr_t)pointer % (uintptr_t)alignment != 0) {
        return INVALID("%s = %p, must be aligned to %" PRId64 " bytes", name, pointer, alignment);
    }
    return GEMM_SUCCESS;
}

gemm_status check_layout(const product_call *call) {
    TRY(check_shape(call));
    TRY(check_extent(call, stored(call, 'a')));
    TRY(check_extent(call, stored(call, 'b')));
    const stored_array c = stored(call, 'c');
    TRY(check_extent(call, c));
    if (call->m > 0 && call->n > 0 && call->batch > 1) {
        int64_t entries = 0;
        if (!call->tables &&
            batch_overlaps_itself(c.length, c.lines, c.array.ld, c.array.stride, call->batch)) {
            return INVALID("stride_c = %" PRId64 " makes the batch's %" PRId64 " outputs share elements",
                           c.array.stride, call->batch);
        }
        if (!extend(&entries, call->batch, call->m * call->n, max64(c.size, sizeof(void *)))) {
            return INVALID("batch = %" PRId64 ": the size of the outputs in bytes overflows", call->batch);
        }
    }
    const int64_t alignment = scalar_size(result_type(call->type));
    TRY(check_pointer("alpha", call->alpha, alignment));
    return check_pointer("beta", call->beta, alignment);
}

static byte_lines first_matrix(stored_array x) {
    const int64_t pitch = (x.lines > 1 ? x.array.ld : x.length) * x.size;
    return (byte_lines){(uintptr_t)x.array.data, x.length * x.size, pitch, x.lines};
}

static gemm_status check_operand(const product_call *call, const char *name) {
    const stored_array x = stored(call, name[0]);
    TRY(check_pointer(name, x.array.data, call->tables ? (int64_t)sizeof(void *) : scalar_size(call->type)));
    if (!call->tables && lines_overlap(first_matrix(x), first_matrix(stored(call, 'c')))) {
        return INVALID("c = %p shares elements with %s = %p", call->c.data, name, x.array.data);
    }
    return GEMM_SUCCESS;
}

gemm_status check_arrays(const product_call *call) {
    if (call_changes_c(call)) {
        TRY(check_pointer("c", call->c.data,
                          call->tables ? (int64_t)sizeof(void *) : scalar_size(result_type(call->type))));
    }
    if (call_reads_operands(call)) {
        TRY(check_operand(call, "a"));
        TRY(check_operand(call, "b"));
    }
    return GEMM_SUCCESS;
}
