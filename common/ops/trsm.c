/* TRSM: B = alpha A^-1 B, for a triangular A, by recursion on its halves. */
#include "executor.h"

static routine_algorithm solve_by_halves;

gemm_status solve(const executor *ex, gemm_scalar alpha, matrix_view a, matrix_view b) {
    return ex->routine(ex, &(normalised_call){solve_by_halves, alpha, a, b, real_scalar(0), .c = b});
}

static gemm_status solve_by_halves(const executor *ex, const normalised_call *call) {
    const int64_t n = call->a.rows;
    if (n <= LEAF_ORDER) {
        return apply_kernel(ex, SOLVE_LEAF, call);
    }
    const int64_t n1 = cutting_point(n);
    const matrix_quadrants a = quadrants(call->a, n1);
    const matrix_view b1 = row_block(call->b, 0, n1);
    const matrix_view b2 = row_block(call->b, n1, n);
    if (call->a.fill == GEMM_LOWER) {
        /* B1 = alpha A11^-1 B1 */
        TRY(solve(ex, call->alpha, a.a11, b1));
        /* B2 = alpha B2 - A21 B1 */
        TRY(multiply(ex, real_scalar(-1), a.a21, b1, call->alpha, b2));
        /* B2 = A22^-1 B2 */
        return solve(ex, real_scalar(1), a.a22, b2);
    }
    /* B2 = alpha A22^-1 B2 */
    TRY(solve(ex, call->alpha, a.a22, b2));
    /* B1 = alpha B1 - A12 B2 */
    TRY(multiply(ex, real_scalar(-1), a.a12, b2, call->alpha, b1));
    /* B1 = A11^-1 B1 */
    return solve(ex, real_scalar(1), a.a11, b1);
}

gemm_status trsm_algorithm(const executor *ex, const normalised_call *call) {
    TRY(solve_by_halves(ex, call));
    /* An alpha in device memory may turn out to be 0. B must then be 0, even if the solve met a NaN in A. */
    return call->alpha.address != NULL ? apply_kernel(ex, CLEAR_IF_ALPHA_IS_ZERO, call) : GEMM_SUCCESS;
}
