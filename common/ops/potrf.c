/* POTRF: A = L L^H, by recursion on the halves of the columns of a Hermitian A. */
#include "factor_steps.h"

static gemm_status factor_columns(const executor *ex, matrix_view a, int64_t rows_below, pivot_list pivots);

/* Gives the part B of the caller's matrix that lies under a square block on its diagonal. */
static matrix_view under(matrix_view a, int64_t rows_below) {
    return submatrix(a, a.rows, 0, rows_below, a.cols);
}

// NOLINTBEGIN(misc-no-recursion): each level halves the order.
static gemm_status factor_halves(const executor *ex, matrix_view whole, int64_t rows_below,
                                 pivot_list pivots) {
    const int64_t n = whole.rows;
    const int64_t n1 = cutting_point(n);
    const matrix_quadrants a = quadrants(whole, n1);
    const matrix_view l21_adjoint = adjoint(a.a21, HERMITIAN);
    /* [A11; A21; B1] = [L11; L21; M1] L11^H */
    TRY(factor_columns(ex, a.a11, n - n1 + rows_below, pivots));
    /* A22 = A22 - L21 L21^H */
    TRY(multiply(ex, real_scalar(-1), a.a21, l21_adjoint, real_scalar(1), a.a22));
    if (rows_below > 0) {
        /* B2 = B2 - M1 L21^H */
        TRY(multiply(ex, real_scalar(-1), column_block(under(whole, rows_below), 0, n1), l21_adjoint,
                     real_scalar(1), under(a.a22, rows_below)));
    }
    /* [A22; B2] = [L22; M2] L22^H */
    return factor_columns(ex, a.a22, rows_below, pivots_between(pivots, n1, n));
}

/* [A; B] = [L; M] L^H. Taking B along into the halves gives each leaf a single solve, however deep it lies.
 * Host arrays are staged as squares, so there B waits until A is done. */
static gemm_status factor_columns(const executor *ex, matrix_view a, int64_t rows_below, pivot_list pivots) {
    if (rows_below > 0 && a.rows > LEAF_ORDER && !ex->stages_arrays) {
        return factor_halves(ex, a, rows_below, pivots);
    }
    /* A = L L^H */
    TRY(factor(ex, potrf_algorithm, a, pivots));
    if (rows_below == 0) {
        return GEMM_SUCCESS;
    }
    /* M = B L^-H, which is M^T = conj(L)^-1 B^T */
    return solve(ex, real_scalar(1), conjugated(triangle(a, GEMM_LOWER, DIAGONAL_STORED)),
                 transposed(under(a, rows_below)));
}
// NOLINTEND(misc-no-recursion)

gemm_status potrf_algorithm(const executor *ex, const normalised_call *call) {
    /* A = U^H U is A^T = L L^H, with L = U^T. */
    if (call->c.fill == GEMM_UPPER) {
        return factor(ex, potrf_algorithm, transposed(call->c), call->pivots);
    }
    return call->c.rows <= LEAF_ORDER
               ? apply_factor_kernel(ex, FACTOR_CHOLESKY_LEAF, factor_problem_of(call->c, call->pivots))
               : factor_halves(ex, call->c, 0, call->pivots);
}
