/* bfloat16 conversions and operators: the same bits in C, C++, CUDA and HIP, on host and device.
 * Arithmetic rounds to nearest even and keeps subnormals. A NaN that it produces is always 0x7FFF. */
#ifndef CROSSGEMM_BFLOAT16_H
#define CROSSGEMM_BFLOAT16_H

#include <crossgemm/detail/rounding.h>

typedef struct gemm_bf16 {
    uint16_t bits;
} gemm_bf16;

GEMM_INLINE gemm_bf16 gemm_u16_as_bf16(uint16_t bits) {
    const gemm_bf16 value = {bits};
    return value;
}

GEMM_INLINE gemm_bf16 gemm_f32_to_bf16(float x, gemm_rounding r) {
#ifdef GEMM_DETAIL_HARDWARE_F32_TO_BF16
    uint16_t bits;
    if (gemm_detail_hardware_f32_to_bf16(x, r, &bits)) {
        return gemm_u16_as_bf16(bits);
    }
#endif
    return gemm_u16_as_bf16(gemm_detail_narrow(GEMM_DETAIL_BF16, gemm_detail_f32_bits(x), 8, 23, r));
}

GEMM_INLINE gemm_bf16 gemm_f64_to_bf16(double x, gemm_rounding r) {
    return gemm_u16_as_bf16(gemm_detail_narrow(GEMM_DETAIL_BF16, gemm_detail_f64_bits(x), 11, 52, r));
}

/* Exact. A NaN keeps its sign and payload. */
GEMM_INLINE float gemm_bf16_to_f32(gemm_bf16 x) {
    return gemm_detail_bits_f32((uint32_t)x.bits << 16);
}

enum { GEMM_DETAIL_BF16_INFINITY = 0x7F80 };

GEMM_INLINE int gemm_detail_bf16_magnitude(gemm_bf16 x) {
    return x.bits & 0x7FFF;
}

GEMM_INLINE bool gemm_detail_bf16_unordered(gemm_bf16 a, gemm_bf16 b) {
    return gemm_detail_bf16_magnitude(a) > GEMM_DETAIL_BF16_INFINITY ||
           gemm_detail_bf16_magnitude(b) > GEMM_DETAIL_BF16_INFINITY;
}

/* An integer that sorts as the number does; both zeros give 0. */
GEMM_INLINE int gemm_detail_bf16_rank(gemm_bf16 x) {
    return x.bits >= 0x8000 ? -gemm_detail_bf16_magnitude(x) : gemm_detail_bf16_magnitude(x);
}

/* A finite magnitude is significand * 2^exponent. */
GEMM_INLINE uint64_t gemm_detail_bf16_significand(int magnitude) {
    return (uint64_t)(magnitude < 0x80 ? magnitude : (magnitude & 0x7F) | 0x80);
}

GEMM_INLINE int gemm_detail_bf16_exponent(int magnitude) {
    return (magnitude < 0x80 ? 1 : magnitude >> 7) - 127 - 7;
}

GEMM_INLINE bool gemm_bf16_eq(gemm_bf16 a, gemm_bf16 b) {
    return !gemm_detail_bf16_unordered(a, b) && gemm_detail_bf16_rank(a) == gemm_detail_bf16_rank(b);
}

GEMM_INLINE bool gemm_bf16_ne(gemm_bf16 a, gemm_bf16 b) {
    return !gemm_bf16_eq(a, b);
}

GEMM_INLINE bool gemm_bf16_lt(gemm_bf16 a, gemm_bf16 b) {
    return !gemm_detail_bf16_unordered(a, b) && gemm_detail_bf16_rank(a) < gemm_detail_bf16_rank(b);
}

GEMM_INLINE bool gemm_bf16_le(gemm_bf16 a, gemm_bf16 b) {
    return !gemm_detail_bf16_unordered(a, b) && gemm_detail_bf16_rank(a) <= gemm_detail_bf16_rank(b);
}

GEMM_INLINE bool gemm_bf16_gt(gemm_bf16 a, gemm_bf16 b) {
    return gemm_bf16_lt(b, a);
}

GEMM_INLINE bool gemm_bf16_ge(gemm_bf16 a, gemm_bf16 b) {
    return gemm_bf16_le(b, a);
}

/* min and max select an argument unchanged, by these rules also for NaN and signed zeros. */
GEMM_INLINE gemm_bf16 gemm_bf16_min(gemm_bf16 a, gemm_bf16 b) {
    return gemm_bf16_lt(a, b) ? a : b;
}

GEMM_INLINE gemm_bf16 gemm_bf16_max(gemm_bf16 a, gemm_bf16 b) {
    return gemm_bf16_lt(a, b) ? b : a;
}

