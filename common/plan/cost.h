/* The predicted time of the tile table's kernels. */
#ifndef CROSSGEMM_COST_H
#define CROSSGEMM_COST_H

#include "plan.h"

/* One launch of `tiling` over `slices` slices of `slice_k`. */
double kernel_seconds(const gemm_problem *p, const gemm_device *device, const gemm_tiling *tiling,
                      k_sharing sharing, int64_t slices, int64_t slice_k);
/* What no way of sharing out the work can beat. */
double least_seconds(const gemm_problem *p, const gemm_device *device, const gemm_tiling *tiling);
/* Adding up the slices. */
double reduce_seconds(const gemm_problem *p, const gemm_device *device, int64_t slices);

static inline bool starts_aligned(const gemm_matrix *x, gemm_type type) {
    const uintptr_t first = x->is_table ? 0 : (uintptr_t)x->data;
    return (first | (uintptr_t)(x->ld | x->stride) * (uintptr_t)element_size(type)) % 16 == 0;
}

static inline bool suits_wide_copies(const gemm_problem *p) {
    const int64_t lengths = (p->a.transposed ? p->k : p->m) | (p->b.transposed ? p->n : p->k);
    return starts_aligned(&p->a, p->type) && starts_aligned(&p->b, p->type) &&
           lengths % (16 / element_size(p->type)) == 0;
}

static inline int64_t ring_bytes(const gemm_tiling *tiling) {
    return element_size(tiling->type) * (tiling->m + tiling->n) * tiling->k * tiling->stages;
}

/* That a compute unit holds at once, by registers and by shared memory. */
static inline int64_t resident_blocks(const gemm_tiling *tiling, const gemm_device *device) {
    return ring_bytes(tiling) * tiling->resident <= device->shared_bytes
               ? tiling->resident
               : device->shared_bytes / ring_bytes(tiling);
}

/* Tiles that a block works on at once. */
static inline int tiles_in_block(const gemm_tiling *tiling, const gemm_device *device, k_sharing sharing) {
    const int warps = tiling->warps_m * tiling->warps_n;
    return tiling->kind == TILING_LANE   ? warps * device->lanes >> sharing.log2_workers
           : tiling->kind == TILING_WARP ? warps >> sharing.log2_workers
                                         : 1;
}

#endif
