/* TRMM: C = alpha A B + beta C, for a triangular A. Only HEMM passes a beta. */
#include "executor.h"

static routine_algorithm by_halves;

gemm_status multiply_triangle(const executor *ex, gemm_scalar alpha, matrix_view a, matrix_view b,
                              gemm_scalar beta, matrix_view c) {
    return ex->routine(ex, &(normalised_call){by_halves, alpha, a, b, beta, .c = c});
}

static gemm_status by_halves(const executor *ex, const normalised_call *call) {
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

/* Takes one product, with A and its zeros written into the workspace. The kernels skip most of the zeros. */
static gemm_status by_expansion(const executor *ex, const normalised_call *call) {
    executor rest = *ex;
    normalised_call from_copy = *call;
    matrix_view expanded;
    TRY(reserve_matrix(&rest, call->a, &expanded));
    if (call->b.array.data == call->c.array.data) {
        TRY(reserve_matrix(&rest, call->b, &from_copy.b));
        const normalised_call copy = {geadd_algorithm, real_scalar(1), call->b,
                                      from_copy.b,     real_scalar(0), .c = from_copy.b};
        TRY(apply_kernel(&rest, ADD_MATRIX, &copy));
    }
    const normalised_call expansion = expansion_of(call, expanded);
    TRY(apply_kernel(&rest, EXPAND_TRIANGLE, &expansion));
    gemm_problem product = problem_of(
        &(normalised_call){product_algorithm, call->alpha, expanded, from_copy.b, call->beta, .c = call->c});
    /* problem_of exchanges the factors of a C that lies by rows. */
    const bool is_lower = call->a.fill == GEMM_LOWER;
    product.terms = call->c.array.transposed ? (is_lower ? TERMS_TO_COL : TERMS_FROM_COL)
                                             : (is_lower ? TERMS_TO_ROW : TERMS_FROM_ROW);
    TRY(rest.product(&rest, &product));
    return apply_kernel(&rest, MEND_PRODUCT, &from_copy);
}

gemm_status trmm_algorithm(const executor *ex, const normalised_call *call) {
    /* Plain loops gain nothing from one large product. */
    return ex->env->device->is_host ? by_halves(ex, call)
                                    : expand_if_faster(ex, call, by_expansion, by_halves);
}
