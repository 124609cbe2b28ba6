/* Stands between the drop-in and the library, to play machines and failures that are not at hand. */
#define _GNU_SOURCE // NOLINT: for RTLD_NEXT

#include "scenario.h"

#include <dlfcn.h>
#include <math.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

library_spy spy;

#define REAL(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))

/* The drop-ins take the library's functions from its own handle. They get the whole program's instead, in
 * which the functions below come first. */
__attribute__((visibility("default"))) void *dlopen(const char *file, int mode) {
    const bool is_the_library =
        file != NULL && strstr(file, "/libcrossgemm.so") != NULL && (mode & RTLD_NOLOAD) == 0;
    return REAL(dlopen)(is_the_library ? NULL : file, mode);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec *now) {
    if (spy.clock == NULL || clock != CLOCK_MONOTONIC) {
        return (int)syscall(SYS_clock_gettime, clock, now);
    }
    const long long nanoseconds = llround(1e9 * spy.clock());
    *now = (struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000};
    return 0;
}

/* The drop-in keeps ordinary products away from the cpu backend. */
const char *gemm_backend(void) {
    return "spied upon";
}

gemm_status gemm_device_count(int *count) {
    ++spy.device_queries;
    const gemm_status status = spy.has_no_gpu ? GEMM_NO_DEVICE : REAL(gemm_device_count)(count);
    if (spy.pretended_devices > 0) {
        *count = spy.pretended_devices;
    }
    return status;
}

gemm_status gemm_device_description(int device, const char **description) {
    return REAL(gemm_device_description)(0, description);
}

gemm_status gemm_create(gemm_context **ctx, int device) {
    spy.chosen_device = device;
    return REAL(gemm_create)(ctx, 0);
}

gemm_status gemm_set_workspace_limit(gemm_context *ctx, size_t bytes) {
    const gemm_status status = REAL(gemm_set_workspace_limit)(ctx, bytes);
    spy.times_workspace_was_freed += bytes == 0;
    return status;
}

gemm_status gemm_get_device(gemm_context *ctx, int *device) {
    const gemm_status status = REAL(gemm_get_device)(ctx, device);
    *device = spy.current_device;
    return spy.refuses_device ? GEMM_NOT_SUPPORTED : status;
}

gemm_status gemm_set_stream(gemm_context *ctx, void *stream) {
    spy.stream = stream;
    return REAL(gemm_set_stream)(ctx, spy.has_pretended_streams ? NULL : stream);
}

gemm_status gemm_query(gemm_context *ctx, const gemm_product *product, gemm_prediction *prediction) {
    ++spy.queries;
    gemm_math math;
    CHECK_OK(gemm_get_math(ctx, &math));
    const gemm_status status = REAL(gemm_query)(ctx, product, prediction);
    const bool is_short = spy.gain_when_short > 0 && (product->flags & GEMM_GUEST) != 0;
    if (spy.predicted_gain > 0) {
        const bool is_native = math == GEMM_MATH_NATIVE;
        /* TF32 takes away some of our lead. */
        prediction->vendor_seconds = (math == GEMM_MATH_TF32 ? 0.6 : 1) * spy.predicted_gain;
        prediction->method = is_native ? GEMM_METHOD_TILED : GEMM_METHOD_INTEGER;
        prediction->workspace_bytes = is_native ? 0 : (size_t)1 << 30;
        prediction->seconds = is_native ? spy.predicted_gain / fmax(spy.native_gain, 1) : 1;
        prediction->seconds *= is_short ? spy.predicted_gain / spy.gain_when_short : 1;
        prediction->rejected_seconds =
            is_native ? prediction->seconds : fmax(prediction->seconds, spy.rejected_seconds);
        prediction->memory_is_short = is_short;
    }
    return status;
}

const char *gemm_last_error(void) {
    if (spy.refuses_device) {
        return "the chip has no kernels";
    }
    return spy.has_no_gpu                ? "the GPU is missing"
           : spy.failure != GEMM_SUCCESS ? "the GPU broke"
                                         : REAL(gemm_last_error)();
}

gemm_status gemm_last_report(gemm_context *ctx, gemm_report *report) {
    const gemm_status status = REAL(gemm_last_report)(ctx, report);
    report->changed_c = spy.failure != GEMM_SUCCESS ? spy.spoils_c : report->changed_c;
    return status;
}

gemm_status gemm_multiply(gemm_context *ctx, const gemm_product *product) {
    gemm_math math;
    size_t limit;
    CHECK_OK(gemm_get_math(ctx, &math));
    CHECK_OK(gemm_get_workspace_limit(ctx, &limit));
    spy.math = math;
    spy.workspace_limit = limit;
    spy.flags = product->flags;
    if (product->type != GEMM_TYPE_F64 && !spy.idle) {
        return REAL(gemm_multiply)(ctx, product);
    }
    ++spy.calls;
    if (spy.spoils_c) {
        CHECK_OK(gemm_copy(ctx, product->c, &(double){NAN}, sizeof(double)));
    }
    return spy.idle || spy.failure != GEMM_SUCCESS ? spy.failure : REAL(gemm_multiply)(ctx, product);
}
