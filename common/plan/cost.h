/* The predicted time of the tile table's kernels. */
#ifndef CROSSGEMM_COST_H
#define CROSSGEMM_COST_H

#include "plan.h"

#include <math.h>

/* Predicts one launch of `tiling`, over `slices` slices of `slice_k`. */
double kernel_seconds(const gemm_problem *p, const gemm_device *device, const gemm_tiling *tiling,
                      k_sharing sharing, int64_t slices, int64_t slice_k);
/* Predicts a compute unit's time for one tile of `tiling`, when other blocks hide its latencies. */
double shared_tile_seconds(const gemm_problem *p, const gemm_device *device, const gemm_tiling *tiling);
/* Gives a lower bound on the time with `tiling`, however k is split, so that the search can skip the row. */
double least_seconds(const gemm_problem *p, const gemm_device *device, const gemm_tiling *tiling);
/* Predicts the kernel that adds up the slices. */
double reduce_seconds(const gemm_problem *p, const gemm_device *device, int64_t slices);
/* Gives the cost of a split-k call whose kernels take `kernels` seconds, counting the host's time too. */
double split_call_seconds(const gemm_device *device, double kernels);

/* Gives the share of its arrays that a product of this many bytes does not find in L2. */
double cache_misses(const gemm_device *device, double bytes);

/* Splitting only the last wave must be predicted to be this much faster: it takes two more kernels. */
#define LAST_WAVE_MARGIN 1.05
/* Cuts C, between rows or columns of tiles, into whole waves of `at_once` tiles and a remainder that may use
 * split-k. Gives the start of the remainder, or zeros if such a cut cannot pay. */
problem_extent last_wave_start(const gemm_problem *p, int tile_m, int tile_n, int at_once);

/* Gives the workspace for split-k's partial sums, or infinity if they are too many to index in 32 bits. */
static inline double slice_bytes(const gemm_problem *p, int64_t slices) {
    const double entries = (double)(p->m * p->n) * (double)p->batch * (double)slices;
    return entries < 0x1p30 ? entries * (double)element_size(result_type(p->type)) : INFINITY;
}

/* A tiled kernel copies its operands in wide units if it can. Failing that, 16-bit entries may go in pairs.
 */
enum { WIDE_COPY_BYTES = 16, PAIR_BYTES = 4 };

static inline bool starts_aligned(const gemm_matrix *x, gemm_type type, int bytes) {
    const uintptr_t first = x->is_table ? 0 : (uintptr_t)x->data;
    return (first | (uintptr_t)(x->ld | x->stride) * (uintptr_t)element_size(type)) % (uintptr_t)bytes == 0;
}

static inline bool suits_copies(const gemm_problem *p, int bytes) {
    const int64_t lengths = (p->a.transposed ? p->k : p->m) | (p->b.transposed ? p->n : p->k);
    return starts_aligned(&p->a, p->type, bytes) && starts_aligned(&p->b, p->type, bytes) &&
           lengths % (bytes / element_size(p->type)) == 0;
}

static inline int64_t pipeline_bytes(const gemm_tiling *tiling) {
    return element_size(tiling->type) * (tiling->m + tiling->n) * tiling->k * tiling->stages;
}

/* Gives the occupancy in blocks for each compute unit, which registers and shared memory both limit. */
static inline int64_t resident_blocks(const gemm_tiling *tiling, const gemm_device *device) {
    return pipeline_bytes(tiling) * tiling->resident <= device->shared_bytes
               ? tiling->resident
               : device->shared_bytes / pipeline_bytes(tiling);
}

/* Counts the tiles that are computed. A lane's tile is spread over all of C, so a fill skips none. */
static inline int64_t count_tiles(const gemm_problem *p, const gemm_tiling *tiling) {
    const tile_grid grid =
        grid_of_tiles(tiling->kind == TILING_LANE ? GEMM_FULL : p->fill, p->m, p->n, tiling->m, tiling->n);
    return grid.rows * grid.cols * p->batch;
}

/* A block of the direct kernel has a tile for each of its workers, unless they share k. */
static inline int tiles_in_block(const gemm_tiling *tiling, const gemm_device *device, k_sharing sharing) {
    const int warps = tiling->warps_m * tiling->warps_n;
    return tiling->kind == TILING_LANE   ? warps * device->lanes >> sharing.log2_workers
           : tiling->kind == TILING_WARP ? warps >> sharing.log2_workers
                                         : 1;
}

/* Beside a triangular factor, a tile with this side needs half of k on average, and half of its own square.
 */
static inline gemm_problem with_mean_k(const gemm_problem *p, int side) {
    gemm_problem mean = *p;
    mean.k = p->terms != ALL_TERMS ? min64(p->k, ceil_div(p->k + side, 2)) : p->k;
    return mean;
}

/* Does what kernel_seconds does, for a tiled kernel and a triangular factor. Its k is never split. */
double triangular_seconds(const gemm_problem *p, const gemm_device *device, const gemm_tiling *tiling);

#endif
