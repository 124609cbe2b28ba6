/* HEMM and SYMM: C = alpha A B + beta C, where only one triangle of the Hermitian or symmetric A is stored.
 */
#include "executor.h"
#include "run/workspace.h"

/* A = T + S^H, where T is the stored triangle, and S is T without its diagonal. */
static gemm_status by_triangles(const executor *ex, const normalised_call *call) {
    const matrix_view t = triangle(call->a, call->a.fill, call->a.diagonal);
    const matrix_view s = triangle(call->a, call->a.fill, DIAGONAL_ZEROS);
    /* C = alpha T B + beta C */
    TRY(multiply_triangle(ex, call->alpha, t, call->b, call->beta, call->c));
    /* C = alpha S^H B + C */
    return multiply_triangle(ex, call->alpha, adjoint(s, call->a.structure), call->b, real_scalar(1),
                             call->c);
}

/* Writes all of A into the start of the workspace, and then takes one product. */
static gemm_status by_expansion(const executor *ex, const normalised_call *call) {
    const int64_t order = call->a.rows;
    const int64_t bytes = round_up64(order * order * element_size(call->a.type), WORKSPACE_ALIGNMENT);
    if (bytes > ex->workspace_bytes) {
        return GEMM_OUT_OF_MEMORY; /* Only a dry run gets here. */
    }
    const normalised_call expansion = expansion_of(call, ex->workspace);
    TRY(apply_kernel(ex, EXPAND_SQUARE, &expansion));
    executor rest = *ex;
    rest.reserved_bytes = bytes;
    rest.workspace_bytes -= bytes;
    return multiply(&rest, call->alpha, expansion.c, call->b, call->beta, call->c);
}

gemm_status hemm_algorithm(const executor *ex, const normalised_call *call) {
    /* Only one product over the whole of k is reproducible. */
    if (ex->env->settings.math == GEMM_MATH_REPRODUCIBLE) {
        return by_expansion(ex, call);
    }
    if (ex->is_dry_run) {
        ex->plan->expands =
            dry_run(*ex, by_expansion, call).seconds < dry_run(*ex, by_triangles, call).seconds;
    }
    return ex->plan->expands ? by_expansion(ex, call) : by_triangles(ex, call);
}
