/* A drop-in *takes* a call when it has crossgemm compute it. Otherwise it *passes it on*, untouched, to the
 * library that would have had it: the vendor's. The choice depends only on the call, the settings and the
 * GPU's model, so a program's runs give the same bits unless memory is short. */
#ifndef CROSSGEMM_DROPIN_ROUTE_H
#define CROSSGEMM_DROPIN_ROUTE_H

#include "call.h"

/* Every verdict but TAKEN is a reason to pass a call on, which record.c puts into words. One step of the
 * decision gives TAKEN if it has no objection. */
typedef enum {
    TAKEN,
    TOO_SMALL,
    NO_CLEAR_GAIN,
    NO_TIMINGS,
    PEDANTIC,
    EMULATED,
    NOT_SERVED,
    BAD_ARGUMENTS,
    SHARE_OF_DEVICE,
    SIZE_QUERY,
    DIRECTED_ROUNDING,
    HOST_MEMORY,
    MEMORY_SHORT,
    CAPTURED,
    NO_DEVICE,
    FAILED,
    VERDICTS
} route_verdict;

/* In a process without a CPU BLAS, the CPU drop-in's own slow loop stands in for the vendor. */
typedef enum { VENDOR_SLOW_LOOP, VENDOR_CPU_BLAS, VENDOR_CUBLAS, VENDOR_ROCBLAS, VENDORS } vendor_kind;

static inline bool runs_on_cpu(vendor_kind vendor) {
    return vendor == VENDOR_SLOW_LOOP || vendor == VENDOR_CPU_BLAS;
}

/* The less accurate arithmetic that the caller allows: the 3M method for complex data, and TF32 for f32. */
typedef struct {
    bool three_products, tf32;
} caller_permissions;

/* What the prediction found for a call. Planning takes microseconds, and programs repeat their shapes, so
 * each context remembers many. */
typedef struct {
    uint64_t key; /* A hash of the call, which is never 0. */
    route_verdict verdict;
    gemm_math math;
    double vendor_seconds;
    bool needs_much_workspace;
} predicted_route;

enum { CACHED_ROUTES = 1024 };
/* So little workspace is not worth asking the runtime how much memory is free, which can take as long as the
 * call. */
enum { LITTLE_WORKSPACE = 32 << 20 };

/* The first step of the decision. It needs only the shape, takes nanoseconds, and does not start the GPU. */
route_verdict route_by_size(vendor_kind vendor, const gemm_product *x);
gemm_math math_for(vendor_kind vendor, caller_permissions permissions);
route_verdict verdict_of(gemm_status status);

#endif
