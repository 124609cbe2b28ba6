/* GETRS: B = op(A)^-1 B, where A = P L U. */
#include "factor_steps.h"

gemm_status getrs_algorithm(const executor *ex, const normalised_call *call) {
    const matrix_view b = call->b;
    /* The view has the op in it, so with a transposition its lower triangle is U^T, and its upper one is L^T.
     */
    if (call->pivots.is_backward) {
        /* B = P L^-T U^-T B */
        TRY(solve(ex, real_scalar(1), triangle(call->a, GEMM_LOWER, DIAGONAL_STORED), b));
        TRY(solve(ex, real_scalar(1), triangle(call->a, GEMM_UPPER, DIAGONAL_ONES), b));
        return swap_rows(ex, call->pivots, b);
    }
    /* B = U^-1 L^-1 P^T B */
    TRY(swap_rows(ex, call->pivots, b));
    TRY(solve(ex, real_scalar(1), triangle(call->a, GEMM_LOWER, DIAGONAL_ONES), b));
    return solve(ex, real_scalar(1), triangle(call->a, GEMM_UPPER, DIAGONAL_STORED), b);
}
