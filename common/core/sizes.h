/* Arithmetic on sizes, which are never negative. */
#ifndef CROSSGEMM_SIZES_H
#define CROSSGEMM_SIZES_H

#include <stdint.h>

static inline int64_t min64(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t ceil_div(int64_t x, int64_t unit) {
    return x / unit + (x % unit != 0);
}

static inline int64_t round_up64(int64_t x, int64_t unit) {
    return ceil_div(x, unit) * unit;
}

#endif
