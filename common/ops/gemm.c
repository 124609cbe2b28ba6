/* GEMM: C = alpha A B + beta C. Unless C is Hermitian, a product skips the executors, for speed. */
#include "executor.h"

gemm_status product_algorithm(const executor *ex, const normalised_call *call) {
    TRY(multiply(ex, call->alpha, call->a, call->b, call->beta, call->c));
    return make_diagonal_real(ex, call);
}
