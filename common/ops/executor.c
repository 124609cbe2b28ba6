#include "executor.h"

#include "run/workspace.h"

#include <math.h>

gemm_status multiply(const executor *ex, gemm_scalar alpha, matrix_view a, matrix_view b, gemm_scalar beta,
                     matrix_view c) {
    const gemm_problem problem = problem_of(&(normalised_call){product_algorithm, alpha, a, b, beta, .c = c});
    return ex->product(ex, &problem);
}

gemm_status apply_kernel(const executor *ex, structured_step step, const normalised_call *call) {
    const structured_problem problem = structured_problem_of(call);
    return ex->kernel(ex, step, &problem);
}

gemm_status make_diagonal_real(const executor *ex, const normalised_call *call) {
    const bool is_needed = call->c.structure == HERMITIAN && type_parts(call->c.type) == 2;
    return is_needed ? apply_kernel(ex, MAKE_DIAGONAL_REAL, call) : GEMM_SUCCESS;
}

gemm_status reserve_matrix(executor *ex, matrix_view like, matrix_view *reserved) {
    const int64_t bytes = round_up64(like.rows * like.cols * element_size(like.type), WORKSPACE_ALIGNMENT);
    if (bytes > ex->workspace_bytes) {
        return GEMM_OUT_OF_MEMORY;
    }
    *reserved = packed_like(like, free_workspace(ex));
    ex->reserved_bytes += bytes;
    ex->workspace_bytes -= bytes;
    return GEMM_SUCCESS;
}

gemm_status expand_if_faster(const executor *ex, const normalised_call *call, routine_algorithm *by_expansion,
                             routine_algorithm *otherwise) {
    if (ex->is_dry_run) {
        ex->plan->expands = ex->env->settings.forces_expansion ||
                            dry_run(*ex, by_expansion, call).seconds < dry_run(*ex, otherwise, call).seconds;
    }
    return (ex->plan->expands ? by_expansion : otherwise)(ex, call);
}

void add_step(const executor *ex, const gemm_plan *step) {
    routine_plan *plan = ex->plan;
    plan->seconds += step->seconds;
    plan->rejection_seconds += step->rejection_seconds;
    plan->workspace_bytes = max64(plan->workspace_bytes, ex->reserved_bytes + step->workspace_bytes);
    if (step->seconds > plan->longest_step.seconds) {
        plan->longest_step = *step;
    }
}

routine_plan dry_run(executor ex, routine_algorithm *algorithm, const normalised_call *call) {
    routine_plan plan = {0};
    ex.plan = &plan;
    ex.is_dry_run = true;
    return algorithm(&ex, call) == GEMM_SUCCESS ? plan : (routine_plan){.seconds = INFINITY};
}
