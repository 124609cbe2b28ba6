/* The supported chips. They are told apart by name, because HIP may abort on a kernel without code. */
#ifndef CROSSGEMM_CHIPS_H
#define CROSSGEMM_CHIPS_H

#include "plan/device_info.h"

typedef struct {
    const char *name;
    int arch; /* the tile table's number for it */
    double hertz;
    device_rates per_cycle; /* of one compute unit */
} amd_chip;

/* `target` is as the runtime gives it, "gfx90a:sramecc+:xnack-", and `built` a list such as "gfx90a gfx942".
 */
gemm_status identify_chip(const char *product, const char *target, const char *built, const amd_chip **chip);

device_rates amd_rates(const amd_chip *chip, int units);

#endif
