/* NVIDIA's tile table. The planner skips a row that needs more shared memory than the chip has, as the
 * largest do on sm_86, sm_89 and sm_120. The percentages were fitted on Hopper, as cost_model.c was. */
#ifndef CROSSGEMM_TILINGS_H
#define CROSSGEMM_TILINGS_H

#include "core/tiling.h"

enum { LATER = 999 };

// clang-format off
GEMM_TABLE gemm_tiling tilings[] = {
    /* type                 kind          archs        m    n   k  warps stages bursts depth resident percent */
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN, 90, LATER, 128,  64, 32,  4, 2,   2,     1,     1,     1,     100},
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN, 80,    89, 128,  64, 16,  4, 2,   3,     1,     1,     1,      98},
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN, 80, LATER,  64,  64, 16,  2, 2,   3,     4,     1,     2,     100},
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN, 80,   110,  64,  32, 16,  4, 2,   3,     4,     1,     2,      96},
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN,120, LATER,  64,  32, 16,  4, 2,   3,     4,     1,     1,      96},
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN, 80, LATER,  32,  32, 16,  2, 2,   3,     4,     1,     4,      86},
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN, 80, LATER,  64,  16, 16,  4, 1,   3,     4,     1,     3,      76},
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN, 80, LATER,  32,  16, 32,  2, 2,   3,     8,     1,     3,      69},
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN, 75,    75,  64,  32, 16,  4, 2,   2,     1,     1,     1,      80},
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN, 75,    75,  32,  16, 32,  4, 2,   2,     1,     1,     2,      55},
    {GEMM_TYPE_COMPLEX_F64, TILING_3M,    80, LATER,  64,  64, 32,  2, 4,   2,     4,     1,     1,      91},
    {GEMM_TYPE_COMPLEX_F64, TILING_WARP,  80, LATER,  24,  24,  8,  4, 1,   0,     0,     2,     3,      86},
    {GEMM_TYPE_COMPLEX_F64, TILING_WARP,  80, LATER,  16,  16,  8,  8, 1,   0,     0,     2,     2,      68},
    {GEMM_TYPE_COMPLEX_F64, TILING_WARP,  80, LATER,  32,   8,  8,  4, 1,   0,     0,     2,     4,      46},
    {GEMM_TYPE_COMPLEX_F64, TILING_WARP,  80, LATER,   8,  32,  8,  4, 1,   0,     0,     2,     4,      69},
    {GEMM_TYPE_COMPLEX_F64, TILING_WARP,  80, LATER,   8,   8,  8,  8, 1,   0,     0,     2,     4,      39},
    {GEMM_TYPE_COMPLEX_F64, TILING_LANE,  75, LATER,   2,   2,  2,  8, 1,   0,     0,     2,     3,      25},
    {GEMM_TYPE_COMPLEX_F64, TILING_LANE,  75, LATER,   1,   4,  2,  8, 1,   0,     0,     2,     3,      24},
    {GEMM_TYPE_COMPLEX_F64, TILING_LANE,  75, LATER,   1,   1,  4,  8, 1,   0,     0,     4,     4,      19},

    {GEMM_TYPE_COMPLEX_F32, TILING_PLAIN, 80, LATER, 128,  64, 16,  4, 2,   4,     1,     2,     1,      90},
    {GEMM_TYPE_COMPLEX_F32, TILING_PLAIN, 75, LATER,  64,  32, 32,  2, 2,   2,     1,     2,     2,      85},
    {GEMM_TYPE_COMPLEX_F32, TILING_PLAIN, 75,    89,  32,  16, 32,  2, 2,   2,     1,     2,     4,      55},
    {GEMM_TYPE_COMPLEX_F32, TILING_PLAIN,100, LATER,  32,  16, 32,  2, 2,   2,     1,     2,     4,      55},
    {GEMM_TYPE_COMPLEX_F32, TILING_FMA,   90,    90,  64,  32, 32,  2, 2,   2,     1,     2,     2,      55},
    {GEMM_TYPE_COMPLEX_F32, TILING_TF32,  80, LATER, 128, 128, 16,  4, 2,   3,     1,     1,     1,      70},
    {GEMM_TYPE_COMPLEX_F32, TILING_TF32,  80, LATER,  64,  32, 32,  2, 2,   3,     1,     2,     3,      37},
    {GEMM_TYPE_COMPLEX_F32, TILING_3M,    80, LATER,  64,  64, 32,  2, 4,   3,     8,     1,     1,      95},
    {GEMM_TYPE_COMPLEX_F32, TILING_WARP,  90, LATER,  16,  16, 16,  4, 1,   0,     0,     4,     4,     100},
    {GEMM_TYPE_COMPLEX_F32, TILING_WARP,  90, LATER,   8,  32, 16,  4, 1,   0,     0,     4,     4,      90},
    {GEMM_TYPE_COMPLEX_F32, TILING_WARP,  90, LATER,   8,   8, 16,  8, 1,   0,     0,     4,     4,      65},
    {GEMM_TYPE_COMPLEX_F32, TILING_LANE,  75, LATER,   4,   4,  2,  4, 1,   0,     0,     2,     4,      77},
    {GEMM_TYPE_COMPLEX_F32, TILING_LANE,  75, LATER,   1,   4,  4,  8, 1,   0,     0,     4,     3,      54},
    {GEMM_TYPE_COMPLEX_F32, TILING_LANE,  75, LATER,   1,   1,  4,  8, 1,   0,     0,     4,     6,      18},

    {GEMM_TYPE_F64,         TILING_PLAIN, 80, LATER, 128, 128, 16,  2, 4,   4,     4,     1,     1,     100},
    {GEMM_TYPE_F64,         TILING_PLAIN, 80, LATER, 128,  64, 16,  2, 2,   4,     4,     1,     2,      90},
    {GEMM_TYPE_F64,         TILING_PLAIN, 80, LATER,  64,  64, 16,  2, 2,   3,     4,     1,     3,      92},
    {GEMM_TYPE_F64,         TILING_PLAIN, 90,    90,  64,  32, 16,  2, 2,   3,     4,     1,     4,      75},
    {GEMM_TYPE_F64,         TILING_PLAIN, 75,    75,  64,  64, 32,  2, 2,   2,     1,     2,     2,      92},
    {GEMM_TYPE_F64,         TILING_PLAIN, 75, LATER,  32,  32, 32,  2, 2,   2,     2,     2,     4,      62},
    {GEMM_TYPE_F64,         TILING_WARP,  80, LATER,  16,  32,  8,  4, 1,   0,     0,     2,     5,      67},
    {GEMM_TYPE_F64,         TILING_WARP,  80, LATER,  16,  16, 16,  8, 1,   0,     0,     4,     3,      38},
    {GEMM_TYPE_F64,         TILING_WARP,  80, LATER,  16,   8, 16,  8, 1,   0,     0,     4,     4,      34},
    {GEMM_TYPE_F64,         TILING_LANE,  75, LATER,   4,   4,  2,  4, 1,   0,     0,     2,     4,      27},
    {GEMM_TYPE_F64,         TILING_LANE,  75, LATER,   2,   2,  4,  8, 1,   0,     0,     4,     3,      20},
    {GEMM_TYPE_F64,         TILING_LANE,  75, LATER,   1,   4,  4,  8, 1,   0,     0,     4,     3,      29},

    {GEMM_TYPE_F32,         TILING_PLAIN, 80, LATER, 128, 128, 32,  2, 4,   3,     1,     2,     1,      79},
    {GEMM_TYPE_F32,         TILING_PLAIN, 75, LATER,  64,  64, 32,  2, 2,   2,     1,     2,     3,     100},
    {GEMM_TYPE_F32,         TILING_PLAIN, 90,    90,  32,  32, 32,  2, 2,   3,     4,     2,     5,      79},
    {GEMM_TYPE_F32,         TILING_PLAIN, 75,    89,  32,  32, 32,  2, 2,   2,     1,     2,     4,      45},
    {GEMM_TYPE_F32,         TILING_PLAIN,100, LATER,  32,  32, 32,  2, 2,   2,     1,     2,     4,      45},
    {GEMM_TYPE_F32,         TILING_FMA,   90,    90,  64,  64, 32,  2, 2,   2,     1,     2,     3,      55},
    {GEMM_TYPE_F32,         TILING_TF32,  80, LATER, 128, 128, 32,  2, 4,   3,     1,     2,     1,      40},
    {GEMM_TYPE_F32,         TILING_TF32,  80, LATER,  64,  64, 32,  2, 2,   3,     1,     2,     3,      32},
    {GEMM_TYPE_F32,         TILING_WARP,  90, LATER,  16,  32, 16,  4, 1,   0,     0,     4,     5,      69},
    {GEMM_TYPE_F32,         TILING_WARP,  90, LATER,  16,   8, 32,  8, 1,   0,     0,     8,     4,      45},
    {GEMM_TYPE_F32,         TILING_LANE,  75, LATER,   4,   4,  4,  8, 1,   0,     0,     4,     3,      56},
    {GEMM_TYPE_F32,         TILING_LANE,  75, LATER,   2,   2,  4,  8, 1,   0,     0,     4,     5,      29},
    {GEMM_TYPE_F32,         TILING_LANE,  75, LATER,   1,   1,  8,  8, 1,   0,     0,     8,     6,       7},

    {GEMM_TYPE_F16,         TILING_PLAIN, 80,    90, 128, 256, 32,  2, 4,   4,     1,     4,     1,      17},
    {GEMM_TYPE_F16,         TILING_PLAIN, 75,    75, 128, 128, 32,  2, 4,   2,     1,     4,     1,      50},
    {GEMM_TYPE_F16,         TILING_PLAIN, 75,    90,  64,  64, 64,  2, 2,   2,     1,     4,     3,      35},
    {GEMM_TYPE_F16,         TILING_PLAIN, 80,    90,  32,  32, 64,  2, 2,   4,     1,     4,     5,      17},
    /* The rows above spill in Blackwell's code, so these leave each thread more registers. */
    {GEMM_TYPE_F16,         TILING_PLAIN,100, LATER, 128, 128, 32,  2, 4,   4,     1,     4,     1,      50},
    {GEMM_TYPE_F16,         TILING_PLAIN,100, LATER,  64,  64, 64,  2, 2,   2,     1,     4,     2,      35},
    {GEMM_TYPE_F16,         TILING_PLAIN,100, LATER,  32,  32, 64,  2, 2,   4,     1,     4,     3,      17},
    {GEMM_TYPE_F16,         TILING_WARP,  80, LATER,  32,  32, 16,  4, 1,   0,     0,     4,     4,      21},
    {GEMM_TYPE_F16,         TILING_WARP,  80, LATER,  32,  24, 16,  4, 1,   0,     0,     4,     5,      18},
    {GEMM_TYPE_F16,         TILING_WARP,  80, LATER,  16,  16, 32,  8, 1,   0,     0,     8,     3,       8},
    {GEMM_TYPE_F16,         TILING_WARP,  80, LATER,  16,   8, 32,  8, 1,   0,     0,     8,     4,       6},
    {GEMM_TYPE_F16,         TILING_LANE,  75, LATER,   4,   4,  4,  8, 1,   0,     0,     4,     3,       5},
    {GEMM_TYPE_F16,         TILING_LANE,  75, LATER,   2,   2,  4,  8, 1,   0,     0,     4,     5,       4},
    {GEMM_TYPE_F16,         TILING_LANE,  75, LATER,   1,   4,  4,  8, 1,   0,     0,     4,     5,       2},
    {GEMM_TYPE_F16,         TILING_LANE,  75, LATER,   1,   1,  8,  8, 1,   0,     0,     8,     6,       1},
};
// clang-format on

enum { TILING_COUNT = sizeof tilings / sizeof *tilings };

#endif
