#ifndef CROSSGEMM_RATES_H
#define CROSSGEMM_RATES_H

#include "plan/device_info.h"

/* This is what the runtime reports. A clock or a bandwidth that it does not know is 0. */
typedef struct {
    const char *name;
    int capability; /* 86 stands for 8.6. */
    int multiprocessors;
    double hertz, bytes_a_second;
} nvidia_chip;

/* The chip runs code that was compiled for `arch`. */
device_rates nvidia_rates(const nvidia_chip *chip, int arch);

#endif
