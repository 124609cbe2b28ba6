#include "offload.h"

#include "settings.h"

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* This many products at once keep the link busy. A context for each of many threads would exhaust the device.
 */
enum { SHARED_CONTEXTS = 4 };

typedef struct {
    pthread_mutex_t lock;
    gemm_context *ctx; /* It is never destroyed, since no runtime call is safe at exit. */
} shared_context;

static shared_context contexts[SHARED_CONTEXTS];

static int device = -1;
static const char *device_description;
static _Atomic(const char *) why_unusable;

static void give_up(const char *reason, bool warns) {
    static atomic_bool claimed;
    static char kept[512];
    if (!atomic_exchange(&claimed, true)) {
        snprintf(kept, sizeof kept, "%s", reason);
        atomic_store(&why_unusable, kept);
        if (warns) {
            fprintf(stderr, "crossgemm: products stay on the CPU from now on: %s\n", reason);
        }
    }
}

/* The runtime does not survive a fork, and a context may be locked by a thread that the child lacks. */
static void give_up_in_child(void) {
    device_description = NULL;
    atomic_store(&why_unusable, "this process was forked from one that had used the GPU");
}

static gemm_status choose_device(int64_t local_rank) {
    int count;
    gemm_status status = gemm_device_count(&count);
    if (status == GEMM_SUCCESS && local_rank == NOT_SET) {
        status = gemm_get_device(NULL, &device);
    } else if (status == GEMM_SUCCESS) {
        device = (int)(local_rank % count);
    }
    return status == GEMM_SUCCESS ? gemm_device_description(device, &device_description) : status;
}

static void start(void) {
    const blas_settings *settings = environment_settings();
    if (strcmp(gemm_backend(), "cpu") == 0 && settings->min_size > 0) {
        give_up("this build has no GPU backend", false);
        return;
    }
    pthread_atfork(NULL, NULL, give_up_in_child);
    for (int i = 0; i < SHARED_CONTEXTS; ++i) {
        pthread_mutex_init(&contexts[i].lock, NULL);
    }
    const gemm_status status = choose_device(settings->local_rank);
    if (status != GEMM_SUCCESS) {
        give_up(gemm_last_error(), status != GEMM_NO_DEVICE);
    }
}

static shared_context *take_context(void) {
    static atomic_uint turn;
    for (int i = 0; i < SHARED_CONTEXTS; ++i) {
        if (pthread_mutex_trylock(&contexts[i].lock) == 0) {
            return &contexts[i];
        }
    }
    shared_context *shared = &contexts[atomic_fetch_add(&turn, 1) % SHARED_CONTEXTS];
    pthread_mutex_lock(&shared->lock);
    return shared;
}

static gemm_status prepare(shared_context *shared, blas_routine routine) {
    const blas_settings *settings = environment_settings();
    gemm_status status = GEMM_SUCCESS;
    if (shared->ctx == NULL) {
        status = gemm_create(&shared->ctx, device);
        if (status == GEMM_SUCCESS && settings->workspace_mib != NOT_SET) {
            status = gemm_set_workspace_limit(shared->ctx, (size_t)settings->workspace_mib << 20);
        }
    }
    const bool permits_3m = routine == ZGEMM3M && settings->math == GEMM_MATH_DEFAULT;
    return status == GEMM_SUCCESS ? gemm_set_math(shared->ctx, permits_3m ? GEMM_MATH_FAST : settings->math)
                                  : status;
}

static gemm_status multiply_and_wait(gemm_context *ctx, const gemm_product *product, bool *changed_c) {
    const gemm_status status = gemm_multiply(ctx, product);
    gemm_report report = {.size = sizeof report};
    *changed_c = gemm_last_report(ctx, &report) != GEMM_SUCCESS || report.changed_c;
    /* Kernels use managed arrays where they are, and then the call has not waited for them. */
    return status == GEMM_SUCCESS && !report.staged ? gemm_synchronize(ctx) : status;
}

static bool try_device(const blas_call *call) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    if (atomic_load(&why_unusable) != NULL) {
        return false;
    }
    shared_context *shared = take_context();
    bool changed_c = false;
    gemm_status status = prepare(shared, call->routine);
    status = status == GEMM_SUCCESS ? multiply_and_wait(shared->ctx, &call->product, &changed_c) : status;
    pthread_mutex_unlock(&shared->lock);
    if (status != GEMM_SUCCESS && changed_c && !scalar_is(call->product.type, call->product.beta, 0)) {
        /* BLAS has no status, and returning would pass wrong numbers for right ones. */
        fprintf(stderr, "crossgemm: %s cannot be completed, so the program ends: %s\n",
                symbol_name(call->interface, call->routine), gemm_last_error());
        exit(EXIT_FAILURE);
    }
    if (status == GEMM_DEVICE_ERROR || status == GEMM_NO_DEVICE) {
        give_up(gemm_last_error(), true);
    }
    return status == GEMM_SUCCESS;
}

bool offload(const blas_call *call) {
    if (atomic_load(&why_unusable) != NULL) {
        return false;
    }
    /* Fortran programs often trap floating-point exceptions, and the planner computes with infinities. */
    fenv_t callers;
    feholdexcept(&callers);
    const bool done = try_device(call);
    fesetenv(&callers);
    return done;
}

void describe_offload(char *text, size_t size) {
    const char *reason = atomic_load(&why_unusable);
    if (device_description == NULL) {
        snprintf(text, size, "no device: %s", reason != NULL ? reason : "no product was large enough");
    } else {
        snprintf(text, size, "device %d: %s%s%s", device, device_description,
                 reason != NULL ? "; given up: " : "", reason != NULL ? reason : "");
    }
}
