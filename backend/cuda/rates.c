/* What the planner may expect of each NVIDIA generation. Only the H100's figures were measured; the others
 * are published peaks, the lower one where GeForce and professional cards differ. */
#include "rates.h"

#include <ctype.h>

/* Jetson Thor reports no memory clock. This is its published bandwidth, and a modest clock. */
#define UNREPORTED_BYTES_A_SECOND 273e9
#define UNREPORTED_HERTZ 1.5e9

/* Matches a whole model number, so that "H20" does not match an H200. */
static bool is_model(const nvidia_chip *chip, const char *model) {
    const char *found = strstr(chip->name, model);
    return found != NULL && !isdigit((unsigned char)found[strlen(model)]);
}

/* The H20 and H800 have slower units than an H100, and only their names tell them from one. */
static device_rates hopper_per_cycle(const nvidia_chip *chip) {
    const bool is_h20 = is_model(chip, "H20");
    const double share = is_h20 ? 0.25 : 1;
    return (device_rates){.f64 = is_h20 || is_model(chip, "H800") ? 2 : 128,
                          .f32 = 128,
                          .tf32 = 620 * share,
                          .f16 = 1240 * share,
                          .i8 = 2450 * share};
}

/* Only chips for data centres have fast f64, and those have had the wider tensor cores too. */
static device_rates per_cycle_by_ratio(int f32_per_f64) {
    const double f64 = f32_per_f64 > 0 ? 128.0 / f32_per_f64 : 2;
    return f64 >= 16 ? (device_rates){.f64 = f64, .f32 = 128, .tf32 = 512, .f16 = 1024, .i8 = 2048}
                     : (device_rates){.f64 = f64, .f32 = 128, .tf32 = 128, .f16 = 256, .i8 = 1024};
}

/* Multiply-adds a cycle in one multiprocessor. */
static device_rates per_cycle(const nvidia_chip *chip) {
    switch (chip->capability) {
    case 75:
        return (device_rates){.f64 = 2, .f32 = 64, .tf32 = 128, .f16 = 256, .i8 = 1024};
    case 80:
        return (device_rates){.f64 = 64, .f32 = 64, .tf32 = 512, .f16 = 1024, .i8 = 2048};
    case 90:
        return hopper_per_cycle(chip);
    case 100:
        return (device_rates){.f64 = 64, .f32 = 128, .tf32 = 512, .f16 = 1024, .i8 = 2048};
    case 103:
        /* Blackwell Ultra has given up most of its int8 along with its f64. */
        return (device_rates){.f64 = 2, .f32 = 128, .tf32 = 512, .f16 = 1024, .i8 = 256};
    case 101: /* Jetson Thor is sm_101 before CUDA 13, and sm_110 from then on. */
    case 110:
        return (device_rates){.f64 = 2, .f32 = 128, .tf32 = 512, .f16 = 1024, .i8 = 2048};
    default:
        return per_cycle_by_ratio(chip->f32_per_f64);
    }
}

device_rates nvidia_rates(const nvidia_chip *chip, int arch) {
    const double cycles = (chip->hertz > 0 ? chip->hertz : UNREPORTED_HERTZ) * chip->multiprocessors;
    device_rates rates = per_cycle(chip);
    /* Code for older chips has only the f64 instruction that Hopper runs at half rate. */
    rates.f64 *= chip->capability == 90 && arch < 90 ? cycles / 2 : cycles;
    rates.fma = rates.f32 * cycles;
    /* Hopper's code multiplies f32 data on the f64 units, in all but its TILING_FMA rows. */
    rates.f32 = arch == 90 ? rates.f64 : rates.fma;
    rates.tf32 *= cycles;
    rates.f16 *= cycles;
    rates.i8 *= chip->capability >= 80 && arch < 80 ? cycles / 2 : cycles;
    rates.bytes = 0.9 * (chip->bytes_a_second > 0 ? chip->bytes_a_second : UNREPORTED_BYTES_A_SECOND);
    return rates;
}
