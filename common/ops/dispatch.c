#include "dispatch.h"

#include "host/dispatch.h"
#include "on_device.h"
#include "staged.h"

static gemm_status run_anywhere(const call_environment *env, normalised_call call, gemm_problem problem) {
    if (!runs_in_place(env->device, &problem)) {
        TRY(fetch_scalars(env, &problem));
        call.alpha = problem.alpha;
        call.beta = problem.beta;
        call = problem.k == 0 ? scaling_of_c(&call) : call;
    }
    if (!problem_changes_c(&problem)) {
        return GEMM_SUCCESS;
    }
    env->record->staged = !uses_arrays_in_place(env->device, &problem);
    return env->record->staged ? run_staged_routine(env, &call) : plan_and_run_routine(env, &call);
}

gemm_status dispatch_routine(const call_environment *env, const normalised_call *call,
                             const gemm_problem *problem) {
    TRY(is_plain_product(call) ? dispatch_problem(env, problem, call->c.array.transposed)
                               : status_of_steps(env, run_anywhere(env, *call, *problem)));
    return wait_for_host_arrays(env, problem);
}

gemm_prediction predict_routine(const call_environment *env, const normalised_call *call) {
    const gemm_problem problem = problem_of(call);
    if (is_plain_product(call)) {
        return predict_problem(env, &problem);
    }
    normalised_call placed = *call;
    const bool is_staged = !uses_arrays_in_place(env->device, &problem);
    if (!is_staged && call->a.array.data == NULL && call->a.structure == GENERAL) {
        /* The planner knows a product of A and its adjoint by their common address, so A needs one. */
        static _Alignas(16) const char anywhere[16];
        placed.a.array.data = anywhere;
    }
    const routine_plan plan = is_staged ? plan_staged_routine(env, call)
                                        : plan_routine(env, &placed, env->settings.workspace_limit);
    return (gemm_prediction){.method = plan.longest_step.method,
                             .staged = is_staged,
                             .workspace_bytes = (size_t)plan.workspace_bytes,
                             .seconds = plan.seconds};
}
