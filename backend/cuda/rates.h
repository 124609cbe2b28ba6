#ifndef CROSSGEMM_RATES_H
#define CROSSGEMM_RATES_H

#include "plan/device_info.h"

/* This is what the runtime reports. A figure that it does not know is 0. */
typedef struct {
    const char *name;
    int capability; /* 86 stands for 8.6. */
    int multiprocessors;
    double hertz, bytes_a_second;
    int f32_per_f64; /* This is the ratio of its peaks in the two types. */
} nvidia_chip;

/* The chip runs code that was compiled for `arch`. */
device_rates nvidia_rates(const nvidia_chip *chip, int arch);

#endif
