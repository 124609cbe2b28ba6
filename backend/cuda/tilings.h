/* NVIDIA's tile table. The planner passes over a row that needs more shared memory than the chip has, as the
 * largest do on sm_86, sm_89 and sm_120. The percentages were measured on Hopper. */
#ifndef CROSSGEMM_TILINGS_H
#define CROSSGEMM_TILINGS_H

#include "tiling.h"

enum { LATER = 999 };

// clang-format off
GEMM_TABLE gemm_tiling tilings[] = {
    /* type                 tf32   archs        m    n   k  warps stages depth resident percent */
    {GEMM_TYPE_COMPLEX_F64, false, 90, LATER, 128,  64, 32,  4, 2,   2,   1,   1,   90},
    {GEMM_TYPE_COMPLEX_F64, false, 80,    89, 128,  64, 16,  4, 2,   3,   1,   1,   90},
    {GEMM_TYPE_COMPLEX_F64, false, 80, LATER,  64,  32, 32,  4, 2,   2,   1,   2,   80},
    {GEMM_TYPE_COMPLEX_F64, false, 80, LATER,  32,  32, 16,  2, 2,   4,   1,   3,   76},
    {GEMM_TYPE_COMPLEX_F64, false, 75,    75,  64,  32, 16,  4, 2,   2,   1,   1,   80},
    {GEMM_TYPE_COMPLEX_F64, false, 75, LATER,  32,  16, 32,  4, 2,   2,   1,   2,   55},

    {GEMM_TYPE_COMPLEX_F32, false, 80, LATER, 128,  64, 16,  4, 2,   4,   2,   1,   92},
    {GEMM_TYPE_COMPLEX_F32, false, 75, LATER,  64,  32, 32,  2, 2,   2,   2,   2,   82},
    {GEMM_TYPE_COMPLEX_F32, false, 75, LATER,  32,  16, 32,  2, 2,   2,   2,   4,   55},
    {GEMM_TYPE_COMPLEX_F32, true,  80, LATER, 128, 128, 16,  4, 2,   3,   1,   1,   66},
    {GEMM_TYPE_COMPLEX_F32, true,  80, LATER,  64,  32, 32,  2, 2,   3,   2,   3,   45},

    {GEMM_TYPE_F64,         false, 80, LATER, 128, 128, 16,  2, 4,   4,   2,   1,   86},
    {GEMM_TYPE_F64,         false, 75, LATER,  64,  64, 32,  2, 2,   2,   2,   2,   76},
    {GEMM_TYPE_F64,         false, 75, LATER,  32,  32, 32,  2, 2,   2,   2,   4,   50},

    {GEMM_TYPE_F32,         false, 80, LATER, 128, 128, 32,  2, 4,   3,   2,   1,   88},
    {GEMM_TYPE_F32,         false, 75, LATER,  64,  64, 32,  2, 2,   2,   2,   3,   76},
    {GEMM_TYPE_F32,         false, 75, LATER,  32,  32, 32,  2, 2,   2,   2,   4,   45},
    {GEMM_TYPE_F32,         true,  80, LATER, 128, 128, 32,  2, 4,   3,   2,   1,   55},
    {GEMM_TYPE_F32,         true,  80, LATER,  64,  64, 32,  2, 2,   3,   2,   3,   40},

    {GEMM_TYPE_F16,         false, 80, LATER, 128, 256, 32,  2, 4,   4,   4,   1,   55},
    {GEMM_TYPE_F16,         false, 75,    75, 128, 128, 32,  2, 4,   2,   4,   1,   50},
    {GEMM_TYPE_F16,         false, 75, LATER,  64,  64, 64,  2, 2,   2,   4,   3,   32},
};
// clang-format on

enum { TILING_COUNT = sizeof tilings / sizeof *tilings };

#endif
