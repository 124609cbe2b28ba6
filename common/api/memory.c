/* Device memory for programs that include no vendor header. */
#include "core/pointer.h"
#include "run/context.h"
#include "run/pool.h"
#include "run/wait.h"

gemm_status gemm_malloc(gemm_context *ctx, void **memory, size_t bytes) {
    TRY(check_pointer("memory", memory, 1));
    *memory = NULL;
    device_visit visit;
    TRY(context_enter(&ctx, &visit));
    return end_visit(visit,
                     bytes == 0 ? GEMM_SUCCESS : allocate_outside_pool(ctx->device->index, memory, bytes));
}

gemm_status gemm_free(gemm_context *ctx, void *memory) {
    device_visit visit;
    TRY(context_enter(&ctx, &visit));
    if (memory != NULL && !ctx->device->is_host &&
        is_host_memory(backend_locate(ctx->device->index, memory))) {
        return end_visit(visit, INVALID("memory = %p is not device memory", memory));
    }
    return end_visit(visit, memory == NULL ? GEMM_SUCCESS : backend_free(memory));
}

static gemm_status copy(const gemm_context *ctx, void *to, const void *from, int64_t bytes) {
    /* A copy from pageable memory may read it at once, ahead of the stream. */
    TRY(wait_for_stream(ctx->stream, "gemm_copy"));
    TRY(backend_copy(to, bytes, from, bytes, bytes, 1, ctx->stream));
    return backend_synchronize(ctx->stream);
}

gemm_status gemm_copy(gemm_context *ctx, void *to, const void *from, size_t bytes) {
    if (bytes > INT64_MAX) {
        return INVALID("bytes = %zu, which no array has", bytes);
    }
    if (bytes > 0) {
        TRY(check_pointer("to", to, 1));
        TRY(check_pointer("from", from, 1));
    }
    device_visit visit;
    TRY(context_enter(&ctx, &visit));
    return end_visit(visit, bytes == 0 ? GEMM_SUCCESS : copy(ctx, to, from, (int64_t)bytes));
}
