#include "workspace.h"

#include "api/call.h"
#include "core/error.h"
#include "core/sizes.h"
#include "core/types.h"

static int64_t clamped(size_t bytes) {
    return bytes > INT64_MAX ? INT64_MAX : (int64_t)bytes;
}

plan_settings workspace_settings(const gemm_context *ctx) {
    plan_settings settings = ctx->settings;
    if (ctx->lent.memory != NULL) {
        settings.workspace_limit = min64(settings.workspace_limit, ctx->lent.bytes);
    }
    return settings;
}

gemm_status workspace_acquire(gemm_context *ctx, int64_t bytes, void **memory) {
    if (ctx->lent.memory == NULL) {
        return backend_pool_allocate(ctx->index, memory, (size_t)bytes, ctx->stream);
    }
    *memory = ctx->lent.memory;
    bool capturing;
    TRY(backend_is_capturing(ctx->stream, &capturing));
    return capturing || ctx->lent.last_use == NULL ? GEMM_SUCCESS
                                                   : backend_wait_event(ctx->lent.last_use, ctx->stream);
}

gemm_status workspace_release(gemm_context *ctx, void *memory) {
    if (ctx->lent.memory == NULL) {
        return backend_pool_free(memory, ctx->stream);
    }
    bool capturing;
    TRY(backend_is_capturing(ctx->stream, &capturing));
    return capturing ? GEMM_SUCCESS : backend_record_event(&ctx->lent.last_use, ctx->stream);
}

static gemm_status stage_in_pinned_memory(gemm_context *ctx, staged_work *work, const void *job) {
    int64_t capacity = PINNED_STAGING_BYTES;
    int64_t used = capacity;
    void *buffer;
    TRY(work(ctx, job, NULL, &used));
    TRY(backend_allocate_pinned(&buffer, (size_t)used));
    gemm_status status = work(ctx, job, buffer, &capacity);
    status = first_failure(status, backend_synchronize(ctx->stream));
    return first_failure(status, backend_free_pinned(buffer));
}

gemm_status workspace_stage(gemm_context *ctx, staged_work *work, const void *job) {
    TRY(context_refuse_capture(ctx, "a call on host memory"));
    TRY(backend_synchronize(ctx->stream));
    int64_t capacity = workspace_settings(ctx).workspace_limit;
    if (capacity < LEAST_STAGING_BYTES) {
        return stage_in_pinned_memory(ctx, work, job);
    }
    int64_t used = capacity;
    void *buffer;
    TRY(work(ctx, job, NULL, &used));
    gemm_status status = workspace_acquire(ctx, used, &buffer);
    if (status == GEMM_OUT_OF_MEMORY) {
        ctx->last.allocation_failed = true;
        return stage_in_pinned_memory(ctx, work, job);
    }
    TRY(status);
    status = work(ctx, job, buffer, &capacity);
    status = first_failure(status, workspace_release(ctx, buffer));
    return first_failure(status, backend_synchronize(ctx->stream));
}

gemm_status gemm_set_workspace_limit(gemm_context *ctx, size_t bytes) {
    int previous;
    TRY(context_enter(&ctx, &previous));
    ctx->settings.workspace_limit = clamped(bytes);
    backend_pool_trim(ctx->index);
    return context_leave(ctx, previous, GEMM_SUCCESS);
}

gemm_status gemm_get_workspace_limit(gemm_context *ctx, size_t *bytes) {
    TRY(check_pointer("bytes", bytes, 1));
    TRY(context_resolve(&ctx));
    *bytes = ctx->settings.workspace_limit == INT64_MAX ? SIZE_MAX : (size_t)ctx->settings.workspace_limit;
    return GEMM_SUCCESS;
}

static gemm_status lend(gemm_context *ctx, void *memory, size_t bytes) {
    if (memory == NULL) {
        backend_destroy_event(ctx->lent.last_use);
        ctx->lent.last_use = NULL;
    } else if (!context_reaches(ctx, memory)) {
        return INVALID("memory = %p is not memory of device %d", memory, ctx->index);
    } else {
        TRY(check_pointer("memory", memory, WORKSPACE_ALIGNMENT));
    }
    ctx->lent.memory = memory;
    ctx->lent.bytes = clamped(bytes);
    return GEMM_SUCCESS;
}

gemm_status gemm_set_workspace(gemm_context *ctx, void *memory, size_t bytes) {
    int previous;
    TRY(context_enter(&ctx, &previous));
    return context_leave(ctx, previous, lend(ctx, memory, bytes));
}

gemm_status gemm_workspace_size(gemm_context *ctx, gemm_type type, gemm_order order, gemm_op op_a,
                                gemm_op op_b, int64_t m, int64_t n, int64_t k, int64_t batch, size_t *bytes) {
    /* Packed arrays at an odd address, which no method can use as they are. */
    double one[2] = {0};
    const void *unaligned = (const char *)one + 1;
    const bool by_columns = order == GEMM_COL_MAJOR;
    const product_call call = {type,
                               order,
                               op_a,
                               op_b,
                               m,
                               n,
                               k,
                               one,
                               {unaligned, by_columns != op_transposes(op_a) ? m : k, 1},
                               {unaligned, by_columns != op_transposes(op_b) ? k : n, 1},
                               one,
                               {unaligned, by_columns ? m : n, 0},
                               batch,
                               true};
    TRY(check_pointer("bytes", bytes, 1));
    TRY(check_layout(&call));
    TRY(context_resolve(&ctx));
    store_scalar(result_type(type), one, 0, 1);
    *bytes = 0;
    if (call_reads_operands(&call)) {
        gemm_problem problem = normalise(&call);
        problem.a.is_table = problem.b.is_table = problem.c.is_table = false;
        /* The method may also depend on the operands' alignment and on beta. */
        for (int variant = 0; variant < 4; ++variant) {
            problem.a.data = problem.b.data = variant & 1 ? unaligned : NULL;
            problem.a.stride = problem.b.stride = variant & 1 ? 1 : 16;
            problem.beta[0] = variant & 2;
            *bytes = (size_t)max64((int64_t)*bytes,
                                   plan_product(&problem, ctx->device, &ctx->settings).workspace_bytes);
        }
    }
    return GEMM_SUCCESS;
}
