/* Casts to IEEE binary16 in four rounding modes: the same bits in C, C++, CUDA and HIP, on host and device.
 * Each rounds once, and gives 0x7FFF for every NaN. */
#ifndef CROSSGEMM_HALF_H
#define CROSSGEMM_HALF_H

#include <crossgemm/detail/rounding.h>

typedef struct gemm_half {
    uint16_t bits;
} gemm_half;

GEMM_INLINE gemm_half gemm_u16_as_half(uint16_t bits) {
    const gemm_half half = {bits};
    return half;
}

GEMM_INLINE gemm_half gemm_i16_as_half(int16_t bits) {
    return gemm_u16_as_half((uint16_t)bits);
}

GEMM_INLINE gemm_half gemm_f64_to_half(double x, gemm_rounding r) {
    return gemm_u16_as_half(gemm_detail_narrow(GEMM_DETAIL_HALF, gemm_detail_f64_bits(x), 11, 52, r));
}

GEMM_INLINE gemm_half gemm_f32_to_half(float x, gemm_rounding r) {
#ifdef GEMM_TARGET_CONVERSIONS
    return gemm_u16_as_half(gemm_detail_hardware_f32_to_half(x, r));
#else
    return gemm_u16_as_half(gemm_detail_narrow(GEMM_DETAIL_HALF, gemm_detail_f32_bits(x), 8, 23, r));
#endif
}

GEMM_INLINE gemm_half gemm_i32_to_half(int32_t x, gemm_rounding r) {
#ifdef GEMM_TARGET_CONVERSIONS
    /* Float rounds only integers that are far beyond the range of half, so this still rounds once. */
    return gemm_f32_to_half((float)x, r);
#else
    const uint32_t magnitude = x < 0 ? 0U - (uint32_t)x : (uint32_t)x;
    return gemm_u16_as_half(gemm_detail_round(GEMM_DETAIL_HALF, x < 0, magnitude, 0, r));
#endif
}

/* Integers beyond 32 bits overflow just as the nearest 32-bit one does. */
GEMM_INLINE gemm_half gemm_i64_to_half(int64_t x, gemm_rounding r) {
    return gemm_i32_to_half(x > INT32_MAX ? INT32_MAX : x < INT32_MIN ? INT32_MIN : (int32_t)x, r);
}

GEMM_INLINE gemm_half gemm_u64_to_half(uint64_t x, gemm_rounding r) {
    return gemm_i32_to_half(x > INT32_MAX ? INT32_MAX : (int32_t)x, r);
}

GEMM_INLINE gemm_half gemm_u32_to_half(uint32_t x, gemm_rounding r) {
    return gemm_u64_to_half(x, r);
}

GEMM_INLINE gemm_half gemm_i16_to_half(int16_t x, gemm_rounding r) {
    return gemm_i32_to_half(x, r);
}

GEMM_INLINE gemm_half gemm_u16_to_half(uint16_t x, gemm_rounding r) {
    return gemm_i32_to_half(x, r);
}

/* Exact. A NaN keeps its sign and payload. */
GEMM_INLINE float gemm_half_to_f32(gemm_half x) {
    const uint32_t sign = (uint32_t)(x.bits & 0x8000U) << 16;
    const uint32_t magnitude = x.bits & 0x7FFFU;
    if (magnitude < 0x0400U) {
        return gemm_detail_bits_f32(sign |
                                    gemm_detail_f32_bits((float)(int32_t)magnitude * (1.0F / 16777216.0F)));
    }
    const uint32_t rebias = magnitude >= 0x7C00U ? 255U - 31U : 127U - 15U;
    return gemm_detail_bits_f32(sign | ((magnitude << 13) + (rebias << 23)));
}

#endif
