/* Counts bank conflicts in load_shared, store_shared and copy_async. Between two meeting points, the n-th
 * accesses of a wavefront's lanes are taken to be one instruction. */
#ifndef CROSSGEMM_MODEL_BANKS_H
#define CROSSGEMM_MODEL_BANKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    int64_t instructions, lost_cycles;
} bank_count;

/* For tests, while the device is idle. */
void model_start_counting_banks(void);
bank_count model_stop_counting_banks(void);

void banks_note(uintptr_t address, size_t bytes, bool store);
/* The running wavefront's lanes have all stopped. */
void banks_settle(void);

#ifdef __cplusplus
}
#endif

#endif
