/* Everything that the planner knows about a device. */
#ifndef CROSSGEMM_DEVICE_INFO_H
#define CROSSGEMM_DEVICE_INFO_H

#include "core/problem.h"
#include "core/tiling.h"
#include "cost_model.h"

enum { MAX_DEVICES = 64, MOST_TILINGS = 96 };

/* Peak rates of the whole device: real multiply-adds a second with the instructions that the portable kernels
 * use, and memory bandwidth in bytes a second, read plus written. */
typedef struct {
    double f64, f32, tf32, f16, i8;
    double bytes;
    /* Only TILING_FMA rows use this rate. A profile corrects it through those rows' percentages. */
    double fma;
} device_rates;

/* An int8 kernel for the integer path. It computes `at_once` square tiles at a time, and sustains `rate`. */
typedef struct {
    int tile, at_once;
    double rate;
    bool is_unsigned; /* The kernel takes residues from 0 to p - 1, and not centred on 0. */
} int8_kernel;

/* The kernels of one type that failed their smoke test, and are never planned. */
typedef struct {
    /* A row of the tile table that fails to multiply may still be able to scale C, which is a k of 0. */
    bool multiplying[MOST_TILINGS], scaling[MOST_TILINGS];
    bool integer, group, factors;
} failed_kernels;

typedef struct gemm_device gemm_device;
typedef struct gemm_plan gemm_plan;
typedef struct plan_settings plan_settings;

/* Kernels that only one chip has. Their planning stays with them, in the backend. */
typedef struct {
    /* The plan's predicted time is infinite if these kernels cannot run the problem. */
    gemm_plan (*plan)(const gemm_problem *problem, const gemm_device *device, const plan_settings *settings);
    int8_kernel (*int8)(const gemm_device *device);
} chip_kernels;

struct gemm_device {
    int index;
    char description[384];
    /* The architecture that the device's code was compiled for, which may be older than the chip. */
    int arch;
    int compute_units;
    /* Blocks are dealt in turn to this many dies, each with its own L2. It may be left at 0 for one. */
    int dies;
    /* A warp or wavefront has this many lanes. */
    int lanes;
    /* The most shared memory that one block may have, and the size of L2. */
    int64_t shared_bytes, cache_bytes;
    const gemm_tiling *tilings;
    int tiling_count;
    /* One bit for each method that the profile forbids, because it gave a wrong result. */
    unsigned barred_methods;
    /* These are NULL unless the chip is untried. `failed` has an entry for each type of product. */
    struct smoke_tests *smoke_tests;
    const failed_kernels *failed;
    const chip_kernels *own_kernels; /* Most chips have none. */
    device_rates rates;
    const cost_model *costs;
    /* The cpu backend's device computes in host memory. */
    bool is_host;
    /* The kernels have never been run on a chip of this kind, so each gets a smoke test before it is used. */
    bool is_untried;
    /* The integer path has been timed on this vendor's hardware, so a narrow predicted gain can be trusted.
     */
    bool is_timed;
    /* Managed memory stays on the host, where kernels would read it across the bus. */
    bool stages_managed_memory;
    /* The device has programmatic dependent launch. */
    bool has_dependent_launch;
    /* The int8 kernel copies to shared memory without passing through registers, as with cp.async. */
    bool has_async_copy;
    /* Kernels can use any host memory, which the hardware keeps coherent, as on Grace Hopper. */
    bool shares_host_memory;
};

/* Gives the peak of real multiply-adds a second in the type's own precision, which is f32 for 16-bit data. */
static inline double floating_point_rate(const gemm_device *device, gemm_type type) {
    return scalar_size(type) == 8 ? device->rates.f64 : device->rates.f32;
}

static inline bool is_barred(const gemm_device *device, gemm_method method) {
    return (device->barred_methods >> method & 1) != 0;
}

static inline const failed_kernels *failures_of(const gemm_device *device, gemm_type type) {
    static const failed_kernels none = {{false}, {false}, false, false, false};
    return device->failed != NULL ? &device->failed[type] : &none;
}

#endif
