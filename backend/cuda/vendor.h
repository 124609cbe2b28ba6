/* The CUDA runtime, as backend/gpu sees it. */
#ifndef CROSSGEMM_VENDOR_H
#define CROSSGEMM_VENDOR_H

#include <cuda_runtime_api.h>

#define GPU(name) cuda##name
#define GPU_ALLOCATE_PINNED(memory, bytes) cudaHostAlloc(memory, bytes, cudaHostAllocMapped)
#define GPU_FREE_PINNED cudaFreeHost
#define GPU_MAX_BLOCKS 0x7FFFFFFF
#define GPU_PAGE_BYTES 4096
#define GPU_HAS_POOLS true
#define GPU_POOLS_SURVIVE_RESET true
#define GPU_POOLS_MERGE_BLOCKS true
#define GPU_CAPTURES_COOPERATIVE_LAUNCHES true
#define GPU_HAS_CONTEXTS
#define GPU_HAS_HOST_FUNCTIONS
#define GPU_HAS_WARPGROUP_KERNELS

#ifdef __cplusplus
extern "C" {
#endif
/* Lets a kernel have this much dynamic shared memory in the current context. */
cudaError_t raise_shared_limit(const void *kernel, int bytes);
#ifdef __cplusplus
}

template <class Arguments>
cudaError_t vendor_load(void (*kernel)(Arguments)) {
    cudaFuncAttributes unused;
    return cudaFuncGetAttributes(&unused, reinterpret_cast<const void *>(kernel));
}

template <class Arguments>
cudaError_t launch_as_configured(void (*kernel)(Arguments), const cudaLaunchConfig_t &config,
                                 const Arguments &arguments) {
    const void *function = reinterpret_cast<const void *>(kernel);
    if (config.dynamicSmemBytes > 48 * 1024) {
        const cudaError_t raised = raise_shared_limit(function, int(config.dynamicSmemBytes));
        if (raised != cudaSuccess) {
            return raised;
        }
    }
    void *pointers[] = {const_cast<Arguments *>(&arguments)};
    return cudaLaunchKernelExC(&config, function, pointers);
}

template <class Arguments>
cudaError_t vendor_launch(void (*kernel)(Arguments), unsigned blocks, unsigned threads, size_t shared_bytes,
                          cudaStream_t stream, const Arguments &arguments, bool is_dependent,
                          unsigned layers) {
    cudaLaunchAttribute overlap = {};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    return launch_as_configured(
        kernel, {dim3(blocks, layers), dim3(threads), shared_bytes, stream, &overlap, is_dependent ? 1U : 0U},
        arguments);
}

// All blocks of a cooperative launch are resident at once, so they may wait for one another.
template <class Arguments>
cudaError_t vendor_launch_cooperative(void (*kernel)(Arguments), unsigned blocks, unsigned threads,
                                      size_t shared_bytes, cudaStream_t stream, const Arguments &arguments) {
    cudaLaunchAttribute together = {};
    together.id = cudaLaunchAttributeCooperative;
    together.val.cooperative = 1;
    return launch_as_configured(kernel, {dim3(blocks), dim3(threads), shared_bytes, stream, &together, 1},
                                arguments);
}
#endif

#endif
