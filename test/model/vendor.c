/* The model as a device. */
#include "allocations.h"
#include "fault.h"
#include "gpu.h"
#include "queue.h"
#include "tilings.h"

#include <stdio.h>
#include <stdlib.h>

const char *gemm_backend(void) {
    return "model";
}

modelError_t modelGetDeviceCount(int *count) {
    *count = 1;
    return modelSuccess;
}

modelError_t modelGetDevice(int *index) {
    *index = 0;
    return modelSuccess;
}

modelError_t modelSetDevice(int index) {
    return index == 0 ? modelSuccess : modelErrorInvalidValue;
}

modelError_t modelGetLastError(void) {
    return modelSuccess;
}

gemm_status vendor_check(modelError_t result, const char *doing) {
    static const char *const texts[] = {
        [modelErrorInvalidValue] = "invalid value",
        [modelErrorInvalidConfiguration] =
            "the grid, the block or its shared memory is beyond the chip's limits",
        [modelErrorMemoryAllocation] = "out of memory",
        [modelErrorCooperativeLaunchTooLarge] = "the blocks cannot all be resident",
        [modelErrorNotSupported] = "the model cannot do that",
        [modelErrorStreamCaptureUnsupported] = "not permitted during a capture",
        [modelErrorStreamCaptureInvalidated] = "the capture was invalidated",
        [modelErrorStreamCaptureImplicit] = "the default stream depends on a capture"};
    if (result == modelSuccess) {
        return GEMM_SUCCESS;
    }
    return FAIL(result == modelErrorMemoryAllocation ? GEMM_OUT_OF_MEMORY : GEMM_DEVICE_ERROR, "%s: %s",
                doing, result == modelErrorLaunchFailure ? model_fault_text() : texts[result]);
}

gemm_status backend_describe(int index, gemm_device *device) {
    device->arch = MODEL_ARCH;
    device->compute_units = MODEL_UNITS;
    device->lanes = MODEL_LANES;
    device->shared_bytes = MODEL_SHARED_BYTES;
    device->has_async_copy = MODEL_ARCH == 80 || MODEL_ARCH == 90 || MODEL_ARCH == 950;
    device->dies = MODEL_ARCH == 942 || MODEL_ARCH == 950 ? 3 : 1;
    device->cache_bytes = 1 << 20;
    /* Few units of ordinary speed, so that small products get the large tiles. */
    device->rates = (device_rates){
        .f64 = 2e11, .f32 = 2e11, .tf32 = 1e12, .f16 = 2e12, .i8 = 4e12, .bytes = 5e10, .fma = 2e11};
    device->stages_managed_memory = MODEL_IS_AMD;
    /* Smoke tests in every test's process would take too long, so they run only if this variable is set. */
    const char *wrong = getenv("MODEL_WRONG");
    device->is_untried = wrong != NULL;
    model_plant(wrong);
    device->tilings = tilings;
    device->tiling_count = TILING_COUNT;
    snprintf(device->description, sizeof device->description, "CPU model of %s", MODEL_NAME);
    return GEMM_SUCCESS;
}

memory_kind backend_locate(int index, const void *pointer) {
    lock_device();
    const allocation_kind kind = allocation_kind_of(pointer);
    unlock_device(modelSuccess);
    return kind == ALLOCATION_DEVICE    ? MEMORY_DEVICE
           : kind == ALLOCATION_MANAGED ? MEMORY_MANAGED
           : kind >= ALLOCATION_PINNED  ? MEMORY_PINNED
                                        : MEMORY_HOST;
}

void vendor_widen_to_allocation(memory_range *range) {
    lock_device();
    allocation_extent(&range->start, &range->bytes);
    unlock_device(modelSuccess);
}
