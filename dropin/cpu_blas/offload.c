#include "offload.h"

#include "shared/services.h"

#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>

/* This many products at once keep the link busy. A context for each of many threads would exhaust the device.
 */
enum { SHARED_CONTEXTS = 4 };

typedef struct {
    pthread_mutex_t lock;
    gemm_context *ctx; /* It is never destroyed, since no runtime call is safe at exit. */
} shared_context;

static shared_context contexts[SHARED_CONTEXTS];
static const gemm_library *library;
static int device;

static void give_up_with_a_warning(void) {
    if (dropin()->give_up(library->last_error())) {
        dropin()->warn("crossgemm: products stay on the CPU from now on: %s\n", library->last_error());
    }
}

/* With the cpu backend a forked child goes on multiplying, but lacks the threads that were using contexts. */
static void abandon_busy_contexts(void) {
    for (int i = 0; i < SHARED_CONTEXTS; ++i) {
        contexts[i].ctx = pthread_mutex_trylock(&contexts[i].lock) == 0 ? contexts[i].ctx : NULL;
        pthread_mutex_init(&contexts[i].lock, NULL);
    }
}

static void choose_device(void) {
    library = dropin()->library();
    for (int i = 0; i < SHARED_CONTEXTS; ++i) {
        pthread_mutex_init(&contexts[i].lock, NULL);
    }
    pthread_atfork(NULL, NULL, abandon_busy_contexts);
    const int64_t local_rank = dropin()->settings()->local_rank;
    int count = 1;
    gemm_status status =
        local_rank == NOT_SET ? library->get_device(NULL, &device) : library->device_count(&count);
    device = local_rank == NOT_SET ? device : (int)(local_rank % count);
    if (status != GEMM_SUCCESS || dropin()->create_context(device, &contexts[0].ctx) != GEMM_SUCCESS) {
        give_up_with_a_warning();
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

static gemm_status multiply_and_wait(shared_context *shared, const blas_call *call, gemm_report *report) {
    const route_leave leave = {.three_products = is_3m(call->routine)};
    gemm_status status = shared->ctx == NULL ? dropin()->create_context(device, &shared->ctx) : GEMM_SUCCESS;
    status = status == GEMM_SUCCESS
                 ? library->set_math(shared->ctx, dropin()->math_for(RIVAL_CPU_BLAS, leave))
                 : status;
    if (status != GEMM_SUCCESS) {
        return status;
    }
    gemm_product x = call->product;
    x.flags |= GEMM_GUEST;
    status = library->multiply(shared->ctx, &x);
    library->last_report(shared->ctx, report);
    /* Kernels use managed arrays where they are, and then the call has not waited for them. */
    if (status == GEMM_SUCCESS && !report->staged) {
        status = library->synchronize(shared->ctx);
        library->last_report(shared->ctx, report);
    }
    return status;
}

static route_verdict try_device(const blas_call *call, routine_tally *tally) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (dropin()->library_with_device() == NULL ||
        (pthread_once(&once, choose_device), dropin()->has_given_up())) {
        return NO_DEVICE;
    }
    shared_context *shared = take_context();
    gemm_report report = {.size = sizeof report};
    const gemm_status status = multiply_and_wait(shared, call, &report);
    pthread_mutex_unlock(&shared->lock);
    if (report.workspace_bytes > 0) {
        dropin()->release_workspace_when_idle(device);
    }
    if (status == GEMM_SUCCESS) {
        dropin()->count_tiles(tally, (tile_counts){report.tiles, report.native_tiles,
                                                   report.few_term_tiles + report.shortened_tiles});
    } else if (report.changed_c && reads_its_output(&call->product, false)) {
        /* BLAS has no status, and returning would pass wrong numbers for right ones. */
        dropin()->warn("crossgemm: %s cannot be completed, so the program ends: %s\n",
                       symbol_name(call->interface, call->routine), library->last_error());
        exit(EXIT_FAILURE);
    } else if (status == GEMM_DEVICE_ERROR || status == GEMM_NO_DEVICE) {
        give_up_with_a_warning();
    }
    return dropin()->verdict_of(status);
}

/* On x86, fegetround misses a mode that was set for the vector unit alone. */
static bool rounds_to_nearest(void) {
    const volatile double tiny = 0x1p-60;
    return 1 + tiny == 1 && 1 - tiny == 1;
}

route_verdict offload(const blas_call *call, routine_tally *tally) {
    if (dropin()->has_given_up()) {
        return NO_DEVICE;
    }
    /* Fortran programs often trap floating-point exceptions, and the planner computes with infinities. */
    fenv_t callers;
    feholdexcept(&callers);
    /* Interval arithmetic relies on the BLAS to round its way, and a GPU does not. */
    const route_verdict verdict = rounds_to_nearest() ? try_device(call, tally) : DIRECTED_ROUNDING;
    fesetenv(&callers);
    return verdict;
}
