#include "on_device.h"

#include "plan/modest_workspace.h"
#include "plan/structured.h"
#include "run/run.h"
#include "run/workspace.h"

static gemm_status execute_kernel(const executor *ex, structured_step step,
                                  const structured_problem *problem) {
    const call_environment *env = ex->env;
    if (!ex->is_dry_run) {
        const gemm_status status = backend_structured(step, problem, env->device, env->stream);
        const uintptr_t offset = (uintptr_t)problem->p.c.data - (uintptr_t)ex->workspace;
        const bool writes_c = offset >= (uintptr_t)ex->reserved_bytes;
        env->record->changed_c = env->record->changed_c || (writes_c && status != GEMM_OUT_OF_MEMORY);
        return status;
    }
    const gemm_plan plan = plan_structured(step, problem, env->device);
    if (step == MULTIPLY_LEAF || step == SOLVE_LEAF || step == ADD_MATRIX) {
        add_step(ex, &plan);
    } else {
        /* A step without arithmetic never gives the call the name of its method. */
        ex->plan->seconds += plan.seconds;
    }
    return GEMM_SUCCESS;
}

static gemm_status execute_product(const executor *ex, const gemm_problem *given) {
    gemm_problem problem = *given;
    plan_settings settings = ex->env->settings;
    settings.workspace_limit = ex->workspace_bytes;
    settings.is_step = true;
    const gemm_plan *plan = cached_plan(ex->env->plans, &problem, ex->env->device, &settings);
    if (problem.expansion != NULL && plan->method != GEMM_METHOD_INTEGER) {
        TRY(execute_kernel(ex, EXPAND_SQUARE, problem.expansion));
        problem.expansion = NULL;
    }
    if (ex->is_dry_run) {
        add_step(ex, plan);
        return GEMM_SUCCESS;
    }
    return run_product(&problem, plan, free_workspace(ex), ex->env->stream, ex->env->record);
}

static gemm_status execute_routine(const executor *ex, const normalised_call *call) {
    return call->algorithm(ex, call);
}

static executor device_executor(const call_environment *env, int64_t workspace_bytes) {
    return (executor){execute_product, execute_kernel, execute_routine, env,
                      .workspace_bytes = workspace_bytes};
}

static double bytes_of_view(matrix_view x) {
    return bytes_of_factor(&x.array, x.type, x.rows, x.cols, x.batch);
}

/* In most routines B is C or A's adjoint, and in a factorisation A is C too. */
static double bytes_of_matrices(const normalised_call *call) {
    const gemm_problem problem = problem_of(call);
    const bool has_own_b = call->algorithm == hemm_algorithm || call->algorithm == her2k_algorithm ||
                           (call->algorithm == product_algorithm && !problem_is_gram(&problem));
    return (is_factorisation_call(call) ? 0 : bytes_of_view(call->a)) +
           (has_own_b ? bytes_of_view(call->b) : 0) + bytes_of_result(&problem);
}

static routine_plan modest_or_fastest(const call_environment *env, const normalised_call *call,
                                      int64_t limit) {
    const routine_plan fastest = dry_run(device_executor(env, limit), call->algorithm, call);
    const int64_t lower = modest_workspace(bytes_of_matrices(call));
    if (fastest.workspace_bytes <= lower) {
        return fastest;
    }
    const routine_plan modest = dry_run(device_executor(env, lower), call->algorithm, call);
    if (modest.longest_step.method != fastest.longest_step.method) {
        return fastest;
    }
    call_environment surveying = *env;
    surveying.settings.skips_guesses = true;
    const double usual_seconds = dry_run(device_executor(&surveying, limit), call->algorithm, call).seconds;
    return modest.seconds < MODEST_SLOWDOWN * usual_seconds ? modest : fastest;
}

routine_plan plan_routine(const call_environment *env, const normalised_call *call, int64_t limit) {
    plan_settings settings = env->settings;
    settings.workspace_limit = limit;
    const structured_problem problem = structured_problem_of(call);
    routine_plan *plan;
    if (!find_routine_plan(env->plans, (uintptr_t)call->algorithm, call->c.structure == HERMITIAN, &problem,
                           env->device, &settings, &plan)) {
        *plan = modest_or_fastest(env, call, limit);
    }
    return *plan;
}

gemm_status run_routine(const call_environment *env, const normalised_call *call, routine_plan plan,
                        void *workspace) {
    TRY(check_has_method(plan.longest_step.method, env->settings.math));
    executor ex = device_executor(env, plan.workspace_bytes);
    ex.plan = &plan;
    ex.workspace = workspace;
    const gemm_status status = call->algorithm(&ex, call);
    env->record->plan = plan.longest_step;
    return status;
}

typedef struct {
    const normalised_call *call;
    routine_plan plan;
    gemm_method first_choice;
} routine_job;

static int64_t plan_job(const call_environment *env, void *opaque, int64_t limit) {
    routine_job *job = opaque;
    job->plan = plan_routine(env, job->call, limit);
    const gemm_method method = job->plan.longest_step.method;
    job->first_choice = job->first_choice == GEMM_METHOD_NONE ? method : job->first_choice;
    return method == GEMM_METHOD_NONE ? 0 : job->plan.workspace_bytes;
}

/* All the workspace is there before the first write, so that a caller can still turn to another library. */
gemm_status plan_and_run_routine(const call_environment *env, const normalised_call *call) {
    routine_job job = {.call = call};
    pool_block workspace;
    TRY(workspace_acquire(env, plan_job, &job, &workspace));
    gemm_status status = check_method_is_kept(env, job.plan.longest_step.method, job.first_choice);
    status = status == GEMM_SUCCESS ? run_routine(env, call, job.plan, workspace.memory) : status;
    return first_failure(status, workspace_release(env, workspace));
}
