/* Stands between the drop-in and the library, to play machines and failures that are not at hand. */
#define _GNU_SOURCE // NOLINT: for RTLD_NEXT
#include "core/error.h"
#include "scenario.h"

#include <dlfcn.h>
#include <math.h>

library_spy spy;

#define REAL(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))

/* The drop-in keeps ordinary products away from the cpu backend. */
const char *gemm_backend(void) {
    return "spied upon";
}

gemm_status gemm_device_count(int *count) {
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

const char *gemm_last_error(void) {
    return spy.has_no_gpu                ? "the GPU is missing"
           : spy.spoils_c                ? "the GPU broke; " PARTLY_UPDATED
           : spy.failure != GEMM_SUCCESS ? "the GPU broke"
                                         : REAL(gemm_last_error)();
}

gemm_status gemm_real_f64(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b, int64_t m,
                          int64_t n, int64_t k, const double *alpha, const double *a, int64_t lda,
                          const double *b, int64_t ldb, const double *beta, double *c, int64_t ldc) {
    if (++spy.calls == 1) {
        CHECK_OK(gemm_get_math(ctx, &spy.math));
        CHECK_OK(gemm_get_workspace_limit(ctx, &spy.workspace_limit));
    }
    if (spy.spoils_c) {
        c[0] = NAN;
    }
    return spy.idle || spy.failure != GEMM_SUCCESS
               ? spy.failure
               : REAL(gemm_real_f64)(ctx, order, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}
