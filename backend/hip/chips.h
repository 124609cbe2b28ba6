/* The supported chips. They are told apart by name, because HIP may abort on a kernel without code. */
#ifndef CROSSGEMM_CHIPS_H
#define CROSSGEMM_CHIPS_H

#include "plan/device_info.h"

typedef struct {
    const char *name;
    int arch;        /* The chip's number in the tile table. */
    int units_a_die; /* A die has its own L2. This is 0 if a device is always one die. */
    double hertz;
    device_rates per_cycle; /* The rates of one compute unit. */
} amd_chip;

/* `target` is the runtime's, as in "gfx90a:sramecc+:xnack-". `built` is a list, as in "gfx90a gfx942". */
gemm_status identify_chip(const char *product, const char *target, const char *built, const amd_chip **chip);

/* XNACK lets a kernel retry after a page fault. Without it, managed memory never moves to the device by
 * itself. */
static inline bool has_xnack(const char *target) {
    return strstr(target, ":xnack+") != NULL;
}

device_rates amd_rates(const amd_chip *chip, int units);

/* Sets what the int8 kernel's launch goes by. The device must have its compute units already. */
void describe_int8_hardware(const amd_chip *chip, gemm_device *device);

#endif
