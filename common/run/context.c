/* Creating and destroying contexts, including each thread's default ones. */
#include "context.h"

#include "core/error.h"
#include "core/sizes.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* A thread's default contexts are on the heap. Thread-local variables would come out of the stack of every
 * thread in the process, whether it multiplies or not. */
static pthread_key_t defaults_key;
static atomic_bool has_defaults_key;

gemm_status context_create(int device, gemm_context **ctx) {
    const gemm_device *found;
    TRY(find_device(device, &found));
    *ctx = calloc(1, sizeof **ctx);
    if (*ctx == NULL) {
        return FAIL(GEMM_OUT_OF_MEMORY, "no host memory for a context");
    }
    (*ctx)->device = found;
    (*ctx)->settings.workspace_limit = DEFAULT_WORKSPACE_LIMIT;
    return GEMM_SUCCESS;
}

void context_destroy(gemm_context *ctx) {
    discard_outcomes(&ctx->outcomes);
    free(ctx);
}

static void destroy_defaults(void *opaque) {
    gemm_context **defaults = opaque;
    for (int device = 0; defaults != NULL && device < MAX_DEVICES; ++device) {
        if (defaults[device] != NULL) {
            context_destroy(defaults[device]);
        }
    }
    free(defaults);
}

static void create_defaults_key(void) {
    has_defaults_key = pthread_key_create(&defaults_key, destroy_defaults) == 0;
}

/* A thread that ends after the library is unloaded must not run the key's destructor. The priority makes this
 * function run after the destructors of a statically linked program. */
__attribute__((destructor(101))) static void delete_defaults_key(void) {
    if (has_defaults_key) {
        has_defaults_key = false;
        destroy_defaults(pthread_getspecific(defaults_key));
        pthread_key_delete(defaults_key);
    }
}

static gemm_status find_default(int device, gemm_context **ctx) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (device >= MAX_DEVICES) {
        return FAIL(GEMM_NOT_SUPPORTED, "the current device is %d; only the first %d can be used", device,
                    MAX_DEVICES);
    }
    pthread_once(&once, create_defaults_key);
    if (!has_defaults_key) {
        return FAIL(GEMM_OUT_OF_MEMORY, "no thread-specific key for the default context");
    }
    gemm_context **defaults = pthread_getspecific(defaults_key);
    if (defaults == NULL) {
        defaults = calloc(MAX_DEVICES, sizeof(gemm_context *));
        if (defaults == NULL || pthread_setspecific(defaults_key, defaults) != 0) {
            free(defaults);
            return FAIL(GEMM_OUT_OF_MEMORY, "no host memory for the default context");
        }
    }
    if (defaults[device] == NULL) {
        TRY(context_create(device, &defaults[device]));
    }
    *ctx = defaults[device];
    return GEMM_SUCCESS;
}

static void forget_what_a_reset_destroyed(gemm_context *ctx) {
    if (ctx->lent.epoch != NULL && epoch_is_over(ctx->lent.epoch)) {
        mark_clear(&ctx->lent.last_use);
        ctx->lent = (lent_memory){0};
    }
    if (ctx->last_integer_call.epoch != NULL && epoch_is_over(ctx->last_integer_call.epoch)) {
        mark_clear(&ctx->last_integer_call);
        ctx->last.receipt.slot = NULL;
        ctx->outcomes.pending_count = 0;
    }
}

gemm_status context_resolve(gemm_context **ctx) {
    if (*ctx == NULL) {
        int current;
        TRY(current_device(&current));
        TRY(find_default(current, ctx));
    }
    forget_what_a_reset_destroyed(*ctx);
    return GEMM_SUCCESS;
}

gemm_context *context_if_created(gemm_context *ctx) {
    gemm_context **defaults = ctx == NULL && has_defaults_key ? pthread_getspecific(defaults_key) : NULL;
    int current;
    return defaults != NULL && current_device(&current) == GEMM_SUCCESS && current < MAX_DEVICES
               ? defaults[current]
               : ctx;
}

gemm_status context_enter(gemm_context **ctx, device_visit *visit) {
    thread_binding current;
    TRY(backend_current_binding(&current));
    if (*ctx == NULL) {
        TRY(find_default(current.device, ctx));
    }
    forget_what_a_reset_destroyed(*ctx);
    return begin_visit_from(current, (*ctx)->device->index, visit);
}

call_environment context_environment(gemm_context *ctx, call_record *record) {
    call_environment env = {ctx->device, ctx->stream, ctx->settings,
                            &ctx->lent,  &ctx->plans, .record = record};
    if (ctx->lent.memory != NULL) {
        env.settings.workspace_limit = min64(env.settings.workspace_limit, ctx->lent.bytes);
    }
    return env;
}
