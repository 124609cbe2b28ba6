#include "route.h"

#include "services.h"

enum {
    /* A product of this size cubed repays copying its arrays to the device and back. */
    CPU_MIN_SIZE = 512,
    /* The device overtakes the built-in loop much sooner than it does a tuned BLAS. */
    SLOW_LOOP_MIN_SIZE = 32
};

/* No dimension may be thin, since the least one sets how much arithmetic is done for each byte. */
static bool reaches_size(const gemm_product *x, int64_t size) {
    const int64_t least = size / (type_parts(x->type) == 2 ? 8 : 4);
    return x->m >= least && x->n >= least && x->k >= least &&
           multiply_adds_of(x) >= (double)size * (double)size * (double)size;
}

route_verdict route_by_size(vendor_kind vendor, const gemm_product *x) {
    const drop_in_settings *settings = dropin()->settings();
    if (settings->math == GEMM_MATH_REPRODUCIBLE) {
        return is_from_lapack(x->routine) ? NOT_SERVED : has_entries(x) ? TAKEN : TOO_SMALL;
    }
    /* The prediction judges a GPU's calls of every size. */
    if (settings->min_size == NOT_SET && !runs_on_cpu(vendor)) {
        return TAKEN;
    }
    int64_t size = settings->min_size == NOT_SET ? CPU_MIN_SIZE : settings->min_size;
    /* A factorisation also spends some microseconds on each column, however short that is. */
    size *= settings->min_size == NOT_SET && is_factorisation(x->routine) ? 2 : 1;
    if (vendor == VENDOR_SLOW_LOOP && size > SLOW_LOOP_MIN_SIZE) {
        size = SLOW_LOOP_MIN_SIZE;
    }
    return reaches_size(x, size) ? TAKEN : TOO_SMALL;
}

gemm_math math_for(vendor_kind vendor, caller_permissions permissions) {
    const gemm_math asked = dropin()->settings()->math;
    /* TF32 needs the caller's permission. The caller of a CPU BLAS cannot give that, so the setting does. */
    if (asked != GEMM_MATH_DEFAULT && (asked != GEMM_MATH_TF32 || runs_on_cpu(vendor))) {
        return asked;
    }
    if (permissions.tf32) {
        return GEMM_MATH_TF32;
    }
    return permissions.three_products ? GEMM_MATH_FAST : GEMM_MATH_DEFAULT;
}

route_verdict verdict_of(gemm_status status) {
    switch (status) {
    case GEMM_SUCCESS:
        return TAKEN;
    case GEMM_INVALID_ARGUMENT:
        return BAD_ARGUMENTS;
    case GEMM_NO_DEVICE:
        return NO_DEVICE;
    case GEMM_OUT_OF_MEMORY:
        return MEMORY_SHORT;
    case GEMM_NOT_SUPPORTED:
        return NOT_SERVED;
    default:
        return FAILED;
    }
}
