#include "loop.h"

#include "shared/product.h"
#include "shared/services.h"

#include <stdlib.h>

/* The reference gives long doubles, so C passes through a buffer, a square of this side at a time. */
enum { SIDE = 8 };

static int parts_of(gemm_type type) {
    return is_complex(type) ? 2 : 1;
}

/* Gives the offset of an entry of op(X), in real numbers. */
static int64_t offset_of(const gemm_product *x, gemm_op op, int64_t ld, int64_t row, int64_t col) {
    return ((x->order == GEMM_COL_MAJOR) != is_transposed(op) ? col * ld + row : row * ld + col) *
           parts_of(x->type);
}

static const void *entry_of(const gemm_product *x, const void *array, gemm_op op, int64_t ld, int64_t row,
                            int64_t col) {
    return array == NULL ? NULL
                         : (const char *)array + offset_of(x, op, ld, row, col) * (is_f64(x->type) ? 8 : 4);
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
    const int64_t line = (x->order == GEMM_COL_MAJOR ? m : n) * parts_of(x->type);
    for (int64_t i = 0; i < m * n * parts_of(x->type); ++i) {
        const int64_t at =
            offset_of(x, GEMM_NO_TRANS, x->ldc, row, col) + i / line * x->ldc * parts_of(x->type) + i % line;
        const int64_t along = i % line / parts_of(x->type);
        const int64_t below_diagonal =
            row - col + (x->order == GEMM_COL_MAJOR ? along - i / line : i / line - along);
        if (x->fill == GEMM_LOWER ? below_diagonal < 0 : x->fill == GEMM_UPPER && below_diagonal > 0) {
            continue;
        }
        if (is_f64(x->type)) {
            ((double *)x->c)[at] = (double)result[i];
        } else {
            ((float *)x->c)[at] = (float)result[i];
        }
    }
}

void multiply_slowly(const gemm_product *x) {
    const bool multiplies = x->k > 0 && !scalar_is(x->type, x->alpha, 0);
    for (int64_t col = 0; col < x->n && (multiplies || !scalar_is(x->type, x->beta, 1)); col += SIDE) {
        for (int64_t row = 0; row < x->m; row += SIDE) {
            multiply_square(x, row, col);
        }
    }
}
