/* From a plan to its kernels. */
#include "gpu.h"

gemm_status backend_multiply(const gemm_problem *problem, const gemm_plan *plan, const gemm_device *device,
                             void *workspace, void *stream) {
    return launch_tiled(problem, plan->tiling, device, stream);
}
