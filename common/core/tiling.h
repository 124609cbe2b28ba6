/* A row of a backend's tile table. The planner reads the table in C; the kernels take it as constants. */
#ifndef CROSSGEMM_TILING_H
#define CROSSGEMM_TILING_H

#include <crossgemm.h>

typedef enum {
    TILING_PLAIN, /* the tiled kernel, where a block computes a tile through shared memory */
    TILING_TF32,  /* the same, on inputs rounded to TF32 */
    TILING_3M,    /* the same, with three real products for a complex one */
    TILING_WARP,  /* the direct kernel, where a warp computes a tile straight from global memory */
    TILING_LANE   /* the same, by one lane */
} tiling_kind;

typedef struct {
    gemm_type type; /* the rows of f16 serve bf16 too */
    tiling_kind kind;
    int first_arch, last_arch; /* the generations of compiled code that hold this kernel */
    int m, n, k;               /* a tile, and one step along k */
    int warps_m, warps_n;
    int stages;   /* tiles of A and B in shared memory at once */
    int bursts;   /* that a stage is fetched in, one a step, so that products run between them */
    int depth;    /* elements along k that a lane loads at a time */
    int resident; /* blocks that a compute unit should have registers for */
    int percent;  /* of the instruction's peak, before the losses that cost.c counts */
} gemm_tiling;

/* How many workers of a block share one tile's k: 2^shift. Their sums meet in shared memory. */
typedef struct {
    int log2_workers;
    bool adjacent; /* they are neighbours, which suits an operand that is contiguous along k */
} k_sharing;

/* Few blocks of large tiles fit a compute unit, so none hides another's start. Up to this k that weighs
 * enough for a block to stay on, and take tile after tile. */
enum { SHORT_K = 1024 };
#define TILING_IS_LARGE(tiling) ((tiling).m * (tiling).n >= 64 * 64)

#define TILING_IS_DIRECT(tiling) ((tiling).kind >= TILING_WARP)

#ifdef __cplusplus
#define GEMM_TABLE static constexpr
#else
#define GEMM_TABLE static const
#endif

#endif
