/* How many bits the modes without a certificate keep of a vector. docs/accuracy.md has the proof, and makes
 * these numbers a promise: GEMM_MATH_REPRODUCIBLE's results depend on them. */
#ifndef CROSSGEMM_FIXED_POINT_H
#define CROSSGEMM_FIXED_POINT_H

#include "types.h"

#include <math.h>

enum {
    /* The bound of a vector's norm counts in units of 2^(e - 15), where e is its largest exponent. */
    NORM_BOUND_BITS = 15,
    /* Up to this k, that bound is at most twice the norm, and its square fits 63 bits. */
    REPRODUCIBLE_MOST_K = 1 << 29
};

/* Gives the least h for which 4^h is at least `count`. */
GEMM_INLINE int ceil_log4(uint64_t count) {
    int h = 0;
    while (h < 32 && (uint64_t)1 << 2 * h < count) {
        ++h;
    }
    return h;
}

/* Gives the largest 2-norm that a scaled vector may have, for moduli of this product P. Rounding adds at most
 * sqrt(k / 2). The margin keeps sums away from P / 2, where the rebuild could misjudge their sign. */
static inline double largest_norm(double product, int64_t k) {
    return sqrt(product / 2) * (1 - 0x1p-20) - sqrt((double)k / 2);
}

/* Gives w of docs/accuracy.md: a scaled vector's 2-norm is at most 2^w. */
static inline int norm_bits(gemm_type type, int64_t k, double tolerance) {
    const int by_precision_and_parts[2][2] = {{27, 26}, {54, 55}};
    const int most = by_precision_and_parts[scalar_size(type) == 8][type_parts(type) - 1];
    if (tolerance == 0) {
        return most;
    }
    const int enough = ceil_log4((uint64_t)k * (uint64_t)type_parts(type)) + 3 - ilogb(fmin(tolerance, 1));
    return enough < most ? enough : most;
}

#endif
