#include "timing.h"

#include "core/error.h"
#include "core/sizes.h"
#include "run/backend.h"

#include <math.h>
#include <time.h>

double wall_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static gemm_status repeat(timed_work *work, const void *argument, int64_t count, double *mean) {
    const double start = wall_seconds();
    for (int64_t i = 0; i < count; ++i) {
        TRY(work(argument));
    }
    TRY(backend_synchronize(NULL));
    *mean = (wall_seconds() - start) / (double)count;
    return GEMM_SUCCESS;
}

static int64_t calls_within(double seconds, double mean) {
    return max64(1, llround(seconds / mean));
}

gemm_status time_work(timed_work *work, const void *argument, double seconds, double *mean) {
    const double start = wall_seconds();
    TRY(repeat(work, argument, 1, mean));
    while (wall_seconds() - start < 0.4 * seconds) {
        TRY(repeat(work, argument, calls_within(0.04 * seconds, *mean), mean));
    }
    return repeat(work, argument, calls_within(0.6 * seconds, *mean), mean);
}

typedef struct {
    const operands *x;
    timed_work *work; /* NULL to time the copy alone. */
    const void *argument;
} restored_call;

static gemm_status restore_and_call(const void *opaque) {
    const restored_call *call = opaque;
    TRY(restore_input(call->x));
    return call->work != NULL ? call->work(call->argument) : GEMM_SUCCESS;
}

gemm_status time_call(timed_work *work, const void *argument, const operands *x, double seconds,
                      double *mean) {
    if (x->overwritten_input == NULL) {
        return time_work(work, argument, seconds, mean);
    }
    double restoring;
    TRY(time_work(restore_and_call, &(restored_call){.x = x}, seconds / 20, &restoring));
    TRY(time_work(restore_and_call, &(restored_call){x, work, argument}, seconds, mean));
    /* On a busy device, the copy alone can seem to take longer than the whole. */
    *mean -= restoring < *mean ? restoring : 0;
    return GEMM_SUCCESS;
}
