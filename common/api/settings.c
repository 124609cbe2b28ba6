/* Contexts and their settings. */
#include "core/pointer.h"
#include "run/context.h"
#include "run/wait.h"
#include "run/workspace.h"

#include <math.h>

gemm_status gemm_create(gemm_context **ctx, int device) {
    TRY(check_pointer("ctx", ctx, 1));
    *ctx = NULL;
    return context_create(device, ctx);
}

static gemm_status trim_pool(const gemm_context *ctx) {
    const int device = ctx->device->index;
    if (!device_is_in_use(device)) {
        return GEMM_SUCCESS;
    }
    device_visit visit;
    TRY(begin_visit(device, &visit));
    pool_trim(device);
    return end_visit(visit, GEMM_SUCCESS);
}

void gemm_destroy(gemm_context *ctx) {
    if (ctx == NULL) {
        return;
    }
    device_visit visit;
    if (device_is_in_use(ctx->device->index) && context_enter(&ctx, &visit) == GEMM_SUCCESS) {
        mark_clear(&ctx->lent.last_use);
        mark_clear(&ctx->last_integer_call);
        pool_trim(ctx->device->index);
        end_visit(visit, GEMM_SUCCESS);
    }
    context_destroy(ctx);
}

gemm_status gemm_synchronize(gemm_context *ctx) {
    device_visit visit;
    TRY(context_enter(&ctx, &visit));
    return end_visit(visit, wait_for_stream(ctx->stream, "gemm_synchronize"));
}

gemm_status gemm_get_device(gemm_context *ctx, int *device) {
    TRY(check_pointer("device", device, 1));
    TRY(context_resolve(&ctx));
    *device = ctx->device->index;
    return GEMM_SUCCESS;
}

gemm_status gemm_set_stream(gemm_context *ctx, void *stream) {
    TRY(context_resolve(&ctx));
    ctx->stream = stream;
    return GEMM_SUCCESS;
}

gemm_status gemm_get_stream(gemm_context *ctx, void **stream) {
    TRY(check_pointer("stream", stream, 1));
    TRY(context_resolve(&ctx));
    *stream = ctx->stream;
    return GEMM_SUCCESS;
}

gemm_status gemm_set_math(gemm_context *ctx, gemm_math math) {
    if ((unsigned)math > GEMM_MATH_REPRODUCIBLE) {
        return INVALID("math = %d, must be a gemm_math (0 to 6)", (int)math);
    }
    TRY(context_resolve(&ctx));
    if (math == GEMM_MATH_REPRODUCIBLE && is_barred(ctx->device, GEMM_METHOD_INTEGER)) {
        return FAIL(GEMM_NOT_SUPPORTED,
                    "GEMM_MATH_REPRODUCIBLE needs the integer method, which the profile says never to use");
    }
    ctx->settings.math = math;
    return GEMM_SUCCESS;
}

gemm_status gemm_get_math(gemm_context *ctx, gemm_math *math) {
    TRY(check_pointer("math", math, 1));
    TRY(context_resolve(&ctx));
    *math = ctx->settings.math;
    return GEMM_SUCCESS;
}

gemm_status gemm_set_tolerance(gemm_context *ctx, double tolerance) {
    if (!isfinite(tolerance) || tolerance < 0) {
        return INVALID("tolerance = %g, must be finite and not negative", tolerance);
    }
    TRY(context_resolve(&ctx));
    ctx->settings.tolerance = tolerance;
    return GEMM_SUCCESS;
}

gemm_status gemm_get_tolerance(gemm_context *ctx, double *tolerance) {
    TRY(check_pointer("tolerance", tolerance, 1));
    TRY(context_resolve(&ctx));
    *tolerance = ctx->settings.tolerance;
    return GEMM_SUCCESS;
}

static int64_t clamped(size_t bytes) {
    return bytes > INT64_MAX ? INT64_MAX : (int64_t)bytes;
}

gemm_status gemm_set_workspace_limit(gemm_context *ctx, size_t bytes) {
    TRY(context_resolve(&ctx));
    ctx->settings.workspace_limit = clamped(bytes);
    ctx->has_own_limit = true;
    return trim_pool(ctx);
}

gemm_status gemm_get_workspace_limit(gemm_context *ctx, size_t *bytes) {
    TRY(check_pointer("bytes", bytes, 1));
    TRY(context_resolve(&ctx));
    *bytes = ctx->settings.workspace_limit == INT64_MAX ? SIZE_MAX : (size_t)ctx->settings.workspace_limit;
    return GEMM_SUCCESS;
}

static gemm_status lend(gemm_context *ctx, void *memory, size_t bytes) {
    if (memory == NULL) {
        mark_clear(&ctx->lent.last_use);
        ctx->lent.epoch = NULL;
    } else if (!device_addresses(ctx->device, memory)) {
        return INVALID("memory = %p is not memory of device %d", memory, ctx->device->index);
    } else {
        TRY(check_pointer("memory", memory, WORKSPACE_ALIGNMENT));
        TRY(ctx->device->is_host ? GEMM_SUCCESS : current_epoch(ctx->device->index, &ctx->lent.epoch));
    }
    ctx->lent.memory = memory;
    ctx->lent.bytes = clamped(bytes);
    return GEMM_SUCCESS;
}

gemm_status gemm_set_workspace(gemm_context *ctx, void *memory, size_t bytes) {
    device_visit visit;
    TRY(context_enter(&ctx, &visit));
    return end_visit(visit, lend(ctx, memory, bytes));
}
