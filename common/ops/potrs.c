/* POTRS: B = A^-1 B, where A = L L^H, or A = U^H U with L = U^H. */
#include "executor.h"

gemm_status potrs_algorithm(const executor *ex, const normalised_call *call) {
    const matrix_view stored = triangle(call->a, call->a.fill, DIAGONAL_STORED);
    const matrix_view l = stored.fill == GEMM_LOWER ? stored : adjoint(stored, HERMITIAN);
    /* B = L^-H L^-1 B */
    TRY(solve(ex, real_scalar(1), l, call->b));
    return solve(ex, real_scalar(1), adjoint(l, HERMITIAN), call->b);
}
