/* All 2^32 inputs, as rows that share their high 16 bits. */
#ifndef CROSSGEMM_TEST_ROWS_H
#define CROSSGEMM_TEST_ROWS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { SWEEP_ROWS = 1 << 16, SWEEP_COLUMNS = 1 << 16 };

/* Shares the rows among all of the host's cores. */
void for_each_row(void (*work)(void *job, uint32_t row), void *job);

#ifdef __cplusplus
}
#endif

#endif
