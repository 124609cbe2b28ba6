// A kernel that is never launched: the driver picks its code as it does for the real ones, and loads little.
#include "probe.h"

// Nothing else that the runtime reports tells sm_90a code from sm_90.
constexpr int threads_with_wgmma = 64;
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
static __global__ __launch_bounds__(threads_with_wgmma) void probe() {}
#else
static __global__ __launch_bounds__(2 * threads_with_wgmma) void probe() {}
#endif

cudaError_t probe_compiled_code(int *arch, bool *has_wgmma) {
    cudaFuncAttributes attributes = {};
    const cudaError_t result = cudaFuncGetAttributes(&attributes, probe);
    *arch = attributes.ptxVersion;
    *has_wgmma = attributes.maxThreadsPerBlock == threads_with_wgmma;
    return result;
}
