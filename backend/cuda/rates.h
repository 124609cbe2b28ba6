#ifndef CROSSGEMM_RATES_H
#define CROSSGEMM_RATES_H

#include "plan/device_info.h"

/* What the runtime reports about a chip. A figure that it does not know is 0. */
typedef struct {
    const char *name;
    int capability; /* 86 stands for 8.6. */
    int multiprocessors;
    double hertz, bytes_a_second;
    int f32_per_f64; /* The ratio of the f32 peak to the f64 peak. */
} nvidia_chip;

/* Gives the chip's rates when it runs code that was compiled for `arch`. */
device_rates nvidia_rates(const nvidia_chip *chip, int arch);

#endif
