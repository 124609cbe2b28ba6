/* The shape of the portable int8 kernel on each kind of chip, shared by the planner and the kernel. */
#ifndef CROSSGEMM_PLANE_TILING_H
#define CROSSGEMM_PLANE_TILING_H

#include "integer_layout.h"

/* A block of `warps` warps multiplies `panels_m` panels of A by `panels_n` of B, through a multistage
 * pipeline of `stage_k` a stage. */
typedef struct {
    int panels_m, panels_n, warps, stage_k, stages;
} plane_tiling;

#ifdef __cplusplus
constexpr
#endif
    GEMM_INLINE plane_tiling
    tiling_of_planes(int lanes, bool copies_asynchronously) {
    /* Eight wavefronts of 64 lanes have the registers for the sums of 256 x 256. The chip that copies
     * asynchronously has the 128 KiB of shared memory for four stages. */
    const plane_tiling square = {2, 2, 8, INTEGER_TILE / 2, copies_asynchronously ? 4 : 2};
    /* With one panel of A, L2 cannot feed the matrix units. Every chip with asynchronous copies has the 96
     * KiB that two need; the others may have only 64. */
    const plane_tiling tall = {2, 1, 8, INTEGER_TILE / 2, 4};
    const plane_tiling small = {1, 1, 8, INTEGER_TILE, 2};
    if (lanes == 64) {
        return square;
    }
    return copies_asynchronously ? tall : small;
}

#endif
