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
    void *memory;
    int64_t half;
} copy_job;

static gemm_status copy_half(const void *argument) {
    const copy_job *job = argument;
    return backend_copy((char *)job->memory + job->half, job->half, job->memory, job->half, job->half, 1,
                        NULL);
}

gemm_status copy_rate(double seconds, double *rate) {
    static double measured;
    if (measured == 0) {
        copy_job job = {NULL, (int64_t)1 << 30};
        double mean = 0;
        TRY(gemm_malloc(NULL, &job.memory, 2 * (size_t)job.half));
        const gemm_status status = time_work(copy_half, &job, seconds, &mean);
        TRY(first_failure(status, gemm_free(NULL, job.memory)));
        measured = 2 * (double)job.half / mean;
    }
    *rate = measured;
    return GEMM_SUCCESS;
}
