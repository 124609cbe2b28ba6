/* HER2K: C = alpha A B + (alpha A B)^H + beta C, in one triangle of C. SYR2K is the same with ^T. The call's
 * B is the adjoint of the one that BLAS names. */
#include "executor.h"

static gemm_scalar conjugate(gemm_scalar x) {
    x.value[1] = -x.value[1];
    x.form = SCALAR_CONJUGATE;
    return x;
}

gemm_status her2k_algorithm(const executor *ex, const normalised_call *call) {
    const matrix_structure structure = call->c.structure;
    const gemm_scalar other_alpha = structure == HERMITIAN ? conjugate(call->alpha) : call->alpha;
    /* C = alpha A B + beta C */
    TRY(multiply(ex, call->alpha, call->a, call->b, call->beta, call->c));
    /* C = conj(alpha) B^H A^H + C */
    TRY(multiply(ex, other_alpha, adjoint(call->b, structure), adjoint(call->a, structure), real_scalar(1),
                 call->c));
    return make_diagonal_real(ex, call);
}
