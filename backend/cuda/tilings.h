/* NVIDIA's tile table. The planner skips a row that needs more shared memory than the chip has, as the
 * largest do on sm_86, sm_89 and sm_120. The percentages were fitted on Hopper, as cost_model.c was. */
#ifndef CROSSGEMM_TILINGS_H
#define CROSSGEMM_TILINGS_H

#include "core/tiling.h"

enum { LATER = 999 };

// clang-format off
GEMM_TABLE gemm_tiling tilings[] = {
    /* type                 kind          archs        m    n   k  warps stages bursts depth resident percent */
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN, 90, LATER, 128,  64, 32,  4, 2,   2,     1,     1,     1,      97},
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN, 80,    89, 128,  64, 16,  4, 2,   3,     1,     1,     1,      98},
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN, 80, LATER,  64,  64, 16,  2, 2,   3,     4,     1,     2,      93},
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN, 80,   110,  64,  32, 16,  4, 2,   3,     4,     1,     2,      92},
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN,120, LATER,  64,  32, 16,  4, 2,   3,     4,     1,     1,      96},
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN, 80, LATER,  32,  32, 16,  2, 2,   3,     4,     1,     4,      80},
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN, 80, LATER,  64,  16, 16,  4, 1,   3,     4,     1,     3,      66},
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN, 80, LATER,  32,  16, 32,  2, 2,   3,     8,     1,     3,      63},
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN, 75,    75,  64,  32, 16,  4, 2,   2,     1,     1,     1,      80},
    {GEMM_TYPE_COMPLEX_F64, TILING_PLAIN, 75,    75,  32,  16, 32,  4, 2,   2,     1,     1,     2,      55},
    {GEMM_TYPE_COMPLEX_F64, TILING_3M,    80, LATER,  64,  64, 32,  2, 4,   2,     4,     1,     1,      87},
    {GEMM_TYPE_COMPLEX_F64, TILING_WARP,  80, LATER,  24,  24,  8,  4, 1,   0,     0,     2,     3,     100},
    {GEMM_TYPE_COMPLEX_F64, TILING_WARP,  80, LATER,  16,  16,  8,  8, 1,   0,     0,     2,     2,      86},
    {GEMM_TYPE_COMPLEX_F64, TILING_WARP,  80, LATER,  32,   8,  8,  4, 1,   0,     0,     2,     4,      77},
    {GEMM_TYPE_COMPLEX_F64, TILING_WARP,  80, LATER,   8,  32,  8,  4, 1,   0,     0,     2,     4,      81},
    {GEMM_TYPE_COMPLEX_F64, TILING_WARP,  80, LATER,   8,   8,  8,  8, 1,   0,     0,     2,     4,      52},
    {GEMM_TYPE_COMPLEX_F64, TILING_LANE,  75, LATER,   2,   2,  2,  8, 1,   0,     0,     2,     3,      31},
    {GEMM_TYPE_COMPLEX_F64, TILING_LANE,  75, LATER,   1,   4,  2,  8, 1,   0,     0,     2,     3,      20},
    {GEMM_TYPE_COMPLEX_F64, TILING_LANE,  75, LATER,   1,   1,  4,  8, 1,   0,     0,     4,     4,      16},

    {GEMM_TYPE_COMPLEX_F32, TILING_PLAIN, 80, LATER, 128,  64, 16,  4, 2,   4,     1,     2,     1,     100},
    {GEMM_TYPE_COMPLEX_F32, TILING_PLAIN, 90,    90,  32,  64, 32,  2, 2,   2,     1,     2,     2,      88},
    {GEMM_TYPE_COMPLEX_F32, TILING_PLAIN, 75, LATER,  64,  32, 32,  2, 2,   2,     1,     2,     2,      85},
    {GEMM_TYPE_COMPLEX_F32, TILING_PLAIN, 75,    89,  32,  16, 32,  2, 2,   2,     1,     2,     4,      55},
    {GEMM_TYPE_COMPLEX_F32, TILING_PLAIN,100, LATER,  32,  16, 32,  2, 2,   2,     1,     2,     4,      55},
    {GEMM_TYPE_COMPLEX_F32, TILING_FMA,   90,    90,  64,  32, 32,  2, 2,   2,     1,     2,     2,      55},
    {GEMM_TYPE_COMPLEX_F32, TILING_TF32,  80, LATER, 128, 128, 16,  4, 2,   3,     1,     1,     1,      73},
    {GEMM_TYPE_COMPLEX_F32, TILING_TF32,  80, LATER,  64,  32, 32,  2, 2,   3,     1,     2,     3,      32},
    {GEMM_TYPE_COMPLEX_F32, TILING_3M,    80, LATER,  64,  64, 32,  2, 4,   3,     8,     1,     1,     100},
    {GEMM_TYPE_COMPLEX_F32, TILING_WARP,  90, LATER,  16,  16, 16,  4, 1,   0,     0,     4,     4,     100},
    {GEMM_TYPE_COMPLEX_F32, TILING_WARP,  90, LATER,   8,  32, 16,  4, 1,   0,     0,     4,     4,      83},
    {GEMM_TYPE_COMPLEX_F32, TILING_WARP,  90, LATER,   8,   8, 16,  8, 1,   0,     0,     4,     4,      70},
    {GEMM_TYPE_COMPLEX_F32, TILING_LANE,  75, LATER,   4,   4,  2,  4, 1,   0,     0,     2,     4,      71},
    {GEMM_TYPE_COMPLEX_F32, TILING_LANE,  75, LATER,   1,   4,  4,  8, 1,   0,     0,     4,     3,      58},
    {GEMM_TYPE_COMPLEX_F32, TILING_LANE,  75, LATER,   1,   1,  4,  8, 1,   0,     0,     4,     6,      13},

    {GEMM_TYPE_F64,         TILING_PLAIN, 80, LATER, 128, 128, 16,  2, 4,   4,     4,     1,     1,     100},
    {GEMM_TYPE_F64,         TILING_PLAIN, 80, LATER, 128,  64, 16,  2, 2,   4,     4,     1,     2,      96},
    {GEMM_TYPE_F64,         TILING_PLAIN, 80, LATER,  64,  64, 16,  2, 2,   3,     4,     1,     3,      93},
    {GEMM_TYPE_F64,         TILING_PLAIN, 90,    90,  64,  32, 16,  2, 2,   3,     4,     1,     4,      75},
    {GEMM_TYPE_F64,         TILING_PLAIN, 90,    90,  32,  64, 16,  2, 2,   3,     4,     1,     5,      65},
    {GEMM_TYPE_F64,         TILING_PLAIN, 75,    75,  64,  64, 32,  2, 2,   2,     1,     2,     2,      92},
    {GEMM_TYPE_F64,         TILING_PLAIN, 75, LATER,  32,  32, 32,  2, 2,   2,     2,     2,     4,      59},
    {GEMM_TYPE_F64,         TILING_WARP,  80, LATER,  16,  32,  8,  4, 1,   0,     0,     2,     5,      55},
    {GEMM_TYPE_F64,         TILING_WARP,  80, LATER,  16,  16, 16,  8, 1,   0,     0,     4,     3,      45},
    {GEMM_TYPE_F64,         TILING_WARP,  80, LATER,  16,   8, 16,  8, 1,   0,     0,     4,     4,      53},
    {GEMM_TYPE_F64,         TILING_LANE,  75, LATER,   4,   4,  2,  4, 1,   0,     0,     2,     4,      42},
    {GEMM_TYPE_F64,         TILING_LANE,  75, LATER,   2,   2,  4,  8, 1,   0,     0,     4,     3,      18},
    {GEMM_TYPE_F64,         TILING_LANE,  75, LATER,   1,   4,  4,  8, 1,   0,     0,     4,     3,      15},

    {GEMM_TYPE_F32,         TILING_PLAIN, 80, LATER, 128, 128, 32,  2, 4,   3,     1,     2,     1,      85},
    {GEMM_TYPE_F32,         TILING_PLAIN, 75, LATER,  64,  64, 32,  2, 2,   2,     1,     2,     3,     100},
    {GEMM_TYPE_F32,         TILING_PLAIN, 90,    90,  32,  32, 32,  2, 2,   3,     4,     2,     5,      82},
    {GEMM_TYPE_F32,         TILING_PLAIN, 75,    89,  32,  32, 32,  2, 2,   2,     1,     2,     4,      45},
    {GEMM_TYPE_F32,         TILING_PLAIN,100, LATER,  32,  32, 32,  2, 2,   2,     1,     2,     4,      45},
    {GEMM_TYPE_F32,         TILING_FMA,   90,    90,  64,  64, 32,  2, 2,   2,     1,     2,     3,      64},
    {GEMM_TYPE_F32,         TILING_TF32,  80, LATER, 128, 128, 32,  2, 4,   3,     1,     2,     1,      43},
    {GEMM_TYPE_F32,         TILING_TF32,  80, LATER,  64,  64, 32,  2, 2,   3,     1,     2,     3,      35},
    {GEMM_TYPE_F32,         TILING_WARP,  90, LATER,  16,  32, 16,  4, 1,   0,     0,     4,     5,      75},
    {GEMM_TYPE_F32,         TILING_WARP,  90, LATER,  16,   8, 32,  8, 1,   0,     0,     8,     4,      55},
    {GEMM_TYPE_F32,         TILING_LANE,  75, LATER,   4,   4,  4,  8, 1,   0,     0,     4,     3,      56},
    {GEMM_TYPE_F32,         TILING_LANE,  75, LATER,   2,   2,  4,  8, 1,   0,     0,     4,     5,      36},
    {GEMM_TYPE_F32,         TILING_LANE,  75, LATER,   1,   1,  8,  8, 1,   0,     0,     8,     6,       7},

    {GEMM_TYPE_F16,         TILING_PLAIN, 80,    90, 128, 256, 32,  2, 4,   4,     1,     4,     1,      15},
    {GEMM_TYPE_F16,         TILING_PLAIN, 75,    75, 128, 128, 32,  2, 4,   2,     1,     4,     1,      50},
    {GEMM_TYPE_F16,         TILING_PLAIN, 75,    90,  64,  64, 64,  2, 2,   2,     1,     4,     3,      33},
    {GEMM_TYPE_F16,         TILING_PLAIN, 80,    90,  32,  32, 64,  2, 2,   4,     1,     4,     5,      15},
    /* The rows above spill in Blackwell's code, so these leave each thread more registers. */
    {GEMM_TYPE_F16,         TILING_PLAIN,100, LATER, 128, 128, 32,  2, 4,   4,     1,     4,     1,      50},
    {GEMM_TYPE_F16,         TILING_PLAIN,100, LATER,  64,  64, 64,  2, 2,   2,     1,     4,     2,      35},
    {GEMM_TYPE_F16,         TILING_PLAIN,100, LATER,  32,  32, 64,  2, 2,   4,     1,     4,     3,      17},
    {GEMM_TYPE_F16,         TILING_WARP,  80, LATER,  32,  32, 16,  4, 1,   0,     0,     4,     4,      18},
    {GEMM_TYPE_F16,         TILING_WARP,  80, LATER,  32,  24, 16,  4, 1,   0,     0,     4,     6,      14},
    {GEMM_TYPE_F16,         TILING_WARP,  80, LATER,  16,  16, 32,  8, 1,   0,     0,     8,     3,      12},
    {GEMM_TYPE_F16,         TILING_WARP,  80, LATER,  16,   8, 32,  8, 1,   0,     0,     8,     4,       8},
    {GEMM_TYPE_F16,         TILING_LANE,  75, LATER,   4,   4,  4,  8, 1,   0,     0,     4,     3,       6},
    {GEMM_TYPE_F16,         TILING_LANE,  75, LATER,   4,   2,  4,  8, 1,   0,     0,     4,     4,       4},
    {GEMM_TYPE_F16,         TILING_LANE,  75, LATER,   2,   2,  4,  8, 1,   0,     0,     4,     5,       5},
    {GEMM_TYPE_F16,         TILING_LANE,  75, LATER,   1,   4,  4,  8, 1,   0,     0,     4,     5,       2},
    {GEMM_TYPE_F16,         TILING_LANE,  75, LATER,   1,   1,  8,  8, 1,   0,     0,     8,     6,       1},
};
// clang-format on

enum { TILING_COUNT = sizeof tilings / sizeof *tilings };

#endif
