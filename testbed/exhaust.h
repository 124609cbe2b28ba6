/* Taking the device's memory, to make allocations fail. */
#ifndef CROSSGEMM_TESTBED_EXHAUST_H
#define CROSSGEMM_TESTBED_EXHAUST_H

#include <crossgemm.h>

enum { MOST_TAKEN_BLOCKS = 256 };

typedef struct {
    void *blocks[MOST_TAKEN_BLOCKS];
    int count;
} taken_memory;

static inline void return_memory(const taken_memory *taken) {
    for (int i = 0; i < taken->count; ++i) {
        gemm_free(NULL, taken->blocks[i]);
    }
}

/* Allocates all of the device's memory but `bytes_left`, including what the library holds as idle workspace.
 */
static inline void take_memory_but(int64_t bytes_left, taken_memory *taken) {
    void *left = NULL;
    taken->count = 0;
    if (gemm_malloc(NULL, &left, (size_t)bytes_left) != GEMM_SUCCESS || strcmp(gemm_backend(), "cpu") == 0) {
        gemm_free(NULL, left);
        return;
    }
    for (size_t bytes = (size_t)1 << 40; bytes >= (size_t)1 << 16 && taken->count < MOST_TAKEN_BLOCKS;) {
        if (gemm_malloc(NULL, &taken->blocks[taken->count], bytes) == GEMM_SUCCESS) {
            ++taken->count;
        } else {
            bytes /= 2;
        }
    }
    gemm_free(NULL, left);
}

#endif
