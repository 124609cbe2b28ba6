/* Taking all of the device's memory, to make allocations fail. */
#ifndef CROSSGEMM_TEST_EXHAUST_H
#define CROSSGEMM_TEST_EXHAUST_H

#include "harness.h"

typedef struct {
    void *blocks[256];
    int count;
} taken_memory;

static inline void take_all_memory(taken_memory *taken) {
    taken->count = 0;
    for (size_t bytes = (size_t)1 << 40; bytes >= (size_t)1 << 16 && taken->count < COUNT(taken->blocks);) {
        if (gemm_malloc(NULL, &taken->blocks[taken->count], bytes) == GEMM_SUCCESS) {
            ++taken->count;
        } else {
            bytes /= 2;
        }
    }
}

static inline void return_memory(const taken_memory *taken) {
    for (int i = 0; i < taken->count; ++i) {
        CHECK_OK(gemm_free(NULL, taken->blocks[i]));
    }
}

#endif
