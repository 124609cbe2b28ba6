#include "run.h"

#include "core/error.h"
#include "outcome.h"
#include "workspace.h"

gemm_status run_product(const gemm_problem *problem, const gemm_plan *plan, void *workspace, void *stream,
                        call_record *record) {
    record->plan = *plan;
    if (plan->method == GEMM_METHOD_INTEGER && record->receipt.slot == NULL) {
        TRY(issue_receipt(&record->receipt));
    }
    record->changed_c = true;
    return backend_multiply(problem, plan, workspace, stream, &record->receipt);
}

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
} product_job;

static int64_t plan_job(const call_environment *env, void *opaque, int64_t limit) {
    product_job *job = opaque;
    job->plan = plan_within(env, job->problem, limit);
    return job->plan->workspace_bytes;
}

gemm_status plan_and_run(const call_environment *env, const gemm_problem *problem) {
    product_job job = {problem, NULL};
    void *workspace;
    TRY(workspace_acquire(env, plan_job, &job, &workspace));
    const gemm_status status = run_product(problem, job.plan, workspace, env->stream, env->record);
    return first_failure(status, workspace_release(env, workspace));
}
