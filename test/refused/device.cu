// Must not compile: each line that follows a "refused" comment has to draw that sentence from the compiler.
#include <crossgemm/device.h>

template <class T, int Rows, int Cols, gemm_layout Layout = GEMM_PLAIN>
using tile = gemm_tile<T, Rows, Cols, GEMM_COL_MAJOR, Layout>;
using square = tile<float, 16, 16>;

__global__ void misuse(square &a, square &c, tile<double, 16, 16> &wider, tile<float, 16, 8> &narrower,
                       const float *constant, const double *doubles) {
    // refused: A tile holds double, float
    tile<int, 8, 8> integers;
    // refused: A tile needs at least one row and one column
    tile<float, 8, 0> empty;
    // refused: A and B must hold the same type
    gemm_warp_product<tile<gemm_half, 16, 16>, tile<gemm_bf16, 16, 16>> mixed;
    // refused: A must have as many columns as B has rows
    gemm_warp_product<square, tile<float, 8, 16>> unequal;
    // refused: The piece of a warp must be at least 1 x 1, and no larger than A B
    gemm_warp_product<square, square, 32, 16> overhanging;
    // refused: One warp holds at most 16 KiB of results
    gemm_warp_product<tile<double, 64, 8>, tile<double, 8, 64>> huge;
    // refused: A swizzled A is GEMM_CONGRUOUS if column-major
    gemm_warp_product<tile<float, 16, 16, GEMM_CROSSWISE>, square> wrong_a;
    // refused: A swizzled B is GEMM_CONGRUOUS if row-major
    gemm_warp_product<square, tile<float, 16, 16, GEMM_CONGRUOUS>> wrong_b;
    // refused: C holds float if A and B hold gemm_half or gemm_bf16
    gemm_block_product(1, a, a, 0, wider);
    // refused: C must have the rows of A and the columns of B
    gemm_block_product(1, a, a, 0, narrower);
    // refused: A copy converts nothing
    gemm_block_copy(c, doubles, 16);
    // refused: The destination of a copy comes first
    gemm_block_copy(constant, 16, c);
}
