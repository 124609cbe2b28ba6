/* Everything that the planner knows about a device. */
#ifndef CROSSGEMM_DEVICE_INFO_H
#define CROSSGEMM_DEVICE_INFO_H

#include "core/tiling.h"

enum { MAX_DEVICES = 64 };

/* Real multiply-adds a second of the whole device, at the peak of the instruction that the tiled kernel uses.
 */
typedef struct {
    double f64, f32, tf32, f16, i8;
    double warpgroup_f16; /* sustained by Hopper's own kernels; 0 where they cannot run */
    double bytes;         /* read plus written */
} device_rates;

typedef struct {
    char description[384];
    bool is_host;         /* computes on the CPU, in host memory */
    int arch;             /* of the compiled code that runs on it, which may be older than the chip */
    int compute_units;    /* multiprocessors or compute units */
    int lanes;            /* of a warp or wavefront */
    int64_t shared_bytes; /* that a block may have */
    int64_t cache_bytes;  /* L2 */
    const gemm_tiling *tilings;
    int tiling_count;
    device_rates rates;
    bool integer_by_default;
    bool launches_early; /* can set a kernel up while the one before it ends */
} gemm_device;

#endif
