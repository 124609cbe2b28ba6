// A kernel that is never launched: the driver picks its code as it does for the real ones, and loads little.
#include "probe.h"

static __global__ void probe() {}

cudaError_t probe_compiled_code(int *arch) {
    cudaFuncAttributes attributes = {};
    const cudaError_t result = cudaFuncGetAttributes(&attributes, probe);
    *arch = attributes.ptxVersion;
    return result;
}
