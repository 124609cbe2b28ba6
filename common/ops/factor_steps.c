#include "factor_steps.h"

#include "plan/factor.h"

#include <inttypes.h>

gemm_status factor(const executor *ex, routine_algorithm *algorithm, matrix_view a, pivot_list pivots) {
    return ex->routine(ex, &(normalised_call){algorithm, real_scalar(1), a, a, real_scalar(0), a, pivots});
}

static gemm_status swap_algorithm(const executor *ex, const normalised_call *call) {
    return apply_factor_kernel(ex, SWAP_ROWS, factor_problem_of(call->c, call->pivots));
}

gemm_status swap_rows(const executor *ex, pivot_list pivots, matrix_view b) {
    const matrix_view none = {.type = b.type};
    return ex->routine(
        ex, &(normalised_call){swap_algorithm, real_scalar(1), none, b, real_scalar(0), b, pivots});
}

factor_problem factor_problem_of(matrix_view c, pivot_list pivots) {
    return (factor_problem){.type = c.type,
                            .entries = (void *)c.array.data,
                            .rows = c.rows,
                            .cols = c.cols,
                            .down = c.array.transposed ? c.array.ld : 1,
                            .across = c.array.transposed ? 1 : c.array.ld,
                            .pivots = pivots};
}

gemm_status apply_factor_kernel(const executor *ex, factor_step step, factor_problem problem) {
    const call_environment *env = ex->env;
    /* A staging executor gets here only if the columns did not fit its buffer. The tallest ones come first.
     */
    if (ex->stages_arrays) {
        return FAIL(GEMM_OUT_OF_MEMORY,
                    "the matrix is in host memory, and the workspace cannot hold %" PRId64
                    " of its columns of %" PRId64 " rows",
                    problem.cols, problem.rows);
    }
    const gemm_plan plan = plan_factor_step(step, &problem, env->device, ex->workspace_bytes);
    if (ex->is_dry_run) {
        add_step(ex, &plan);
        return GEMM_SUCCESS;
    }
    const gemm_status status = backend_factor(step, &problem, &plan, free_workspace(ex), env->stream);
    env->record->changed_c = env->record->changed_c || status != GEMM_OUT_OF_MEMORY;
    return status;
}
