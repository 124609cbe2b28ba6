#include "chips.h"

#include "core/error.h"

#include <stdio.h>

/* AMD's published peaks for the MI250, MI300X and MI355X; none was measured. They are by compute unit, since
 * a device may be one partition of a card. gfx950's 16-bit and int8 peaks are twice these, but need
 * instructions that the kernels do not use. */
static const amd_chip chips[] = {
    {"gfx90a", 910, 1.7e9, {.f64 = 128, .f32 = 128, .tf32 = 128, .f16 = 512, .i8 = 512, .bytes = 9.3}},
    {"gfx942", 942, 2.1e9, {.f64 = 128, .f32 = 128, .tf32 = 512, .f16 = 1024, .i8 = 2048, .bytes = 8.3}},
    {"gfx950", 950, 2.4e9, {.f64 = 64, .f32 = 128, .tf32 = 128, .f16 = 1024, .i8 = 2048, .bytes = 13}},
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
    return FAIL(GEMM_NOT_SUPPORTED, "the %s (%s) is not supported: the kernels need gfx90a, gfx942 or gfx950",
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
