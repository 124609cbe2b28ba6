#include "workspace.h"

#include "core/error.h"

static gemm_status borrow(const call_environment *env, void **memory) {
    *memory = env->lent->memory;
    bool capturing;
    TRY(backend_is_capturing(env->stream, &capturing));
    return capturing || env->lent->last_use == NULL ? GEMM_SUCCESS
                                                    : backend_wait_event(env->lent->last_use, env->stream);
}

gemm_status workspace_acquire(const call_environment *env, workspace_planner *plan, void *job,
                              void **memory) {
    int64_t limit = env->settings.workspace_limit;
    while (true) {
        const int64_t bytes = plan(env, job, limit);
        env->record->workspace_bytes = bytes;
        *memory = NULL;
        if (bytes == 0) {
            return GEMM_SUCCESS;
        }
        if (env->lent->memory != NULL) {
            return borrow(env, memory);
        }
        const gemm_status status =
            backend_pool_allocate(env->device->index, memory, (size_t)bytes, env->stream);
        if (status != GEMM_OUT_OF_MEMORY) {
            return status;
        }
        env->record->allocation_failed = true;
        limit = 0;
    }
}

gemm_status workspace_release(const call_environment *env, void *memory) {
    if (memory == NULL) {
        return GEMM_SUCCESS;
    }
    if (env->lent->memory == NULL) {
        return backend_pool_free(memory, env->stream);
    }
    bool capturing;
    TRY(backend_is_capturing(env->stream, &capturing));
    return capturing ? GEMM_SUCCESS : backend_record_event(&env->lent->last_use, env->stream);
}
