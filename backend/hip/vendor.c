/* The parts of the backend that are particular to HIP: errors, device properties and pointer queries. */
#include "chips.h"
#include "gpu.h"
#include "tilings.h"

#include <stdio.h>

const char *gemm_backend(void) {
    return "hip";
}

gemm_status vendor_check(hipError_t result, const char *doing) {
    if (result == hipSuccess) {
        return GEMM_SUCCESS;
    }
    (void)hipGetLastError();
    if (result == hipErrorNoDevice) {
        return FAIL(GEMM_NO_DEVICE,
                    "no GPU was found: HIP needs the amdgpu driver, and access to /dev/kfd and /dev/dri");
    }
    if (result == hipErrorInsufficientDriver) {
        return FAIL(GEMM_NO_DEVICE, "the amdgpu driver is too old for this ROCm");
    }
    return result == hipErrorOutOfMemory ? FAIL(GEMM_OUT_OF_MEMORY, "%s: out of memory", doing)
                                         : FAIL(GEMM_DEVICE_ERROR, "%s: %s (%s)", doing,
                                                hipGetErrorString(result), hipGetErrorName(result));
}

gemm_status backend_describe(int index, gemm_device *device) {
    hipDeviceProp_t chip;
    TRY(vendor_check(hipGetDeviceProperties(&chip, index), "describing the device"));
    const amd_chip *known;
    TRY(identify_chip(chip.name, chip.gcnArchName, BUILT_ARCHITECTURES, &known));
    device->arch = known->arch;
    device->compute_units = chip.multiProcessorCount;
    device->lanes = chip.warpSize;
    device->cache_bytes = chip.l2CacheSize;
    device->rates = amd_rates(known, device->compute_units);
    describe_int8_hardware(known, device);
    device->shared_bytes = (int64_t)chip.sharedMemPerBlock;
    device->shares_host_memory = chip.integrated && chip.pageableMemoryAccess;
    device->stages_managed_memory = !chip.integrated && !has_xnack(chip.gcnArchName);
    device->is_untried = true;
    device->tilings = tilings;
    device->tiling_count = TILING_COUNT;
    snprintf(device->description, sizeof device->description, "%s (%.64s, %d compute units, %zu GiB)",
             chip.name, chip.gcnArchName, device->compute_units, chip.totalGlobalMem >> 30);
    return GEMM_SUCCESS;
}

memory_kind backend_locate(int index, const void *pointer) {
    /* For ordinary host memory ROCm 5 fails, and later versions say "unregistered". */
    hipPointerAttribute_t found = {0};
    if (hipPointerGetAttributes(&found, pointer) != hipSuccess) {
        (void)hipGetLastError();
        return MEMORY_HOST;
    }
#if HIP_VERSION_MAJOR >= 6
    const hipMemoryType type = found.type;
#else
    const hipMemoryType type = found.memoryType;
#endif
    if (found.isManaged) {
        return MEMORY_MANAGED;
    }
    if (type == hipMemoryTypeDevice) {
        return found.device == index ? MEMORY_DEVICE : MEMORY_OTHER_DEVICE;
    }
    return type == hipMemoryTypeHost && found.devicePointer == pointer ? MEMORY_PINNED : MEMORY_HOST;
}

void vendor_widen_to_allocation(memory_range *range) {
    hipDeviceptr_t pointer;
    memcpy(&pointer, &range->start, sizeof pointer);
    hipDeviceptr_t start;
    size_t bytes;
    if (hipMemGetAddressRange(&start, &bytes, pointer) == hipSuccess) {
        *range = (memory_range){(uintptr_t)start, bytes, range->kind};
    } else {
        (void)hipGetLastError();
    }
}

/* HIP's user objects have not been tried, and may not last through clones and updates of a graph. Freeing a
 * workspace too early would give wrong results, so it is kept. */
bool backend_can_follow_graphs(void) {
    return false;
}

gemm_status backend_post_when_graph_ends(void *stream, sem_t *semaphore, uint64_t *capture_id) {
    hipStreamCaptureStatus state;
    unsigned long long id = 0;
    const hipError_t result = hipStreamGetCaptureInfo(stream, &state, &id);
    *capture_id = id;
    return vendor_check(result, "querying the capture");
}
