#include "run.h"

#include "core/error.h"
#include "outcome.h"
#include "workspace.h"

gemm_status check_has_method(gemm_method method, gemm_math math) {
    if (method != GEMM_METHOD_NONE) {
        return GEMM_SUCCESS;
    }
    if (math != GEMM_MATH_REPRODUCIBLE) {
        return FAIL(GEMM_NOT_SUPPORTED, "every kernel that could serve this call failed its smoke test");
    }
    return FAIL(GEMM_OUT_OF_MEMORY, "GEMM_MATH_REPRODUCIBLE needs more workspace than the limit, the lent "
                                    "memory or the device's free memory allows");
}

gemm_status check_method_is_kept(const call_environment *env, gemm_method method, gemm_method first_choice) {
    return method == first_choice || (env->flags & GEMM_KEEP_METHOD) == 0
               ? GEMM_SUCCESS
               : FAIL(GEMM_OUT_OF_MEMORY,
                      "flags has GEMM_KEEP_METHOD, but too little memory is free for the %s method",
                      method_name(first_choice));
}

gemm_status run_product(const gemm_problem *problem, const gemm_plan *plan, void *workspace, void *stream,
                        call_record *record) {
    TRY(check_has_method(plan->method,
                         plan->reproducible_bits > 0 ? GEMM_MATH_REPRODUCIBLE : GEMM_MATH_DEFAULT));
    record->plan = *plan;
    if (plan->method == GEMM_METHOD_INTEGER && record->receipt.slot == NULL) {
        TRY(issue_receipt(plan->device->index, &record->receipt));
    }
    const gemm_status status = backend_multiply(problem, plan, workspace, stream, &record->receipt);
    record->changed_c = record->changed_c || status != GEMM_OUT_OF_MEMORY;
    return status;
}

/* The plan lasts until the next use of the environment's cache. */
static const gemm_plan *plan_within(const call_environment *env, const gemm_problem *problem, int64_t limit) {
    plan_settings settings = env->settings;
    settings.workspace_limit = limit;
    return cached_plan(env->plans, problem, env->device, &settings);
}

gemm_status plan_and_run_within(const call_environment *env, const gemm_problem *problem, void *workspace,
                                int64_t bytes) {
    return run_product(problem, plan_within(env, problem, bytes), workspace, env->stream, env->record);
}

typedef struct {
    const gemm_problem *problem;
    const gemm_plan *plan;
    gemm_method first_choice;
} product_job;

static int64_t plan_job(const call_environment *env, void *opaque, int64_t limit) {
    product_job *job = opaque;
    job->plan = plan_within(env, job->problem, limit);
    job->first_choice = job->first_choice == GEMM_METHOD_NONE ? job->plan->method : job->first_choice;
    return job->plan->workspace_bytes;
}

gemm_status plan_and_run(const call_environment *env, const gemm_problem *problem) {
    product_job job = {.problem = problem};
    pool_block workspace;
    TRY(workspace_acquire(env, plan_job, &job, &workspace));
    gemm_status status = check_method_is_kept(env, job.plan->method, job.first_choice);
    status = status == GEMM_SUCCESS
                 ? run_product(problem, job.plan, workspace.memory, env->stream, env->record)
                 : status;
    return first_failure(status, workspace_release(env, workspace));
}
