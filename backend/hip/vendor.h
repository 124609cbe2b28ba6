/* The HIP runtime, as backend/gpu sees it. */
#ifndef CROSSGEMM_VENDOR_H
#define CROSSGEMM_VENDOR_H

#include <hip/hip_runtime_api.h>

#define GPU(name) hip##name
#define GPU_ALLOCATE_PINNED(memory, bytes) hipHostMalloc(memory, bytes, hipHostMallocMapped)
#define GPU_FREE_PINNED hipHostFree
/* A grid has fewer than 2^32 threads, and a block up to 1024. */
#define GPU_MAX_BLOCKS 0x3FFFFF
#define GPU_PAGE_BYTES 4096
/* HIP's stream-ordered pools are reported to lose stores on gfx1201, and to corrupt the heap if a request
 * fails. */
#define GPU_HAS_POOLS false
#define GPU_POOLS_SURVIVE_RESET false
#define GPU_POOLS_MERGE_BLOCKS false
/* HIP's documentation does not promise that a graph keeps a launch cooperative. */
#define GPU_CAPTURES_COOPERATIVE_LAUNCHES false

#ifdef __cplusplus
template <class Arguments>
hipError_t vendor_load(void (*kernel)(Arguments)) {
    hipFuncAttributes unused;
    return hipFuncGetAttributes(&unused, reinterpret_cast<const void *>(kernel));
}

template <class Arguments>
hipError_t vendor_launch(void (*kernel)(Arguments), unsigned blocks, unsigned threads, size_t shared_bytes,
                         hipStream_t stream, const Arguments &arguments, bool /* is_dependent */,
                         unsigned layers) {
    void *pointer = const_cast<Arguments *>(&arguments);
    return hipLaunchKernel(reinterpret_cast<const void *>(kernel), dim3(blocks, layers), threads, &pointer,
                           shared_bytes, stream);
}

template <class Arguments>
hipError_t vendor_launch_cooperative(void (*kernel)(Arguments), unsigned blocks, unsigned threads,
                                     size_t shared_bytes, hipStream_t stream, const Arguments &arguments) {
    void *pointer = const_cast<Arguments *>(&arguments);
    return hipLaunchCooperativeKernel(reinterpret_cast<const void *>(kernel), dim3(blocks), dim3(threads),
                                      &pointer, unsigned(shared_bytes), stream);
}
#endif

#endif
