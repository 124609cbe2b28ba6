/* What a kernel did wrong. It runs on without the faulty step, and the next wait for the device fails. */
#ifndef CROSSGEMM_MODEL_FAULT_H
#define CROSSGEMM_MODEL_FAULT_H

#include <stdbool.h>

/* Keeps only the first of several. */
__attribute__((format(printf, 1, 2))) void model_fault(const char *format, ...);
/* Whether there was one since the last call. */
bool model_take_fault(void);
const char *model_fault_text(void);

#endif
