#include "chips.h"

#include "core/error.h"
#include "core/sizes.h"

#include <stdio.h>

/* AMD's published peaks for the MI250, MI300X, MI355X, RX 7900 XTX, RX 7800 XT, Radeon 8060S, RX 9060 XT and
 * RX 9070 XT; none was measured. They are by compute unit, since a device may be one partition of a card. On
 * RDNA, HIP counts a workgroup processor of two compute units as one, and each of its four SIMDs is taken to
 * do one f64 multiply-add a cycle. gfx950's 16-bit peak is twice this, but needs instructions that the
 * kernels do not use. */
static const amd_chip chips[] = {
    {"gfx90a", 910, 0, 1.7e9, {.f64 = 128, .f32 = 128, .tf32 = 128, .f16 = 128, .i8 = 512, .bytes = 9.3}},
    {"gfx942", 942, 38, 2.1e9, {.f64 = 128, .f32 = 128, .tf32 = 512, .f16 = 1024, .i8 = 2048, .bytes = 8.3}},
    {"gfx950", 950, 32, 2.4e9, {.f64 = 64, .f32 = 128, .tf32 = 128, .f16 = 1024, .i8 = 4096, .bytes = 13}},
    {"gfx1100", 1100, 0, 2.5e9, {.f64 = 4, .f32 = 256, .tf32 = 256, .f16 = 512, .i8 = 512, .bytes = 8}},
    {"gfx1101", 1100, 0, 2.43e9, {.f64 = 4, .f32 = 256, .tf32 = 256, .f16 = 512, .i8 = 512, .bytes = 8.6}},
    {"gfx1151", 1100, 0, 2.9e9, {.f64 = 4, .f32 = 256, .tf32 = 256, .f16 = 512, .i8 = 512, .bytes = 4.4}},
    {"gfx1200", 1200, 0, 3.13e9, {.f64 = 4, .f32 = 256, .tf32 = 256, .f16 = 1024, .i8 = 2048, .bytes = 6.4}},
    {"gfx1201", 1200, 0, 2.97e9, {.f64 = 4, .f32 = 256, .tf32 = 256, .f16 = 1024, .i8 = 2048, .bytes = 6.7}},
};

gemm_status identify_chip(const char *product, const char *target, const char *built, const amd_chip **chip) {
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(target, ":"), target);
    for (size_t i = 0; i < sizeof chips / sizeof *chips; ++i) {
        if (strcmp(name, chips[i].name) == 0) {
            *chip = &chips[i];
            return strstr(built, name) != NULL
                       ? GEMM_SUCCESS
                       : FAIL(GEMM_NOT_SUPPORTED,
                              "this build has no code for the %s (%s), only for %s; add it to "
                              "CMAKE_HIP_ARCHITECTURES",
                              product, name, built);
        }
    }
    return FAIL(GEMM_NOT_SUPPORTED,
                "the %s (%s) is not supported: the kernels need gfx90a, gfx942, gfx950, "
                "gfx1100, gfx1101, gfx1151, gfx1200 or gfx1201",
                product, name);
}

device_rates amd_rates(const amd_chip *chip, int units) {
    const double cycles = chip->hertz * units;
    const device_rates *each = &chip->per_cycle;
    return (device_rates){.f64 = each->f64 * cycles,
                          .f32 = each->f32 * cycles,
                          .tf32 = each->tf32 * cycles,
                          .f16 = each->f16 * cycles,
                          .i8 = each->i8 * cycles,
                          .bytes = each->bytes * cycles};
}

void describe_int8_hardware(const amd_chip *chip, gemm_device *device) {
    device->has_async_copy = chip->arch == 950;
    device->dies = chip->units_a_die > 0 ? (int)ceil_div(device->compute_units, chip->units_a_die) : 1;
}
