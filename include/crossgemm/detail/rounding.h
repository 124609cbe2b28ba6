/* Rounding to the 16-bit formats, in integers so that no FPU mode or compiler flag changes a bit. */
#ifndef CROSSGEMM_DETAIL_ROUNDING_H
#define CROSSGEMM_DETAIL_ROUNDING_H

#include <crossgemm/detail/target.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef enum { GEMM_ROUND_NEAREST, GEMM_ROUND_ZERO, GEMM_ROUND_DOWN, GEMM_ROUND_UP } gemm_rounding;

/* A 16-bit format is named by its count of fraction bits. */
enum { GEMM_DETAIL_HALF = 10, GEMM_DETAIL_BF16 = 7, GEMM_DETAIL_NAN = 0x7FFF };

GEMM_INLINE uint32_t gemm_detail_f32_bits(float x) {
    uint32_t bits;
    GEMM_MEMCPY(&bits, &x, sizeof bits);
    return bits;
}

GEMM_INLINE uint64_t gemm_detail_f64_bits(double x) {
    uint64_t bits;
    GEMM_MEMCPY(&bits, &x, sizeof bits);
    return bits;
}

GEMM_INLINE float gemm_detail_bits_f32(uint32_t bits) {
    float x;
    GEMM_MEMCPY(&x, &bits, sizeof x);
    return x;
}

#ifdef GEMM_TARGET_CONVERSIONS
#include GEMM_TARGET_CONVERSIONS
#else
GEMM_INLINE int gemm_detail_leading_zeros(uint64_t x) {
    return __builtin_clzll(x);
}
#endif

GEMM_INLINE uint32_t gemm_detail_infinity(int format) {
    return 0x8000U - (1U << format);
}

/* Rounds magnitude * 2^exponent once. Every conversion and operator ends here. */
GEMM_INLINE uint16_t gemm_detail_round(int format, bool negative, uint64_t magnitude, int exponent,
                                       gemm_rounding r) {
    const uint32_t sign = negative ? 0x8000U : 0U;
    if (magnitude == 0) {
        return (uint16_t)sign;
    }
    const int zeros = gemm_detail_leading_zeros(magnitude);
    const uint64_t normalised = magnitude << zeros;
    /* 30 bits suffice, once the last of them remembers whether any lower bit was set. */
    const uint32_t top = (uint32_t)(normalised >> 34) | ((normalised << 30) != 0 ? 1U : 0U);

    const int bias = (1 << (14 - format)) - 1;
    const int biased = exponent + 63 - zeros + bias;
    const int below_normal = biased < 1 ? 1 - biased : 0;
    const int dropped = 29 - format + below_normal < 31 ? 29 - format + below_normal : 31;
    const uint32_t dropped_mask = (1U << dropped) - 1U;

    const bool outward = r == (negative ? GEMM_ROUND_DOWN : GEMM_ROUND_UP);
    const uint32_t to_even = (dropped_mask >> 1) + ((top >> dropped) & 1U);
    const uint32_t increment = r == GEMM_ROUND_NEAREST ? to_even : outward ? dropped_mask : 0U;
    /* The leading bit, and any carry, add into the exponent field. */
    const uint32_t bits = ((uint32_t)(biased + below_normal - 1) << format) + ((top + increment) >> dropped);
    const uint32_t largest = gemm_detail_infinity(format) - (r == GEMM_ROUND_NEAREST || outward ? 0U : 1U);
    return (uint16_t)(sign | (bits < largest ? bits : largest));
}

/* Rounds the IEEE number whose fields have the given widths. */
GEMM_INLINE uint16_t gemm_detail_narrow(int format, uint64_t bits, int exponent_bits, int fraction_bits,
                                        gemm_rounding r) {
    const bool negative = (bits >> (exponent_bits + fraction_bits)) != 0;
    const uint64_t leading_bit = (uint64_t)1 << fraction_bits;
    const uint64_t fraction = bits & (leading_bit - 1U);
    const int all_ones = (1 << exponent_bits) - 1;
    const int field = (int)(bits >> fraction_bits) & all_ones;
    if (field == all_ones) {
        const uint32_t infinity = (negative ? 0x8000U : 0U) | gemm_detail_infinity(format);
        return fraction != 0 ? (uint16_t)GEMM_DETAIL_NAN : (uint16_t)infinity;
    }
    const int exponent = (field != 0 ? field : 1) - all_ones / 2 - fraction_bits;
    return gemm_detail_round(format, negative, field != 0 ? fraction | leading_bit : fraction, exponent, r);
}

#endif
