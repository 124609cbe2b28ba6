/* The parts of the backend that are particular to CUDA: errors, device properties and pointer queries. */
#include "driver.h"
#include "gpu.h"
#include "hopper/plan.h"
#include "probe.h"
#include "rates.h"
#include "tilings.h"

#include <cuda.h>
#include <pthread.h>
#include <stdio.h>

const char *gemm_backend(void) {
    return "cuda";
}

static gemm_status explain_driver(void) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (driver == 0) {
        return FAIL(GEMM_NO_DEVICE, "no GPU was found: no NVIDIA driver is installed");
    }
    return FAIL(GEMM_NO_DEVICE,
                "the NVIDIA driver is too old: it supports CUDA %d.%d, and this library was built with %d.%d",
                driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
}

gemm_status vendor_check(cudaError_t result, const char *doing) {
    if (result == cudaSuccess) {
        return GEMM_SUCCESS;
    }
    cudaGetLastError();
    switch (result) {
    case cudaErrorInsufficientDriver:
    case cudaErrorCallRequiresNewerDriver:
    case cudaErrorUnsupportedPtxVersion:
        return explain_driver();
    case cudaErrorNoDevice:
    case cudaErrorStubLibrary:
        return FAIL(GEMM_NO_DEVICE, "no GPU was found: %s", cudaGetErrorString(result));
    case cudaErrorInitializationError:
        return FAIL(GEMM_NO_DEVICE, "CUDA cannot start in this process, as happens after a fork");
    case cudaErrorDevicesUnavailable:
    case cudaErrorSystemDriverMismatch:
    case cudaErrorSystemNotReady:
    case cudaErrorCompatNotSupportedOnDevice:
        return FAIL(GEMM_NO_DEVICE, "the GPU cannot be used: %s", cudaGetErrorString(result));
    case cudaErrorMemoryAllocation:
        return FAIL(GEMM_OUT_OF_MEMORY, "%s: out of memory", doing);
    default:
        return FAIL(GEMM_DEVICE_ERROR, "%s: %s (%s)", doing, cudaGetErrorString(result),
                    cudaGetErrorName(result));
    }
}

gemm_status backend_describe(int index, gemm_device *device) {
    struct cudaDeviceProp chip;
    TRY(vendor_check(cudaGetDeviceProperties(&chip, index), "describing the device"));
    bool has_wgmma;
    const cudaError_t probed = probe_compiled_code(&device->arch, &has_wgmma);
    if (probed == cudaErrorNoKernelImageForDevice || probed == cudaErrorInvalidDeviceFunction) {
        cudaGetLastError();
        return FAIL(GEMM_NOT_SUPPORTED,
                    "this build has no code for the %s (sm_%d%d); sm_75 and later can be added to "
                    "CMAKE_CUDA_ARCHITECTURES",
                    chip.name, chip.major, chip.minor);
    }
    TRY(vendor_check(probed, "loading the kernels"));
    int kilohertz;
    int memory_kilohertz;
    TRY(vendor_check(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, index),
                     "describing the device"));
    TRY(vendor_check(cudaDeviceGetAttribute(&memory_kilohertz, cudaDevAttrMemoryClockRate, index),
                     "describing the device"));
    int f32_per_f64;
    TRY(vendor_check(cudaDeviceGetAttribute(&f32_per_f64, cudaDevAttrSingleToDoublePrecisionPerfRatio, index),
                     "describing the device"));
    device->compute_units = chip.multiProcessorCount;
    device->lanes = chip.warpSize;
    device->cache_bytes = chip.l2CacheSize;
    const nvidia_chip reported = {chip.name,
                                  10 * chip.major + chip.minor,
                                  chip.multiProcessorCount,
                                  1e3 * kilohertz,
                                  2e3 * memory_kilohertz * chip.memoryBusWidth / 8,
                                  f32_per_f64};
    device->rates = nvidia_rates(&reported, device->arch);
    device->own_kernels = has_wgmma && device->compute_units >= 2 ? &hopper_kernels : NULL;
    device->is_timed = true;
    device->is_untried = reported.capability != 90;
    /* Drivers before 12.3 cannot capture a dependent launch, and a CUDA 12 build may run on one. */
    device->has_dependent_launch = device->arch >= 90 && CUDART_VERSION >= 13000;
    device->has_async_copy = device->arch >= 80;
    /* Other chips may reach pageable memory too, but by page faults, which are slower than staging. */
    device->shares_host_memory = chip.pageableMemoryAccess && chip.pageableMemoryAccessUsesHostPageTables;
    device->shared_bytes = (int64_t)chip.sharedMemPerBlockOptin;
    device->tilings = tilings;
    device->tiling_count = TILING_COUNT;
    snprintf(device->description, sizeof device->description,
             "%s (sm_%d%d, %d multiprocessors, %zu GiB; code for sm_%d)", chip.name, chip.major, chip.minor,
             device->compute_units, chip.totalGlobalMem >> 30, device->arch);
    return GEMM_SUCCESS;
}

memory_kind backend_locate(int index, const void *pointer) {
    struct cudaPointerAttributes found;
    if (cudaPointerGetAttributes(&found, pointer) != cudaSuccess) {
        cudaGetLastError();
        return MEMORY_HOST;
    }
    if (found.type == cudaMemoryTypeDevice) {
        return found.device == index ? MEMORY_DEVICE : MEMORY_OTHER_DEVICE;
    }
    if (found.type == cudaMemoryTypeManaged) {
        return MEMORY_MANAGED;
    }
    /* In a thread that has no context yet, devicePointer is NULL. */
    const bool has_same_address = found.devicePointer == pointer || found.devicePointer == NULL;
    return found.type == cudaMemoryTypeHost && has_same_address ? MEMORY_PINNED : MEMORY_HOST;
}

void *find_driver_function(const char *name) {
    void *function = NULL;
#if CUDART_VERSION >= 12050
    cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault, NULL);
#else
    cudaGetDriverEntryPoint(name, &function, cudaEnableDefault, NULL);
#endif
    return function;
}

static CUresult (*get_pointer_attribute)(void *value, CUpointer_attribute attribute, CUdeviceptr pointer);

static void find_get_pointer_attribute(void) {
    void *function = find_driver_function("cuPointerGetAttribute");
    memcpy(&get_pointer_attribute, &function, sizeof function);
}

void vendor_widen_to_allocation(memory_range *range) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_get_pointer_attribute);
    CUdeviceptr start;
    size_t bytes;
    if (get_pointer_attribute != NULL &&
        get_pointer_attribute(&start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, range->start) == CUDA_SUCCESS &&
        get_pointer_attribute(&bytes, CU_POINTER_ATTRIBUTE_RANGE_SIZE, range->start) == CUDA_SUCCESS) {
        *range = (memory_range){start, bytes, range->kind};
    }
}
