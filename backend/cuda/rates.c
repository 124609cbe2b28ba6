/* What the planner may expect of each NVIDIA generation. Only Hopper's figures were measured; the others are
 * NVIDIA's published peaks, the lower one where GeForce and professional cards differ. */
#include "rates.h"

/* Multiply-adds a cycle in one multiprocessor. */
static device_rates per_cycle(int chip) {
    if (chip == 90) {
        return (device_rates){.f64 = 128, .f32 = 128, .tf32 = 620, .f16 = 1240, .i8 = 2450};
    }
    if (chip == 80 || chip == 100) {
        return (device_rates){.f64 = 64, .f32 = chip == 80 ? 64 : 128, .tf32 = 512, .f16 = 1024, .i8 = 2048};
    }
    /* sm_103 has given up most of its int8 along with its f64. */
    return (device_rates){
        .f64 = 2, .f32 = chip == 75 ? 64 : 128, .tf32 = 128, .f16 = 256, .i8 = chip == 103 ? 64 : 1024};
}

device_rates nvidia_rates(int chip, int arch, double unit_cycles, double bytes) {
    device_rates rates = per_cycle(chip);
    /* Older code has only the instructions that Hopper runs at half rate. */
    rates.f64 *= chip == 90 && arch < 90 ? unit_cycles / 2 : unit_cycles;
    rates.f32 *= unit_cycles;
    rates.tf32 *= unit_cycles;
    rates.f16 *= unit_cycles;
    rates.i8 *= chip >= 80 && arch < 80 ? unit_cycles / 2 : unit_cycles;
    rates.bytes = 0.9 * bytes;
    return rates;
}
