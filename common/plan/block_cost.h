/* What the cost model knows of a launch, and what it predicts for one of its blocks. */
#ifndef CROSSGEMM_BLOCK_COST_H
#define CROSSGEMM_BLOCK_COST_H

#include "plan.h"

enum { LINE = 128, SECTOR = 32 };

/* The quantities of a launch that several parts of the model use. */
typedef struct {
    const gemm_problem *p;
    const gemm_tiling *tiling;
    const cost_model *costs;
    double element_bytes, result_bytes;
    /* With split-k each slice counts as a matrix, and `k` and `steps` are those of one slice. */
    double tiles_m, tiles_n, matrices;
    double k, steps;
    /* The matrix units take this long to advance one tile by one element of k. */
    double tile_seconds;
    /* `reads_c` is 1 if C is read, and `misses` is the share of the traffic that misses L2. */
    double reads_c, misses;
} launch_shape;

/* The seconds that one block needs of each resource. Blocks that are resident together share the resources,
 * and hide each other's latencies, which are `waits`. */
typedef struct {
    double products, l1, l2, memory, waits;
    double starvation;
} block_cost;

static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a > b ? a : b;
}

/* Whether columns of `length`, read `run` at a time, are cut inside a sector, which is then read twice. */
static inline bool splits_sectors(const launch_shape *x, int64_t length, int run) {
    return length > run && length * (int64_t)x->element_bytes % SECTOR != 0;
}

block_cost direct_block(const launch_shape *x, k_sharing sharing, int block_tiles, int warp_lanes);
/* Gives how many times as long main memory takes for the direct kernel, whose runs may be short.
 * `resident_misses` is the share of the resident tiles' data that does not stay in L2. */
double direct_memory_factor(const launch_shape *x, k_sharing sharing, int block_tiles,
                            double resident_misses);
/* Gives the share of C that the direct kernel's stores make L2 read. */
double read_by_direct_stores(const launch_shape *x);

#endif
