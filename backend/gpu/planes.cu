#include "kernels/integer/multiply.h"
#include "launch.h"

namespace gemm_detail {

gemm_status launch_plane_products(const plane_job &job, bool bounds, const gemm_device *device,
                                  void *stream) {
#ifdef GPU_HAS_WARPGROUP_KERNELS
    if (device->rates.warpgroup_f16 > 0) {
        return launch_warpgroup_planes(job, bounds, device, stream);
    }
#endif
    // The grid is sized for the most planes, and blocks beyond those in use end at once.
    const int64_t tiles = int64_t{job.at.tiles_m} * job.at.tiles_n * (bounds ? job.parts : job.at.planes);
    return launch(bounds ? residue_gemm<true> : residue_gemm<false>, tiles, plane_threads, plane_shared_bytes,
                  stream, job);
}

} // namespace gemm_detail
