/* Stands between the drop-in and the library, to play machines and failures that are not at hand. */
#define _GNU_SOURCE // NOLINT: for RTLD_NEXT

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
    return spy.has_no_gpu ? "the GPU is missing"

           : spy.failure != GEMM_SUCCESS ? "the GPU broke"
                                         : REAL(gemm_last_error)();
}

gemm_status gemm_last_report(gemm_context *ctx, gemm_report *report) {
    const gemm_status status = REAL(gemm_last_report)(ctx, report);
    report->changed_c = spy.failure != GEMM_SUCCESS ? spy.spoils_c : report->changed_c;
    return status;
}

gemm_status gemm_multiply(gemm_context *ctx, const gemm_product *product) {
    if (product->type != GEMM_TYPE_F64) {
        return REAL(gemm_multiply)(ctx, product);
    }
    if (++spy.calls == 1) {
        CHECK_OK(gemm_get_math(ctx, &spy.math));
        CHECK_OK(gemm_get_workspace_limit(ctx, &spy.workspace_limit));
    }
    if (spy.spoils_c) {
        *(double *)product->c = NAN;
    }
    return spy.idle || spy.failure != GEMM_SUCCESS ? spy.failure : REAL(gemm_multiply)(ctx, product);
}
