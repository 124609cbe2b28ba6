#include "dispatch.h"

#include "host/dispatch.h"
#include "host/entries.h"
#include "host/pivots.h"
#include "host/tables.h"
#include "on_device.h"
#include "staged.h"

/* Each matrix that a table on the host points to may be in any kind of memory, so they run one by one. */
static gemm_status run_members(const call_environment *env, gemm_problem tables, const void *whole) {
    normalised_call call = *(const normalised_call *)whole;
    const bool is_swapped = call.c.array.transposed;
    TRY(check_host_tables(&tables, is_swapped));
    matrix_view *views[OPERAND_COUNT] = {is_swapped ? &call.b : &call.a, is_swapped ? &call.a : &call.b,
                                         &call.c};
    for (int64_t i = 0; i < tables.batch; ++i) {
        gemm_problem member = batch_member(&tables, i);
        for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
            views[operand]->array.data = operand_of(&member, operand)->data;
            views[operand]->array.is_table = false;
            views[operand]->batch = 1;
        }
        TRY(reaches_arrays(env->device, &member) ? plan_and_run_routine(env, &call)
                                                 : run_staged_routine(env, &call));
    }
    return backend_synchronize(env->stream);
}

static bool needs_staging(const gemm_device *device, const normalised_call *call,
                          const gemm_problem *problem) {
    return !uses_arrays_in_place(device, problem) || !reaches_pivots_and_info(device, &call->pivots);
}

static gemm_status run_anywhere(const call_environment *env, normalised_call call, gemm_problem problem) {
    if (env->device->is_host && problem.c.is_table) {
        TRY(check_host_tables(&problem, call.c.array.transposed));
    }
    if (!runs_in_place(env->device, &problem)) {
        TRY(fetch_scalars(env, &problem));
        call.alpha = problem.alpha;
        call.beta = problem.beta;
        call = problem.k == 0 ? scaling_of_c(&call) : call;
    }
    if (!problem_changes_c(&problem)) {
        return GEMM_SUCCESS;
    }
    env->record->staged = needs_staging(env->device, &call, &problem);
    if (env->record->staged && problem.c.is_table) {
        return with_readable_tables(env, &problem, run_members, &call);
    }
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
    const bool is_staged = needs_staging(env->device, call, &problem);
    if (!is_staged && call->a.array.data == NULL &&
        (call->a.structure == GENERAL || is_factorisation_call(call))) {
        /* The planner knows a product of A and its adjoint by their common address, so A needs one. */
        static _Alignas(16) const char anywhere[16];
        placed.a.array.data = anywhere;
        if (is_factorisation_call(call)) {
            placed.b = placed.c = placed.a;
        }
    }
    const routine_plan plan = is_staged && !problem.c.is_table
                                  ? plan_staged_routine(env, call)
                                  : plan_routine(env, &placed, env->settings.workspace_limit);
    return (gemm_prediction){.method = plan.longest_step.method,
                             .staged = is_staged,
                             .workspace_bytes = (size_t)plan.workspace_bytes,
                             .seconds = plan.seconds,
                             .rejected_seconds = plan.seconds + plan.rejection_seconds};
}
