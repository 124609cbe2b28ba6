/* HEMM and SYMM: C = alpha A B + beta C, where only one triangle of the Hermitian or symmetric A is stored.
 */
#include "executor.h"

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

/* Takes one product, with all of A written into the workspace. */
static gemm_status by_expansion(const executor *ex, const normalised_call *call) {
    executor rest = *ex;
    matrix_view expanded;
    TRY(reserve_matrix(&rest, call->a, &expanded));
    const normalised_call step = expansion_of(call, expanded);
    const structured_problem expansion = structured_problem_of(&step);
    gemm_problem product = problem_of(
        &(normalised_call){product_algorithm, call->alpha, expanded, call->b, call->beta, .c = call->c});
    product.expansion = &expansion;
    return rest.product(&rest, &product);
}

gemm_status hemm_algorithm(const executor *ex, const normalised_call *call) {
    /* Only one product over the whole of k is reproducible. */
    if (ex->env->settings.math == GEMM_MATH_REPRODUCIBLE) {
        return by_expansion(ex, call);
    }
    return expand_if_faster(ex, call, by_expansion, by_triangles);
}
