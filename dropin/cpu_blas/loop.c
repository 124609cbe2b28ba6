/* The built-in loop for GEMM and GEMMT, which is the library's reference product. */
#include "../../common/core/triangle.h"
#include "numbers.h"
#include "offer.h"

#include <stdlib.h>

/* The reference gives long doubles, so C passes through a buffer, a square of this side at a time. */
enum { SIDE = 8 };

/* Gives the address of an entry of op(X). */
static const void *entry_of(const gemm_product *x, const void *array, gemm_op op, int64_t ld, int64_t row,
                            int64_t col) {
    const int64_t index = (x->order == GEMM_COL_MAJOR) != op_transposes(op) ? col * ld + row : row * ld + col;
    return array == NULL ? NULL : (const char *)array + index * element_size(x->type);
}

static void multiply_square(const gemm_product *x, int64_t row, int64_t col) {
    const int64_t m = x->m - row < SIDE ? x->m - row : SIDE;
    const int64_t n = x->n - col < SIDE ? x->n - col : SIDE;
    long double result[2 * SIDE * SIDE];
    const gemm_library *library = dropin()->library();
    if (library == NULL || library->reference(x->type, x->order, x->op_a, x->op_b, m, n, x->k, x->alpha,
                                              entry_of(x, x->a, x->op_a, x->lda, row, 0), x->lda,
                                              entry_of(x, x->b, x->op_b, x->ldb, 0, col), x->ldb, x->beta,
                                              entry_of(x, x->c, GEMM_NO_TRANS, x->ldc, row, col), x->ldc,
                                              result, NULL) != GEMM_SUCCESS) {
        /* BLAS has no status, and returning would pass wrong numbers for right ones. */
        dropin()->warn("crossgemm: a product cannot be computed, so the program ends: %s\n",
                       library != NULL ? library->last_error() : "the library is missing");
        exit(EXIT_FAILURE);
    }
    /* The result is packed, in the call's order. */
    const int parts = type_parts(x->type);
    for (int64_t at = 0; at < m * n; ++at) {
        const int64_t i = row + (x->order == GEMM_COL_MAJOR ? at % m : at / n);
        const int64_t j = col + (x->order == GEMM_COL_MAJOR ? at / m : at % n);
        for (int part = 0; part < parts && fill_covers(x->fill, i, j); ++part) {
            store_rounded(x->type, (void *)entry_of(x, x->c, GEMM_NO_TRANS, x->ldc, i, j), part,
                          result[at * parts + part]);
        }
    }
}

void multiply_slowly(const gemm_product *x) {
    const bool changes_c = (x->k > 0 && !alpha_is_zero(x)) || !beta_equals(x, 1);
    for (int64_t col = 0; col < x->n && changes_c; col += SIDE) {
        for (int64_t row = 0; row < x->m; row += SIDE) {
            multiply_square(x, row, col);
        }
    }
}
