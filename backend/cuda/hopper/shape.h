/* The sizes that the wgmma kernels and their planning share. */
#ifndef CROSSGEMM_HOPPER_SHAPE_H
#define CROSSGEMM_HOPPER_SHAPE_H

#include "core/problem.h"
#include "core/triangle.h"
#include "core/types.h"

enum {
    /* A thread block cluster computes CLUSTER_ROWS rows by a multiple of NARROW_TILE, up to WIDE_TILE. */
    CLUSTER_BLOCKS = 2,
    CLUSTER_ROWS = 256,
    BLOCK_ROWS = CLUSTER_ROWS / CLUSTER_BLOCKS,
    /* One TMA copy, or box, has this many rows of an operand. */
    BOX_ROWS = 64,
    NARROW_TILE = 64,
    WIDE_TILE = 256,
    /* A stage holds this much of each row along k, which is the span of the widest swizzle. */
    ROW_BYTES = 128
};

/* The floating-point kernel computes the transpose of C, and its width counts real numbers. With half the
 * height, a cluster's blocks lie side by side. */
static inline tile_grid warpgroup_grid(const gemm_problem *p, int height, int width) {
    return grid_of_tiles(transposed_fill(p->fill), p->n, p->m, height,
                         CLUSTER_ROWS / height * width / type_parts(p->type));
}

#endif
