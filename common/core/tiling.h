/* A row of a backend's tile table. The planner reads the table in C; the kernels take it as constants. */
#ifndef CROSSGEMM_TILING_H
#define CROSSGEMM_TILING_H

#include <crossgemm.h>

typedef enum {
    TILING_PLAIN, /* A block computes a tile through shared memory: the tiled kernel. */
    TILING_FMA,   /* The tiled kernel multiplies f32 data on the f32 units, without widening it. */
    TILING_TF32,  /* The tiled kernel rounds its inputs to TF32. */
    TILING_3M,    /* The tiled kernel takes three real products for a complex one. */
    TILING_WARP,  /* A warp computes a tile straight from global memory: the direct kernel. */
    TILING_LANE   /* The direct kernel gives each lane a tile of its own. */
} tiling_kind;

typedef struct {
    /* The rows of f16 serve bf16 too. */
    gemm_type type;
    tiling_kind kind;
    /* The kernel is compiled only for this range of architectures. */
    int first_arch, last_arch;
    /* A tile is m by n, and advances along k by this much at a time. */
    int m, n, k;
    int warps_m, warps_n;
    /* The pipeline's stages: shared memory holds this many tiles of A and B at once. */
    int stages;
    /* A stage's copies are issued in this many bursts, with matrix instructions between them. */
    int bursts;
    /* A lane loads this many elements along k at a time. */
    int depth;
    /* The occupancy in the launch bounds: registers must suffice for this many blocks in a compute unit. */
    int resident;
    /* The percentage of its instruction's peak that the kernel reaches, before the cost model's losses. */
    int percent;
} gemm_tiling;

/* Split-k within a block: its workers (warps or lanes) share one tile's k, and add up in shared memory. */
typedef struct {
    int log2_workers;
    /* Neighbouring workers read neighbouring k, which suits an operand that is contiguous along k. */
    bool adjacent;
} k_sharing;

/* A compute unit holds few blocks of a large tile, so nothing hides a block's start. Up to this k, the start
 * is so much of a tile's time that persistent blocks, which take tile after tile, are faster. */
enum { SHORT_K = 1024 };
#define TILING_IS_LARGE(tiling) ((tiling).m * (tiling).n >= 64 * 64)

/* Whether a warp that is wholly outside C only copies, and leaves its matrix unit to other blocks. A large
 * tile of complex f64 has no registers left for that. */
#define TILING_SKIPS_OUTSIDE_WARPS(tiling)                                                                   \
    ((tiling).resident > 1 && (tiling).type <= GEMM_TYPE_F64 &&                                              \
     !((tiling).type == GEMM_TYPE_COMPLEX_F64 && TILING_IS_LARGE(tiling)))

#define TILING_IS_DIRECT(tiling) ((tiling).kind >= TILING_WARP)

/* The direct kernel takes a tall C in bands of about this many rows. */
enum { DIRECT_BAND_HEIGHT = 4096 };

#ifdef __cplusplus
#define GEMM_TABLE static constexpr
#define GEMM_TABLE_FUNCTION static constexpr GEMM_HOST_DEVICE
#else
#define GEMM_TABLE static const
#define GEMM_TABLE_FUNCTION static inline
#endif

GEMM_TABLE_FUNCTION int threads_in_block(const gemm_tiling *tiling, int lanes) {
    return tiling->warps_m * tiling->warps_n * lanes;
}

/* A group's products have all sizes, so its kernel takes the smallest plain tile with n >= 32. */
GEMM_TABLE_FUNCTION int row_for_groups(const gemm_tiling *rows, int count, gemm_type type, int arch) {
    int found = 0;
    for (int i = 0; i < count; ++i) {
        const bool serves = rows[i].type == (type == GEMM_TYPE_BF16 ? GEMM_TYPE_F16 : type) &&
                            rows[i].first_arch <= arch && arch <= rows[i].last_arch;
        found = serves && rows[i].kind == TILING_PLAIN && rows[i].n >= 32 ? i : found;
    }
    return found;
}

/* Each product of a group takes at most this much workspace, for its description. */
enum { GROUP_MEMBER_BYTES = 256 };

#endif
