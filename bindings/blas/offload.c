#include "offload.h"

#include "core/error.h"
#include "core/types.h"
#include "settings.h"

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* Enough products at once to keep the link busy. One for each of many threads would exhaust the device. */
enum { SEATS = 4 };

static struct seat {
    pthread_mutex_t lock;
    gemm_context *ctx; /* never destroyed: no runtime call is safe at exit */
} seats[SEATS];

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

/* The runtime does not survive a fork, and a seat may be locked by a thread that the child lacks. */
static void give_up_in_child(void) {
    device_description = NULL;
    atomic_store(&why_unusable, "this process was forked from one that had used the GPU");
}

static gemm_status choose_device(int64_t local_rank) {
    int count;
    TRY(gemm_device_count(&count));
    if (local_rank == NOT_SET) {
        TRY(gemm_get_device(NULL, &device));
    } else {
        device = (int)(local_rank % count);
    }
    return gemm_device_description(device, &device_description);
}

static void start(void) {
    const blas_settings *settings = environment_settings();
    if (strcmp(gemm_backend(), "cpu") == 0 && settings->min_size > 0) {
        give_up("this build has no GPU backend", false);
        return;
    }
    pthread_atfork(NULL, NULL, give_up_in_child);
    for (int i = 0; i < SEATS; ++i) {
        pthread_mutex_init(&seats[i].lock, NULL);
    }
    const gemm_status status = choose_device(settings->local_rank);
    if (status != GEMM_SUCCESS) {
        give_up(gemm_last_error(), status != GEMM_NO_DEVICE);
    }
}

static struct seat *take_seat(void) {
    static atomic_uint turn;
    for (int i = 0; i < SEATS; ++i) {
        if (pthread_mutex_trylock(&seats[i].lock) == 0) {
            return &seats[i];
        }
    }
    struct seat *seat = &seats[atomic_fetch_add(&turn, 1) % SEATS];
    pthread_mutex_lock(&seat->lock);
    return seat;
}

static gemm_status prepare(struct seat *seat, blas_routine routine) {
    const blas_settings *settings = environment_settings();
    if (seat->ctx == NULL) {
        TRY(gemm_create(&seat->ctx, device));
        if (settings->workspace_mib != NOT_SET) {
            TRY(gemm_set_workspace_limit(seat->ctx, (size_t)settings->workspace_mib << 20));
        }
    }
    const bool permits_3m = routine == ZGEMM3M && settings->math == GEMM_MATH_DEFAULT;
    return gemm_set_math(seat->ctx, permits_3m ? GEMM_MATH_FAST : settings->math);
}

#define MULTIPLY(name)                                                                                       \
    name(ctx, x->order, x->op_a, x->op_b, x->m, x->n, x->k, x->alpha, x->a.data, x->a.ld, x->b.data,         \
         x->b.ld, x->beta, (void *)x->c.data, x->c.ld)

static gemm_status multiply(gemm_context *ctx, const product_call *x) {
    switch (x->type) {
    case GEMM_TYPE_COMPLEX_F64:
        return MULTIPLY(gemm_complex_f64);
    case GEMM_TYPE_COMPLEX_F32:
        return MULTIPLY(gemm_complex_f32);
    case GEMM_TYPE_F64:
        return MULTIPLY(gemm_real_f64);
    default:
        return MULTIPLY(gemm_real_f32);
    }
}

/* As they do in managed memory, where the library neither waits for them nor watches over C. */
static bool kernels_used_the_arrays(gemm_context *ctx) {
    const char *method = gemm_last_method(ctx);
    return strstr(method, "staged") == NULL && strcmp(method, "none") != 0;
}

static gemm_status run_in_seat(struct seat *seat, const blas_call *call, bool *c_is_intact) {
    *c_is_intact = true;
    TRY(prepare(seat, call->routine));
    const gemm_status status = multiply(seat->ctx, &call->product);
    if (status == GEMM_INVALID_ARGUMENT) {
        return status;
    }
    if (status != GEMM_SUCCESS && strstr(gemm_last_error(), PARTLY_UPDATED) != NULL) {
        *c_is_intact = false;
    } else if (kernels_used_the_arrays(seat->ctx)) {
        *c_is_intact = false;
        return status == GEMM_SUCCESS ? gemm_synchronize(seat->ctx) : status;
    }
    return status;
}

static bool reads_c(const product_call *x) {
    return load_scalar(x->type, x->beta, 0) != 0 ||
           (type_parts(x->type) == 2 && load_scalar(x->type, x->beta, 1) != 0);
}

static bool try_device(const blas_call *call) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    if (atomic_load(&why_unusable) != NULL) {
        return false;
    }
    struct seat *seat = take_seat();
    bool c_is_intact;
    const gemm_status status = run_in_seat(seat, call, &c_is_intact);
    pthread_mutex_unlock(&seat->lock);
    if (status != GEMM_SUCCESS && !c_is_intact && reads_c(&call->product)) {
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
