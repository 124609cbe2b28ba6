#include "cards.h"

#include "../../backend/hip/chips.h"
#include "../../backend/hip/tilings.h"
#include "harness.h"

#include <stdio.h>

gemm_device describe_amd(const char *name, const char *target, int compute_units, int shared_kib,
                         int cache_mib) {
    const amd_chip *chip;
    CHECK_OK(identify_chip(name, target, target, &chip));
    gemm_device device = {.arch = chip->arch,
                          .compute_units = compute_units,
                          .lanes = chip->arch >= 1100 ? 32 : 64,
                          .shared_bytes = (int64_t)shared_kib << 10,
                          .cache_bytes = (int64_t)cache_mib << 20,
                          .tilings = tilings,
                          .tiling_count = TILING_COUNT,
                          .rates = amd_rates(chip, compute_units),
                          .costs = &h100_costs};
    describe_int8_hardware(chip, &device);
    snprintf(device.description, sizeof device.description, "%s (%s)", name, target);
    return device;
}
