/* A row of a backend's tile table. The planner reads the table in C; the kernels take it as constants. */
#ifndef CROSSGEMM_TILING_H
#define CROSSGEMM_TILING_H

#include <crossgemm.h>

typedef struct {
    gemm_type type; /* the rows of f16 serve bf16 too */
    bool tf32;
    int first_arch, last_arch; /* the generations of compiled code that hold this kernel */
    int m, n, k;               /* a block's tile */
    int warps_m, warps_n;
    int stages;   /* tiles of A and B in shared memory at once */
    int depth;    /* elements along k that a lane loads at a time */
    int resident; /* blocks that a compute unit should have registers for */
    int percent;  /* of the instruction's peak, on a full device */
} gemm_tiling;

#ifdef __cplusplus
#define GEMM_TABLE static constexpr
#else
#define GEMM_TABLE static const
#endif

#endif
