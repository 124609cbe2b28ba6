/* HERK: C = alpha A A^H + beta C, in one triangle of C. SYRK is the same with A^T. */
#include "executor.h"

gemm_status herk_algorithm(const executor *ex, const normalised_call *call) {
    TRY(multiply(ex, call->alpha, call->a, adjoint(call->a, call->c.structure), call->beta, call->c));
    return make_diagonal_real(ex, call);
}
