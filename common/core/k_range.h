/* A range of k, outside which some vectors hold only zeros. */
#ifndef CROSSGEMM_K_RANGE_H
#define CROSSGEMM_K_RANGE_H

#include <crossgemm.h>

/* It runs from `first` up to `end`, which it leaves out. */
typedef struct {
    int32_t first, end;
} k_range;

/* Every empty range has this form, so that joining it to another changes nothing. */
GEMM_INLINE k_range empty_range(void) {
    const k_range range = {INT32_MAX, 0};
    return range;
}

GEMM_INLINE int32_t range_length(k_range range) {
    return range.first < range.end ? range.end - range.first : 0;
}

/* Gives the shortest range that holds both. */
GEMM_INLINE k_range joined_range(k_range a, k_range b) {
    const k_range range = {a.first < b.first ? a.first : b.first, a.end > b.end ? a.end : b.end};
    return range;
}

GEMM_INLINE k_range common_range(k_range a, k_range b) {
    const k_range range = {a.first > b.first ? a.first : b.first, a.end < b.end ? a.end : b.end};
    return range.first < range.end ? range : empty_range();
}

#endif
