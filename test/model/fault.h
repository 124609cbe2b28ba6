/* What a kernel did wrong. It runs on without the faulty step, and the next wait for the device fails. */
#ifndef CROSSGEMM_MODEL_FAULT_H
#define CROSSGEMM_MODEL_FAULT_H

#include <stdbool.h>

/* Keeps only the first of several. */
__attribute__((format(printf, 1, 2))) void model_fault(const char *format, ...);
/* Whether there was one since the last call. */
bool model_take_fault(void);
const char *model_fault_text(void);

/* After `count` more kernels and copies, none runs and every wait fails. -1 restores the device. */
void model_lose_device_after(int count);
/* Counts one kernel or copy, and says whether it runs. */
bool model_device_works(void);

/* Plays hardware that is wrong without a fault. "f64", "f32", "tf32", "f16", "bf16" or "i8" makes the matrix
 * instructions with such inputs get one term wrong. "stores" makes every kernel do nothing, and "launches"
 * refuses a kernel with over 8 KiB of shared memory. Anything else, or NULL, plants nothing. */
void model_plant(const char *what);
bool model_has_planted(const char *what);

#endif
