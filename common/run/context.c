/* Contexts and their settings. */
#include "context.h"

#include "api/call.h"
#include "core/error.h"

#include <stdlib.h>

#define DEFAULT_WORKSPACE_LIMIT ((int64_t)8 << 30)

/* These own nothing that a thread's exit would have to release. */
static _Thread_local gemm_context defaults[MAX_DEVICES];

static gemm_status initialise(gemm_context *ctx, int index) {
    const gemm_device *device;
    TRY(find_device(index, &device));
    *ctx =
        (gemm_context){.index = index, .device = device, .settings.workspace_limit = DEFAULT_WORKSPACE_LIMIT};
    return GEMM_SUCCESS;
}

static gemm_status resolve(gemm_context **ctx, int *current) {
    TRY(backend_current_device(current));
    if (*ctx == NULL) {
        if (*current >= MAX_DEVICES) {
            return FAIL(GEMM_NOT_SUPPORTED, "the current device is %d; only the first %d can be used",
                        *current, MAX_DEVICES);
        }
        *ctx = &defaults[*current];
        if ((*ctx)->device == NULL) {
            return initialise(*ctx, *current);
        }
    }
    return GEMM_SUCCESS;
}

gemm_status context_resolve(gemm_context **ctx) {
    int current;
    return resolve(ctx, &current);
}

gemm_status context_enter(gemm_context **ctx, int *previous_device) {
    TRY(resolve(ctx, previous_device));
    return (*ctx)->index == *previous_device ? GEMM_SUCCESS : backend_set_device((*ctx)->index);
}

gemm_status context_leave(const gemm_context *ctx, int previous_device, gemm_status status) {
    return ctx->index == previous_device ? status
                                         : first_failure(status, backend_set_device(previous_device));
}

bool context_reaches(const gemm_context *ctx, const void *pointer) {
    const memory_kind kind = backend_locate(ctx->index, pointer);
    return ctx->device->is_host || kind == MEMORY_DEVICE || kind == MEMORY_MANAGED;
}

gemm_status context_refuse_capture(const gemm_context *ctx, const char *what) {
    bool capturing;
    TRY(backend_is_capturing(ctx->stream, &capturing));
    return capturing
               ? FAIL(GEMM_NOT_SUPPORTED, "%s has to wait for the stream, which is being captured", what)
               : GEMM_SUCCESS;
}

gemm_status gemm_create(gemm_context **ctx, int device) {
    TRY(check_pointer("ctx", ctx, 1));
    *ctx = NULL;
    if (device == -1) {
        TRY(backend_current_device(&device));
    }
    gemm_context fresh;
    TRY(initialise(&fresh, device));
    *ctx = malloc(sizeof fresh);
    if (*ctx == NULL) {
        return FAIL(GEMM_OUT_OF_MEMORY, "no host memory for a context");
    }
    **ctx = fresh;
    return GEMM_SUCCESS;
}

void gemm_destroy(gemm_context *ctx) {
    int previous;
    if (ctx != NULL && context_enter(&ctx, &previous) == GEMM_SUCCESS) {
        backend_destroy_event(ctx->lent.last_use);
        backend_pool_trim(ctx->index);
        context_leave(ctx, previous, GEMM_SUCCESS);
    }
    free(ctx);
}

gemm_status gemm_synchronize(gemm_context *ctx) {
    int previous;
    TRY(context_enter(&ctx, &previous));
    const gemm_status allowed = context_refuse_capture(ctx, "gemm_synchronize");
    return context_leave(ctx, previous, allowed == GEMM_SUCCESS ? backend_synchronize(ctx->stream) : allowed);
}

gemm_status gemm_get_device(gemm_context *ctx, int *device) {
    TRY(check_pointer("device", device, 1));
    TRY(context_resolve(&ctx));
    *device = ctx->index;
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
    if ((unsigned)math > GEMM_MATH_TF32) {
        return INVALID("math = %d, must be a gemm_math (0 to 4)", (int)math);
    }
    TRY(context_resolve(&ctx));
    ctx->settings.math = math;
    return GEMM_SUCCESS;
}

gemm_status gemm_get_math(gemm_context *ctx, gemm_math *math) {
    TRY(check_pointer("math", math, 1));
    TRY(context_resolve(&ctx));
    *math = ctx->settings.math;
    return GEMM_SUCCESS;
}
