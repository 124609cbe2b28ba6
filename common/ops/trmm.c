/* TRMM: C = alpha A B + beta C, for a triangular A, by recursion on its halves. Only HEMM passes a beta. */
#include "executor.h"

gemm_status multiply_triangle(const executor *ex, gemm_scalar alpha, matrix_view a, matrix_view b,
                              gemm_scalar beta, matrix_view c) {
    return ex->routine(ex, &(normalised_call){trmm_algorithm, alpha, a, b, beta, .c = c});
}

gemm_status trmm_algorithm(const executor *ex, const normalised_call *call) {
    const int64_t n = call->a.rows;
    if (n <= LEAF_ORDER) {
        return apply_kernel(ex, MULTIPLY_LEAF, call);
    }
    const int64_t n1 = cutting_point(n);
    const matrix_quadrants a = quadrants(call->a, n1);
    const matrix_view b1 = row_block(call->b, 0, n1);
    const matrix_view b2 = row_block(call->b, n1, n);
    const matrix_view c1 = row_block(call->c, 0, n1);
    const matrix_view c2 = row_block(call->c, n1, n);
    /* C may be B, so the half of B that both halves of C need is overwritten last. */
    if (call->a.fill == GEMM_LOWER) {
        /* C2 = alpha A22 B2 + beta C2 */
        TRY(multiply_triangle(ex, call->alpha, a.a22, b2, call->beta, c2));
        /* C2 = alpha A21 B1 + C2 */
        TRY(multiply(ex, call->alpha, a.a21, b1, real_scalar(1), c2));
        /* C1 = alpha A11 B1 + beta C1 */
        return multiply_triangle(ex, call->alpha, a.a11, b1, call->beta, c1);
    }
    /* C1 = alpha A11 B1 + beta C1 */
    TRY(multiply_triangle(ex, call->alpha, a.a11, b1, call->beta, c1));
    /* C1 = alpha A12 B2 + C1 */
    TRY(multiply(ex, call->alpha, a.a12, b2, real_scalar(1), c1));
    /* C2 = alpha A22 B2 + beta C2 */
    return multiply_triangle(ex, call->alpha, a.a22, b2, call->beta, c2);
}
