#include "cards.h"

#include "../../backend/cuda/hopper/plan.h"
#include "../../backend/cuda/tilings.h"

#include <stdio.h>

gemm_device describe_nvidia(nvidia_chip chip, int shared_kib, int cache_mib) {
    gemm_device device = {.arch = chip.capability,
                          .compute_units = chip.multiprocessors,
                          .lanes = 32,
                          .shared_bytes = (int64_t)shared_kib << 10,
                          .cache_bytes = (int64_t)cache_mib << 20,
                          .tilings = tilings,
                          .tiling_count = TILING_COUNT,
                          .own_kernels = chip.capability == 90 ? &hopper_kernels : NULL,
                          .rates = nvidia_rates(&chip, chip.capability),
                          .costs = &h100_costs,
                          .is_timed = true};
    snprintf(device.description, sizeof device.description, "%s (sm_%d)", chip.name, chip.capability);
    return device;
}

gemm_device describe_h100(void) {
    return describe_nvidia((nvidia_chip){"NVIDIA H100 80GB HBM3", 90, 132, 1.98e9, 3.35e12, 2}, 227, 50);
}
