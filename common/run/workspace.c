#include "workspace.h"

#include "core/error.h"

/* If less than this much can be allocated, the call is planned again without any workspace. */
enum { LEAST_RETRIED_BYTES = 1 << 20 };

static gemm_status use_lent_memory(const call_environment *env, void **memory) {
    *memory = env->lent->memory;
    bool capturing;
    TRY(backend_is_capturing(env->stream, &capturing));
    return capturing ? GEMM_SUCCESS : mark_await_on(&env->lent->last_use, env->stream);
}

gemm_status workspace_acquire(const call_environment *env, workspace_planner *plan, void *job,
                              pool_block *block) {
    pool_request request = {.device = env->device->index,
                            .stream = env->stream,
                            .limit = env->settings.workspace_limit,
                            .avoids_allocation_nodes = (env->flags & GEMM_NO_ALLOCATION_NODES) != 0,
                            .is_synchronous = env->is_synchronous,
                            .is_guest = (env->flags & GEMM_GUEST) != 0};
    int64_t limit = request.limit;
    while (true) {
        *block = (pool_block){.bytes = plan(env, job, limit)};
        env->record->workspace_bytes = block->bytes;
        if (block->bytes == 0) {
            return GEMM_SUCCESS;
        }
        if (env->lent->memory != NULL) {
            return use_lent_memory(env, &block->memory);
        }
        TRY(backend_is_capturing(env->stream, &request.is_captured));
        const gemm_status status = pool_take(request, block);
        if (status != GEMM_OUT_OF_MEMORY) {
            return status;
        }
        env->record->allocation_failed = true;
        limit = block->bytes < LEAST_RETRIED_BYTES ? 0 : block->bytes;
    }
}

gemm_status workspace_release(const call_environment *env, pool_block block) {
    if (block.memory == NULL) {
        return GEMM_SUCCESS;
    }
    if (env->lent->memory == NULL) {
        return pool_return(env->device->index, env->stream, block);
    }
    bool capturing;
    TRY(backend_is_capturing(env->stream, &capturing));
    return capturing ? GEMM_SUCCESS : mark_set(&env->lent->last_use, env->device->index, env->stream);
}
