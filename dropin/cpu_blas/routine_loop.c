/* The built-in loop for the routines other than GEMM, entry by entry in long double. */
#include "../../common/core/triangle.h"
#include "numbers.h"
#include "offer.h"

static int64_t index_of(const gemm_product *x, int64_t ld, int64_t row, int64_t col) {
    return (x->order == GEMM_COL_MAJOR ? col * ld + row : row * ld + col) * type_parts(x->type);
}

static number entry_of_op(const gemm_product *x, const void *array, int64_t ld, int64_t row, int64_t col) {
    const number stored =
        load_number(x->type, array,
                    op_transposes(x->op_a) ? index_of(x, ld, col, row) : index_of(x, ld, row, col), false);
    return op_conjugates(x->op_a) ? conjl(stored) : stored;
}

static void store(const gemm_product *x, int64_t row, int64_t col, number value) {
    store_number(x->type, x->c, index_of(x, x->ldc, row, col), value);
}

static number alpha_of(const gemm_product *x) {
    return load_number(x->type, x->alpha, 0, describe_routine(x->routine)->alpha == REAL_SCALAR);
}

static void add_to_beta_c(const gemm_product *x, int64_t row, int64_t col, number sum) {
    const bool is_real = has_hermitian_c(x) && row == col;
    const number beta = load_number(x->type, x->beta, 0, has_hermitian_c(x));
    sum += beta == 0 ? 0 : beta * load_number(x->type, x->c, index_of(x, x->ldc, row, col), is_real);
    store(x, row, col, is_real ? creall(sum) : sum);
}

static number update_sum(const gemm_product *x, int64_t row, int64_t col) {
    const bool is_rank_2k = has_b(x->routine);
    number sum = 0;
    for (int64_t l = 0; l < x->k; ++l) {
        const number right = entry_of_op(x, is_rank_2k ? x->b : x->a, is_rank_2k ? x->ldb : x->lda, col, l);
        sum +=
            alpha_of(x) * entry_of_op(x, x->a, x->lda, row, l) * (has_hermitian_c(x) ? conjl(right) : right);
        if (is_rank_2k) {
            const number scaled = alpha_of(x) * entry_of_op(x, x->a, x->lda, col, l);
            sum += entry_of_op(x, x->b, x->ldb, row, l) * (has_hermitian_c(x) ? conjl(scaled) : scaled);
        }
    }
    return sum;
}

static number symmetric_entry(const gemm_product *x, int64_t row, int64_t col) {
    const bool is_hermitian = describe_routine(x->routine)->a.structure == HERMITIAN;
    if (fill_covers(x->uplo, row, col)) {
        return load_number(x->type, x->a, index_of(x, x->lda, row, col), is_hermitian && row == col);
    }
    const number mirror = load_number(x->type, x->a, index_of(x, x->lda, col, row), false);
    return is_hermitian ? conjl(mirror) : mirror;
}

static number symmetric_sum(const gemm_product *x, int64_t row, int64_t col) {
    number sum = 0;
    for (int64_t l = 0; l < x->k; ++l) {
        sum +=
            x->side == GEMM_LEFT
                ? symmetric_entry(x, row, l) * load_number(x->type, x->b, index_of(x, x->ldb, l, col), false)
                : load_number(x->type, x->b, index_of(x, x->ldb, row, l), false) * symmetric_entry(x, l, col);
    }
    return alpha_of(x) * sum;
}

/* TRMM and TRSM treat each column of B, or each row if A is on the right, as a vector of its own. This gives
 * entry i of one vector's result. The entries that it depends on come before it if `forwards`. */
static number triangular_result(const gemm_product *x, int64_t vector, int64_t i, bool forwards) {
    const bool is_left = x->side == GEMM_LEFT;
    number sum = 0;
    for (int64_t l = forwards ? 0 : i + 1; l < (forwards ? i : x->k); ++l) {
        sum += entry_of_op(x, x->a, x->lda, is_left ? i : l, is_left ? l : i) *
               load_number(x->type, x->c, index_of(x, x->ldc, is_left ? l : vector, is_left ? vector : l),
                           false);
    }
    const number diagonal = x->diag == GEMM_UNIT ? 1 : entry_of_op(x, x->a, x->lda, i, i);
    const number own =
        load_number(x->type, x->c, index_of(x, x->ldc, is_left ? i : vector, is_left ? vector : i), false);
    return x->routine == GEMM_ROUTINE_TRSM ? (alpha_of(x) * own - sum) / diagonal
                                           : alpha_of(x) * (sum + diagonal * own);
}

static void apply_triangle(const gemm_product *x) {
    const bool is_left = x->side == GEMM_LEFT;
    const bool forwards = is_left == ((x->uplo == GEMM_LOWER) != op_transposes(x->op_a));
    for (int64_t vector = 0; vector < (is_left ? x->n : x->m); ++vector) {
        for (int64_t step = 0; step < x->k; ++step) {
            /* TRSM needs the new values of the entries that i depends on, and TRMM their old ones. */
            const int64_t i = forwards == (x->routine == GEMM_ROUTINE_TRSM) ? step : x->k - 1 - step;
            store(x, is_left ? i : vector, is_left ? vector : i,
                  alpha_is_zero(x) ? 0 : triangular_result(x, vector, i, forwards));
        }
    }
}

void run_routine_slowly(const gemm_product *x) {
    if (has_triangular_factor(x->routine)) {
        apply_triangle(x);
        return;
    }
    const bool multiplies = x->k > 0 && !alpha_is_zero(x);
    for (int64_t col = 0; col < x->n && (multiplies || !beta_equals(x, 1)); ++col) {
        for (int64_t row = 0; row < x->m; ++row) {
            if (has_square_factor(x->routine) || fill_covers(x->uplo, row, col)) {
                add_to_beta_c(
                    x, row, col,
                    !multiplies ? 0
                                : (has_square_factor(x->routine) ? symmetric_sum : update_sum)(x, row, col));
            }
        }
    }
}
