/* The routines other than the product, entry by entry in long double. */
#include "loop.h"
#include "shared/product.h"

#include <complex.h>

typedef long double complex number;

static int64_t index_of(const gemm_product *x, int64_t ld, int64_t row, int64_t col) {
    return (x->order == GEMM_COL_MAJOR ? col * ld + row : row * ld + col) * (is_complex(x->type) ? 2 : 1);
}

static number load(const gemm_product *x, const void *array, int64_t index, bool is_real) {
    /* glibc hides CMPLXL from Clang, and x + I y would spread an infinity to both parts. */
    const union {
        long double parts[2];
        number whole;
    } z = {{number_at(x->type, array, index),
            is_real || !is_complex(x->type) ? 0 : number_at(x->type, array, index + 1)}};
    return z.whole;
}

static number entry_of_op(const gemm_product *x, const void *array, int64_t ld, int64_t row, int64_t col) {
    const number stored =
        load(x, array, is_transposed(x->op_a) ? index_of(x, ld, col, row) : index_of(x, ld, row, col), false);
    return x->op_a == GEMM_CONJ_TRANS || x->op_a == GEMM_CONJ ? conjl(stored) : stored;
}

static void store(const gemm_product *x, int64_t row, int64_t col, number value) {
    for (int part = 0; part <= is_complex(x->type); ++part) {
        const int64_t index = index_of(x, x->ldc, row, col) + part;
        const long double real = part == 0 ? creall(value) : cimagl(value);
        if (is_f64(x->type)) {
            ((double *)x->c)[index] = (double)real;
        } else {
            ((float *)x->c)[index] = (float)real;
        }
    }
}

static bool is_stored(const gemm_product *x, int64_t row, int64_t col) {
    return x->uplo == GEMM_LOWER ? row >= col : row <= col;
}

static number alpha_of(const gemm_product *x) {
    return load(x, x->alpha, 0, x->routine == GEMM_ROUTINE_HERK);
}

static void add_to_beta_c(const gemm_product *x, int64_t row, int64_t col, number sum) {
    const bool is_real = has_real_beta(x) && row == col;
    const number beta = load(x, x->beta, 0, has_real_beta(x));
    sum += beta == 0 ? 0 : beta * load(x, x->c, index_of(x, x->ldc, row, col), is_real);
    store(x, row, col, is_real ? creall(sum) : sum);
}

static number update_sum(const gemm_product *x, int64_t row, int64_t col) {
    const bool has_b = x->routine >= GEMM_ROUTINE_HER2K;
    number sum = 0;
    for (int64_t l = 0; l < x->k; ++l) {
        const number right = entry_of_op(x, has_b ? x->b : x->a, has_b ? x->ldb : x->lda, col, l);
        sum += alpha_of(x) * entry_of_op(x, x->a, x->lda, row, l) * (has_real_beta(x) ? conjl(right) : right);
        if (has_b) {
            const number scaled = alpha_of(x) * entry_of_op(x, x->a, x->lda, col, l);
            sum += entry_of_op(x, x->b, x->ldb, row, l) * (has_real_beta(x) ? conjl(scaled) : scaled);
        }
    }
    return sum;
}

static number symmetric_entry(const gemm_product *x, int64_t row, int64_t col) {
    const bool is_hermitian = x->routine == GEMM_ROUTINE_HEMM;
    if (is_stored(x, row, col)) {
        return load(x, x->a, index_of(x, x->lda, row, col), is_hermitian && row == col);
    }
    const number mirror = load(x, x->a, index_of(x, x->lda, col, row), false);
    return is_hermitian ? conjl(mirror) : mirror;
}

static number symmetric_sum(const gemm_product *x, int64_t row, int64_t col) {
    number sum = 0;
    for (int64_t l = 0; l < x->k; ++l) {
        sum += x->side == GEMM_LEFT
                   ? symmetric_entry(x, row, l) * load(x, x->b, index_of(x, x->ldb, l, col), false)
                   : load(x, x->b, index_of(x, x->ldb, row, l), false) * symmetric_entry(x, l, col);
    }
    return alpha_of(x) * sum;
}

/* Gives entry i of a vector's result. The entries that it depends on come before it if `forwards`. */
static number triangular_result(const gemm_product *x, int64_t vector, int64_t i, bool forwards) {
    const bool is_left = x->side == GEMM_LEFT;
    number sum = 0;
    for (int64_t l = forwards ? 0 : i + 1; l < (forwards ? i : x->k); ++l) {
        sum += entry_of_op(x, x->a, x->lda, is_left ? i : l, is_left ? l : i) *
               load(x, x->c, index_of(x, x->ldc, is_left ? l : vector, is_left ? vector : l), false);
    }
    const number diagonal = x->diag == GEMM_UNIT ? 1 : entry_of_op(x, x->a, x->lda, i, i);
    const number own = load(x, x->c, index_of(x, x->ldc, is_left ? i : vector, is_left ? vector : i), false);
    return x->routine == GEMM_ROUTINE_TRSM ? (alpha_of(x) * own - sum) / diagonal
                                           : alpha_of(x) * (sum + diagonal * own);
}

static void apply_triangle(const gemm_product *x) {
    const bool is_left = x->side == GEMM_LEFT;
    const bool forwards = is_left == ((x->uplo == GEMM_LOWER) != is_transposed(x->op_a));
    for (int64_t vector = 0; vector < (is_left ? x->n : x->m); ++vector) {
        for (int64_t step = 0; step < x->k; ++step) {
            /* A solve needs the earlier results, and a product the entries that they replace. */
            const int64_t i = forwards == (x->routine == GEMM_ROUTINE_TRSM) ? step : x->k - 1 - step;
            store(x, is_left ? i : vector, is_left ? vector : i,
                  alpha_is_zero(x) ? 0 : triangular_result(x, vector, i, forwards));
        }
    }
}

void run_routine_slowly(const gemm_product *x) {
    if (is_triangular(x)) {
        apply_triangle(x);
        return;
    }
    const bool multiplies = x->k > 0 && !alpha_is_zero(x);
    for (int64_t col = 0; col < x->n && (multiplies || load(x, x->beta, 0, has_real_beta(x)) != 1); ++col) {
        for (int64_t row = 0; row < x->m; ++row) {
            if (has_square_factor(x) || is_stored(x, row, col)) {
                add_to_beta_c(x, row, col,
                              !multiplies ? 0
                                          : (has_square_factor(x) ? symmetric_sum : update_sum)(x, row, col));
            }
        }
    }
}
