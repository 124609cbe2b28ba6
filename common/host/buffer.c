#include "buffer.h"

#include "run/run.h"
#include "run/wait.h"

typedef struct {
    staging_planner *plan;
    void *job;
} staged_job;

static int64_t plan_in_workspace(const call_environment *env, void *opaque, int64_t limit) {
    const staged_job *staged = opaque;
    return limit < LEAST_STAGING_BYTES ? 0 : staged->plan(env, staged->job, limit, false);
}

gemm_status staging_buffer_open(const call_environment *env, staging_planner *plan, void *job,
                                staging_buffer *buffer) {
    TRY(wait_for_stream(env->stream, "a call on host memory"));
    call_environment waiting = *env;
    waiting.is_synchronous = true;
    TRY(workspace_acquire(&waiting, plan_in_workspace, &(staged_job){plan, job}, &buffer->workspace));
    void *memory = buffer->workspace.memory;
    if (memory == NULL) {
        const int64_t bytes = plan(env, job, PINNED_STAGING_BYTES, true);
        TRY(bytes > 0 ? backend_allocate_pinned(&memory, (size_t)bytes)
                      : check_has_method(GEMM_METHOD_NONE, env->settings.math));
    }
    buffer->memory = memory;
    return GEMM_SUCCESS;
}

gemm_status staging_buffer_close(const call_environment *env, staging_buffer buffer, gemm_status status) {
    if (buffer.workspace.memory == NULL) {
        status = first_failure(status, backend_synchronize(env->stream));
        return first_failure(status, backend_free_pinned(buffer.memory));
    }
    status = first_failure(status, workspace_release(env, buffer.workspace));
    return first_failure(status, backend_synchronize(env->stream));
}
