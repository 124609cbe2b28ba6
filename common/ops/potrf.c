/* POTRF: A = L L^H, by recursion on the halves of a Hermitian A. */
#include "factor_steps.h"

gemm_status potrf_algorithm(const executor *ex, const normalised_call *call) {
    /* A = U^H U is A^T = L L^H, with L = U^T. */
    if (call->c.fill == GEMM_UPPER) {
        return factor(ex, potrf_algorithm, transposed(call->c), call->pivots);
    }
    const int64_t n = call->c.rows;
    if (n <= LEAF_ORDER) {
        return apply_factor_kernel(ex, FACTOR_CHOLESKY_LEAF, call);
    }
    const int64_t n1 = cutting_point(n);
    const matrix_quadrants a = quadrants(call->c, n1);
    const matrix_view l11 = triangle(a.a11, GEMM_LOWER, DIAGONAL_STORED);
    /* A11 = L11 L11^H */
    TRY(factor(ex, potrf_algorithm, a.a11, call->pivots));
    /* L21 = A21 L11^-H, which is L21^T = conj(L11)^-1 A21^T */
    TRY(solve(ex, real_scalar(1), conjugated(l11), transposed(a.a21)));
    /* A22 = A22 - L21 L21^H */
    TRY(multiply(ex, real_scalar(-1), a.a21, adjoint(a.a21, HERMITIAN), real_scalar(1), a.a22));
    /* A22 = L22 L22^H */
    return factor(ex, potrf_algorithm, a.a22, pivots_between(call->pivots, n1, n));
}
