// Launches the integer path's int8 products, on the chip's own kernel if it has one.
#include "kernels/integer/multiply.h"
#include "launch.h"

namespace gemm_detail {

gemm_status launch_plane_products(const plane_job &job, bool bounds, const gemm_device *device,
                                  void *stream) {
#ifdef GPU_HAS_WARPGROUP_KERNELS
    if (device->own_kernels != nullptr) {
        return launch_warpgroup_planes(job, bounds, device, stream);
    }
#endif
    // The grid is sized for the most planes, and blocks beyond those in use end at once.
    const plane_tiling tiling = tiling_of_planes(device->lanes, device->has_async_copy);
    const int rows = tiling.panels_m * INTEGER_TILE, cols = tiling.panels_n * INTEGER_TILE;
    const tile_grid grid = grid_of_tiles(job.fill, job.m, job.n, rows, cols);
    return launch(bounds ? residue_gemm<true> : residue_gemm<false>,
                  grid.rows * grid.cols * job.a.count * job.members, tiling.warps * device->lanes,
                  tiling.stages * (rows + cols) * tiling.stage_k, stream,
                  plane_launch{job, larger(device->dies, 1)});
}

} // namespace gemm_detail
