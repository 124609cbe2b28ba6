#include "factor_checks.h"

#include "core/pointer.h"
#include "core/routines.h"

gemm_status check_has_pivots_and_info(const gemm_product *product) {
    const routine_description *routine = describe_routine(product->routine);
    if (!routine->has_pivots && product->pivots != NULL) {
        return INVALID("pivots = %p, must be NULL, since %s has none", product->pivots, routine->name);
    }
    if (!routine->has_pivots && (product->flags & GEMM_WIDE_PIVOTS) != 0) {
        return INVALID("flags has GEMM_WIDE_PIVOTS, but %s has no pivots", routine->name);
    }
    if (!is_from_lapack(product->routine) && product->info != NULL) {
        return INVALID("info = %p, must be NULL, since %s has none", (void *)product->info, routine->name);
    }
    return GEMM_SUCCESS;
}

gemm_status check_rows_can_be_numbered(const gemm_product *product) {
    const bool is_n = has_square_c(product->routine);
    const int64_t rows = is_n ? product->n : product->m;
    return rows <= INT32_MAX ? GEMM_SUCCESS
                             : INVALID("%c = %" PRId64 ", must be at most %d in %s", is_n ? 'n' : 'm', rows,
                                       INT32_MAX, routine_name(product->routine));
}

static byte_lines one_line(const void *start, int64_t bytes) {
    return (byte_lines){(uintptr_t)start, bytes, bytes, 1};
}

static gemm_status check_apart(const char *name, byte_lines x, const char *other_name, byte_lines other) {
    return lines_overlap(x, other) ? INVALID("%s = %#" PRIxPTR " shares memory with %s = %#" PRIxPTR, name,
                                             x.start, other_name, other.start)
                                   : GEMM_SUCCESS;
}

gemm_status check_pivots_and_info(const gemm_product *product, const byte_lines *output) {
    const bool has_info = product->info != NULL;
    TRY(has_info ? check_pointer("info", product->info, sizeof *product->info) : GEMM_SUCCESS);
    if (output == NULL) {
        return GEMM_SUCCESS;
    }
    const char *output_name = is_factorisation(product->routine) ? "a" : "b";
    const byte_lines info = one_line(product->info, sizeof *product->info);
    TRY(has_info ? check_apart("info", info, output_name, *output) : GEMM_SUCCESS);
    if (pivot_count(product) == 0) {
        return GEMM_SUCCESS;
    }
    const int64_t size = (product->flags & GEMM_WIDE_PIVOTS) != 0 ? 8 : 4;
    const byte_lines pivots = one_line(product->pivots, pivot_count(product) * size);
    TRY(check_pointer("pivots", product->pivots, size));
    TRY(has_info ? check_apart("info", info, "pivots", pivots) : GEMM_SUCCESS);
    return check_apart("pivots", pivots, output_name, *output);
}
