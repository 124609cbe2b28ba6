/* GETRF: A = P L U with partial pivoting, by recursion on the halves of its columns. */
#include "factor_steps.h"
#include "getrf_blocked.h"
#include "plan/factor.h"

/* Says how many columns the left part gets. The columns of a wide matrix beyond its square have no pivots. */
static int64_t left_width(int64_t m, int64_t n) {
    if (n > m) {
        return m;
    }
    return n > WIDEST_PANEL ? cutting_point(n) : round_up64(n / 2, NARROW_PANEL);
}

gemm_status getrf_algorithm(const executor *ex, const normalised_call *call) {
    const matrix_view a = call->c;
    const int64_t m = a.rows;
    const int64_t n = a.cols;
    const factor_problem whole = factor_problem_of(a, call->pivots);
    if (n <= m && is_panel(&whole, ex->env->device, ex->workspace_bytes)) {
        return apply_factor_kernel(ex, FACTOR_PANEL, whole);
    }
    if (!ex->stages_arrays && suits_blocked_lu(&whole, ex->env->device)) {
        return factor_by_blocks(ex, a, call->pivots);
    }
    const int64_t n1 = left_width(m, n);
    const matrix_view left = column_block(a, 0, n1);
    const matrix_view right = column_block(a, n1, n);
    const matrix_view l11 = triangle(row_block(left, 0, n1), GEMM_LOWER, DIAGONAL_ONES);
    const matrix_view a12 = row_block(right, 0, n1);
    const pivot_list p1 = pivots_between(call->pivots, 0, n1);
    /* [A11; A21] = P1 [L11; L21] U11 */
    TRY(factor(ex, getrf_algorithm, left, p1));
    /* [A12; A22] = P1^T [A12; A22] */
    TRY(swap_rows(ex, p1, right));
    /* U12 = L11^-1 A12 */
    TRY(solve(ex, real_scalar(1), l11, a12));
    if (n1 == m) {
        return GEMM_SUCCESS;
    }
    const matrix_view l21 = row_block(left, n1, m);
    const matrix_view a22 = row_block(right, n1, m);
    const pivot_list p2 = pivots_between(call->pivots, n1, n);
    /* A22 = A22 - L21 U12 */
    TRY(multiply(ex, real_scalar(-1), l21, a12, real_scalar(1), a22));
    /* A22 = P2 L22 U22 */
    TRY(factor(ex, getrf_algorithm, a22, p2));
    /* L21 = P2^T L21 */
    return swap_rows(ex, p2, l21);
}
