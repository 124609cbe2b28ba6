/* From a plan to its kernels. */
#include "gpu.h"

gemm_status backend_multiply(const gemm_problem *problem, const gemm_plan *plan, const gemm_device *device,
                             void *workspace, void *stream) {
    if (plan->method == METHOD_INTEGER) {
        return launch_integer(problem, plan, device, workspace, stream);
    }
    gemm_problem packed = *problem;
    if (plan->packs[0] || plan->packs[1]) {
        TRY(launch_pack(&packed, plan->packs, workspace, stream));
    }
#ifdef GPU_HAS_WARPGROUP_KERNELS
    if (plan->method == METHOD_WARPGROUP) {
        return launch_warpgroup(&packed, plan->width, device, stream);
    }
#endif
    return launch_tiled(&packed, plan->tiling, device, stream);
}
