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
