#include "group.h"

#include "core/error.h"
#include "dispatch.h"
#include "host/dispatch.h"
#include "plan/group.h"
#include "run/run.h"
#include "run/workspace.h"

typedef struct {
    const gemm_problem **problems;
    int64_t count, grouped;
    gemm_plan plan;
} group_job;

static int64_t plan_job(const call_environment *env, void *opaque, int64_t limit) {
    group_job *job = opaque;
    plan_settings settings = env->settings;
    settings.workspace_limit = limit;
    job->grouped = plan_group(job->problems, job->count, env->device, &settings, &job->plan);
    return job->grouped > 0 ? job->plan.workspace_bytes : 0;
}

static gemm_status run_together(const call_environment *env, const gemm_problem **problems, int64_t count) {
    group_job job = {.problems = problems, .count = count};
    pool_block workspace;
    TRY(workspace_acquire(env, plan_job, &job, &workspace));
    if (job.grouped > 0) {
        const gemm_status status =
            backend_multiply_group(problems, job.grouped, env->device, workspace.memory, env->stream);
        env->record->plan = job.plan;
        env->record->changed_c = env->record->changed_c || status != GEMM_OUT_OF_MEMORY;
        TRY(first_failure(status, workspace_release(env, workspace)));
    }
    for (int64_t i = job.grouped; i < count; ++i) {
        TRY(plan_and_run(env, problems[i]));
    }
    return GEMM_SUCCESS;
}

static gemm_status run_type(const call_environment *env, const group_member *members, int64_t count,
                            gemm_type type, const gemm_problem **in_place) {
    int64_t found = 0;
    for (int64_t i = 0; i < count; ++i) {
        const gemm_problem *p = &members[i].problem;
        if (p->type != type || !problem_changes_c(p)) {
            continue;
        }
        if (is_plain_product(&members[i].call) && !problem_has_tables(p) && runs_in_place(env->device, p)) {
            in_place[found++] = p;
        } else {
            TRY(dispatch_routine(env, &members[i].call, p));
        }
    }
    for (int64_t first = 0; first < found; first += MOST_GROUPED) {
        TRY(run_together(env, in_place + first, min64(MOST_GROUPED, found - first)));
    }
    for (int64_t i = 0; i < found; ++i) {
        TRY(wait_for_host_arrays(env, in_place[i]));
    }
    return GEMM_SUCCESS;
}

gemm_status dispatch_group(const call_environment *env, const group_member *members, int64_t count,
                           const gemm_problem **scratch) {
    gemm_status status = GEMM_SUCCESS;
    for (gemm_type type = GEMM_TYPE_COMPLEX_F64; type <= GEMM_TYPE_BF16 && status == GEMM_SUCCESS; ++type) {
        status = run_type(env, members, count, type, scratch);
    }
    return status_of_steps(env, status);
}
