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
    const int64_t tiles =
        filled_count(job.fill, job.at.tiles_m, job.at.tiles_n) * job.at.factor_planes * job.at.members;
    return launch(bounds ? residue_gemm<true> : residue_gemm<false>, tiles, plane_threads, plane_shared_bytes,
                  stream, job);
}

} // namespace gemm_detail
