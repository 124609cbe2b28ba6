/* Running a call, whose arrays are usually in host memory, on this process's GPU. */
#include "offer.h"

#include <fenv.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

/* This many products at once keep the bus busy. A context for every thread could exhaust the device. */
enum { PRODUCTS_AT_ONCE = 4 };

static sem_t free_turns;
/* Every call is finished when it returns, so all routines can share their contexts. */
static context_group contexts;
static int device;

static void give_up(void) {
    dropin()->give_up("products stay on the CPU from now on", dropin()->library()->last_error());
}

/* With the cpu backend, a forked child goes on multiplying, and lacks the threads that were having turns. */
static void reset_turns(void) {
    sem_init(&free_turns, 0, PRODUCTS_AT_ONCE);
}

/* The MPI ranks of a node take its GPUs in turn. Any other process uses the current one. */
static void choose_device(void) {
    reset_turns();
    pthread_atfork(NULL, NULL, reset_turns);
    const gemm_library *library = dropin()->library();
    const int64_t local_rank = dropin()->settings()->local_rank;
    int count = 1;
    const gemm_status status =
        local_rank == NOT_SET ? library->get_device(NULL, &device) : library->device_count(&count);
    device = local_rank == NOT_SET ? device : (int)(local_rank % count);
    pooled_context *first;
    if (status == GEMM_SUCCESS && dropin()->acquire_context(&contexts, device, &first) == GEMM_SUCCESS) {
        release_context(first);
    } else {
        give_up();
    }
}

static gemm_status multiply_and_wait(pooled_context *context, const blas_call *call, bool *changed_c) {
    const gemm_library *library = dropin()->library();
    routine_tally *tally = &call->routine->tallies[call->interface];
    const caller_permissions permissions = {.three_products = call->routine->is_3m};
    gemm_status status = library->set_math(context->ctx, math_for(VENDOR_CPU_BLAS, permissions));
    if (status != GEMM_SUCCESS) {
        return status;
    }
    gemm_product x = call->product;
    x.flags |= GEMM_GUEST;
    status = library->multiply(context->ctx, &x);
    gemm_report report = {.size = sizeof report};
    library->last_report(context->ctx, &report);
    /* Managed arrays are used in place, and then the library has not waited for its kernels. */
    if (status == GEMM_SUCCESS && !report.staged) {
        status = library->synchronize(context->ctx);
    }
    *changed_c = dropin()->finish_call(context, tally).changed_c;
    return status;
}

static route_verdict try_device(const blas_call *call) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (dropin()->library_with_device() != NULL) {
        pthread_once(&once, choose_device);
    }
    if (dropin()->has_given_up()) {
        return NO_DEVICE;
    }
    /* Only a signal makes this fail. */
    while (sem_wait(&free_turns) != 0) {
    }
    pooled_context *context;
    bool changed_c = false;
    gemm_status status = dropin()->acquire_context(&contexts, device, &context);
    if (status == GEMM_SUCCESS) {
        status = multiply_and_wait(context, call, &changed_c);
        release_context(context);
    }
    sem_post(&free_turns);
    if (status != GEMM_SUCCESS && changed_c && reads_its_output(&call->product, false)) {
        /* BLAS has no status, and returning would pass wrong numbers for right ones. */
        dropin()->warn("crossgemm: %s cannot be completed, so the program ends: %s\n", name_of(call),
                       dropin()->library()->last_error());
        exit(EXIT_FAILURE);
    }
    if (status == GEMM_DEVICE_ERROR || status == GEMM_NO_DEVICE) {
        give_up();
    }
    return verdict_of(status);
}

/* On x86, fegetround misses a mode that was set for the vector unit alone. */
static bool rounds_to_nearest(void) {
    const volatile double tiny = 0x1p-60;
    return 1 + tiny == 1 && 1 - tiny == 1;
}

route_verdict offload(const blas_call *call) {
    if (dropin()->has_given_up()) {
        return NO_DEVICE;
    }
    /* Fortran programs often trap floating-point exceptions, and the planner computes with infinities. */
    fenv_t callers;
    feholdexcept(&callers);
    /* Interval arithmetic relies on the BLAS to follow the rounding mode, which a GPU does not. */
    const route_verdict verdict = rounds_to_nearest() ? try_device(call) : DIRECTED_ROUNDING;
    fesetenv(&callers);
    return verdict;
}
