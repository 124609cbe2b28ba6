// A kernel that is never launched. Its attributes tell which compiled architecture the driver picks.
#include "probe.h"

// The launch bound marks sm_90a code, since nothing else that the runtime reports tells it from sm_90.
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
