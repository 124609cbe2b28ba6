// The tiled kernels of one type, KERNEL_TYPE: each of its rows of the tile table in four layouts.
#include "kernels/tiled.h"
#include "plan/cost.h"
#include "table.h"

namespace gemm_detail {

template <class T, class TableRow>
static gemm_status launch_tiled_row(const gemm_problem &p, const gemm_device *device, void *stream) {
    constexpr gemm_tiling tiling = TableRow::tiling;
    const auto kernel =
        p.a.transposed
            ? (p.b.transposed ? tiled_gemm<T, TableRow, true, true> : tiled_gemm<T, TableRow, true, false>)
            : (p.b.transposed ? tiled_gemm<T, TableRow, false, true> : tiled_gemm<T, TableRow, false, false>);
    const tile_grid grid = grid_of_tiles(p.fill, p.m, p.n, tiling.m, tiling.n);
    const int64_t tiles = grid.rows * grid.cols * p.batch * p.slices;
    // The integer path's list of native tiles is usually empty, so few blocks are launched to find that out.
    const bool is_persistent = p.only != nullptr || (TILING_IS_LARGE(tiling) && p.terms == ALL_TERMS &&
                                                     (p.slices > 1 ? p.slice_k : p.k) <= SHORT_K);
    const int64_t at_once = device->compute_units * resident_blocks(&tiling, device);
    // A listed tile on C's edge has empty parts. Without blocks for those too, some blocks would get two
    // tiles.
    const int64_t places = p.only == nullptr
                               ? tiles
                               : ceil_div(round_up64(p.m, INTEGER_TILE), tiling.m) *
                                     ceil_div(round_up64(p.n, INTEGER_TILE), tiling.n) * p.batch * p.slices;
    return launch(kernel, is_persistent ? min64(places, at_once) : tiles,
                  threads_in_block(&tiling, device->lanes), int(pipeline_bytes(&tiling)), stream,
                  tiled_job{p, grid, tiles}, device->has_dependent_launch);
}

template <gemm_type Type>
gemm_status launch_tiled_as(const gemm_problem &problem, int tiling, const gemm_device *device,
                            void *stream) {
    return with_row<Type, false>(tiling, [&](auto choice) {
        return launch_tiled_row<element_of<Type>, decltype(choice)>(problem, device, stream);
    });
}

template gemm_status launch_tiled_as<KERNEL_TYPE>(const gemm_problem &, int, const gemm_device *, void *);

} // namespace gemm_detail
