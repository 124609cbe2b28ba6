/* AMD's tile table; 910 stands for gfx90a. The largest rows fill LDS and give each SIMD two wavefronts.
 * The percentages are estimates that only rank the rows: nothing here has been timed. */
#ifndef CROSSGEMM_TILINGS_H
#define CROSSGEMM_TILINGS_H

#include "tiling.h"

// clang-format off
GEMM_TABLE gemm_tiling tilings[] = {
    /* type                 tf32   archs       m    n   k  warps stages depth resident percent */
    {GEMM_TYPE_COMPLEX_F64, false, 950, 950, 128, 128, 16,  2, 4,   2,   1,   1,   85},
    {GEMM_TYPE_COMPLEX_F64, false, 910, 942, 128, 128,  8,  2, 4,   2,   1,   1,   85},
    {GEMM_TYPE_COMPLEX_F64, false, 910, 950,  64,  64,  8,  2, 2,   2,   1,   2,   75},
    {GEMM_TYPE_COMPLEX_F64, false, 910, 950,  32,  32, 16,  2, 2,   2,   1,   2,   55},

    {GEMM_TYPE_COMPLEX_F32, false, 910, 950, 128, 128, 16,  2, 4,   2,   2,   1,   85},
    {GEMM_TYPE_COMPLEX_F32, false, 910, 950,  32,  32, 16,  2, 2,   2,   2,   4,   55},
    {GEMM_TYPE_COMPLEX_F32, true,  942, 942, 128, 128, 16,  2, 4,   2,   2,   1,   60},
    {GEMM_TYPE_COMPLEX_F32, true,  942, 942,  32,  32, 16,  2, 2,   2,   2,   4,   30},

    {GEMM_TYPE_F64,         false, 910, 950, 128, 128, 16,  2, 4,   2,   2,   1,   80},
    {GEMM_TYPE_F64,         false, 910, 950,  64,  64, 16,  2, 2,   2,   2,   2,   65},

    {GEMM_TYPE_F32,         false, 910, 950, 128, 128, 32,  2, 4,   2,   4,   1,   80},
    {GEMM_TYPE_F32,         false, 910, 950,  64,  64, 32,  2, 2,   2,   4,   2,   65},
    {GEMM_TYPE_F32,         true,  942, 942, 128, 128, 32,  2, 4,   2,   4,   1,   50},
    {GEMM_TYPE_F32,         true,  942, 942,  64,  64, 32,  2, 2,   2,   4,   2,   35},

    {GEMM_TYPE_F16,         false, 910, 950, 128, 128, 64,  2, 4,   2,   8,   1,   45},
    {GEMM_TYPE_F16,         false, 910, 950,  64,  64, 64,  2, 2,   2,   8,   2,   30},
};
// clang-format on

enum { TILING_COUNT = sizeof tilings / sizeof *tilings };

#endif