GEMM_INLINE gemm_bf16 gemm_bf16_add(gemm_bf16 a, gemm_bf16 b) {
#ifdef GEMM_DETAIL_HARDWARE_BF16_FMA
    return gemm_u16_as_bf16(gemm_detail_hardware_bf16_fma(a.bits, 0x3F80, b.bits));
#else
    const bool a_leads = gemm_detail_bf16_magnitude(a) >= gemm_detail_bf16_magnitude(b);
    const gemm_bf16 leader = a_leads ? a : b;
    const int large = gemm_detail_bf16_magnitude(leader);
    const int small = gemm_detail_bf16_magnitude(a_leads ? b : a);
    const bool opposed = (a.bits ^ b.bits) >= 0x8000;
    if (large > GEMM_DETAIL_BF16_INFINITY || (opposed && small == GEMM_DETAIL_BF16_INFINITY)) {
        return gemm_u16_as_bf16(GEMM_DETAIL_NAN);
    }
    const int gap = gemm_detail_bf16_exponent(large) - gemm_detail_bf16_exponent(small);
    if (large == GEMM_DETAIL_BF16_INFINITY || gap > 16) {
        return leader;
    }
    const uint64_t aligned = gemm_detail_bf16_significand(large) << gap;
    const uint64_t other = gemm_detail_bf16_significand(small);
    const uint64_t sum = opposed ? aligned - other : aligned + other;
    const bool negative = leader.bits >= 0x8000 && !(opposed && sum == 0);
    return gemm_u16_as_bf16(gemm_detail_round(GEMM_DETAIL_BF16, negative, sum,
                                              gemm_detail_bf16_exponent(small), GEMM_ROUND_NEAREST));
#endif
}

GEMM_INLINE gemm_bf16 gemm_bf16_sub(gemm_bf16 a, gemm_bf16 b) {
    return gemm_bf16_add(a, gemm_u16_as_bf16((uint16_t)(b.bits ^ 0x8000U)));
}

GEMM_INLINE gemm_bf16 gemm_bf16_mul(gemm_bf16 a, gemm_bf16 b) {
#ifdef GEMM_DETAIL_HARDWARE_BF16_FMA
    /* Adding -0 keeps the sign of a zero product. */
    return gemm_u16_as_bf16(gemm_detail_hardware_bf16_fma(a.bits, b.bits, 0x8000));
#else
    const int x = gemm_detail_bf16_magnitude(a);
    const int y = gemm_detail_bf16_magnitude(b);
    const bool negative = (a.bits ^ b.bits) >= 0x8000;
    const bool infinite = x == GEMM_DETAIL_BF16_INFINITY || y == GEMM_DETAIL_BF16_INFINITY;
    if (gemm_detail_bf16_unordered(a, b) || (infinite && (x == 0 || y == 0))) {
        return gemm_u16_as_bf16(GEMM_DETAIL_NAN);
    }
    if (infinite) {
        return gemm_u16_as_bf16((uint16_t)((negative ? 0x8000 : 0) | GEMM_DETAIL_BF16_INFINITY));
    }
    return gemm_u16_as_bf16(gemm_detail_round(
        GEMM_DETAIL_BF16, negative, gemm_detail_bf16_significand(x) * gemm_detail_bf16_significand(y),
        gemm_detail_bf16_exponent(x) + gemm_detail_bf16_exponent(y), GEMM_ROUND_NEAREST));
#endif
}

#ifdef __cplusplus
extern "C++" {
/* With these, the standard function objects (plus, less, ...) of C++, Thrust, CUB and rocPRIM work. */
// clang-format off
inline GEMM_HOST_DEVICE gemm_bf16 operator+(gemm_bf16 a, gemm_bf16 b) { return gemm_bf16_add(a, b); }
inline GEMM_HOST_DEVICE gemm_bf16 operator-(gemm_bf16 a, gemm_bf16 b) { return gemm_bf16_sub(a, b); }
inline GEMM_HOST_DEVICE gemm_bf16 operator*(gemm_bf16 a, gemm_bf16 b) { return gemm_bf16_mul(a, b); }
inline GEMM_HOST_DEVICE gemm_bf16 &operator+=(gemm_bf16 &a, gemm_bf16 b) { return a = a + b; }
inline GEMM_HOST_DEVICE gemm_bf16 &operator-=(gemm_bf16 &a, gemm_bf16 b) { return a = a - b; }
inline GEMM_HOST_DEVICE gemm_bf16 &operator*=(gemm_bf16 &a, gemm_bf16 b) { return a = a * b; }
inline GEMM_HOST_DEVICE bool operator==(gemm_bf16 a, gemm_bf16 b) { return gemm_bf16_eq(a, b); }
inline GEMM_HOST_DEVICE bool operator!=(gemm_bf16 a, gemm_bf16 b) { return gemm_bf16_ne(a, b); }
inline GEMM_HOST_DEVICE bool operator<(gemm_bf16 a, gemm_bf16 b) { return gemm_bf16_lt(a, b); }
inline GEMM_HOST_DEVICE bool operator<=(gemm_bf16 a, gemm_bf16 b) { return gemm_bf16_le(a, b); }
inline GEMM_HOST_DEVICE bool operator>(gemm_bf16 a, gemm_bf16 b) { return gemm_bf16_gt(a, b); }
inline GEMM_HOST_DEVICE bool operator>=(gemm_bf16 a, gemm_bf16 b) { return gemm_bf16_ge(a, b); }
// clang-format on

/* A library's own minimum and maximum may select the other argument for NaN and signed zeros. */
struct gemm_bf16_minimum {
    GEMM_HOST_DEVICE gemm_bf16 operator()(gemm_bf16 a, gemm_bf16 b) const { return gemm_bf16_min(a, b); }
};

struct gemm_bf16_maximum {
    GEMM_HOST_DEVICE gemm_bf16 operator()(gemm_bf16 a, gemm_bf16 b) const { return gemm_bf16_max(a, b); }
};
}
#endif

#endif
