#include "dispatch.h"

#include "core/error.h"
#include "host/dispatch.h"
#include "run/run.h"
#include "run/workspace.h"
#include "staged.h"
#include "steps.h"

typedef struct {
    const routine_problem *routine;
    routine_plan plan;
    gemm_method first_choice;
} routine_job;

static int64_t plan_job(const call_environment *env, void *opaque, int64_t limit) {
    routine_job *job = opaque;
    job->plan = plan_routine(env, job->routine, limit);
    job->first_choice = job->first_choice == GEMM_METHOD_NONE ? job->plan.longest.method : job->first_choice;
    return job->plan.longest.method == GEMM_METHOD_NONE ? 0 : job->plan.workspace_bytes;
}

/* All the workspace is there before the first write, so that a caller can still turn to another library. */
static gemm_status run_on_device(const call_environment *env, const routine_problem *routine) {
    routine_job job = {.routine = routine};
    pool_block workspace;
    TRY(workspace_acquire(env, plan_job, &job, &workspace));
    gemm_status status = check_method_is_kept(env, job.plan.longest.method, job.first_choice);
    status = status == GEMM_SUCCESS ? run_routine(env, routine, &job.plan, workspace.memory) : status;
    return first_failure(status, workspace_release(env, workspace));
}

static gemm_status run_anywhere(const call_environment *env, routine_problem routine) {
    gemm_problem *p = &routine.x.p;
    if (!runs_in_place(env->device, p)) {
        TRY(fetch_scalars(env, p));
    }
    if (!problem_changes_c(p)) {
        return GEMM_SUCCESS;
    }
    env->record->staged = !uses_arrays_in_place(env->device, p);
    return env->record->staged ? run_staged_routine(env, &routine) : run_on_device(env, &routine);
}

gemm_status dispatch_routine(const call_environment *env, const routine_problem *routine) {
    TRY(routine->routine == GEMM_ROUTINE_GEMM ? dispatch_problem(env, &routine->x.p, routine->is_swapped)
                                              : status_of_steps(env, run_anywhere(env, *routine)));
    return wait_for_host_arrays(env, &routine->x.p);
}

gemm_prediction predict_routine(const call_environment *env, const routine_problem *routine) {
    if (routine->routine == GEMM_ROUTINE_GEMM) {
        return predict_problem(env, &routine->x.p);
    }
    if (!uses_arrays_in_place(env->device, &routine->x.p)) {
        return predict_staged_routine(env, routine);
    }
    routine_problem placed = *routine;
    /* The planner knows a Gram product by its addresses. */
    static _Alignas(16) const char anywhere[16];
    if (routine->has_one_factor && placed.x.p.k > 0 && placed.x.p.a.data == NULL) {
        placed.x.p.a.data = placed.x.p.b.data = anywhere;
    }
    const routine_plan plan = plan_routine(env, &placed, env->settings.workspace_limit);
    return (gemm_prediction){.method = plan.longest.method,
                             .workspace_bytes = (size_t)plan.workspace_bytes,
                             .seconds = plan.seconds};
}
