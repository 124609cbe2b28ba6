// Exact operations on doubles.
#ifndef CROSSGEMM_KERNELS_INTEGER_NUMBERS_H
#define CROSSGEMM_KERNELS_INTEGER_NUMBERS_H

#include <crossgemm/detail/element.h>
#include <math.h>

namespace gemm_detail {

GEMM_DEVICE double from_bits(uint64_t bits) {
    double x;
    GEMM_MEMCPY(&x, &bits, sizeof x);
    return x;
}

GEMM_DEVICE double magnitude(double x) {
    return from_bits(gemm_detail_f64_bits(x) << 1 >> 1);
}

GEMM_DEVICE uint32_t high_word_of_magnitude(double x) {
    return uint32_t(gemm_detail_f64_bits(x) >> 32) & 0x7FFFFFFFU;
}

GEMM_DEVICE uint32_t low_word(double x) {
    return uint32_t(gemm_detail_f64_bits(x));
}

// Magnitudes have the order of their bits. Unlike fmax, comparing those keeps a NaN.
GEMM_DEVICE double larger_magnitude(double a, double b) {
    return gemm_detail_f64_bits(a) > gemm_detail_f64_bits(b) ? a : b;
}

// Gives floor(log2 |x|) for a normal number, -1023 for a smaller one, and 1024 for a NaN or an infinity.
GEMM_DEVICE int exponent_of(double x) {
    return int(gemm_detail_f64_bits(x) >> 52 & 0x7FF) - 1023;
}

GEMM_DEVICE bool is_finite(double x) {
    return exponent_of(x) < 1024;
}

// The lowest set bit is a power of two, whose exponent as a float is the count.
GEMM_DEVICE int trailing_zeros(uint32_t nonzero) {
    return int(gemm_detail_f32_bits(float(nonzero & (0U - nonzero))) >> 23) - 127;
}

// Adding this to a number below 2^51 rounds it to an integer, which the sum's low bits then hold.
constexpr double rounder = 0x1.8p52;

// Multiplies by 2^exponent as two factors, since the power itself may be too large or small for a double.
struct power_of_two {
    double first, second;

    GEMM_DEVICE explicit power_of_two(int exponent) {
        const int clamped = larger(-2044, smaller(exponent, 2046));
        first = from_bits(uint64_t(clamped / 2 + 1023) << 52);
        second = from_bits(uint64_t(clamped - clamped / 2 + 1023) << 52);
    }

    GEMM_DEVICE double operator()(double x) const { return x * first * second; }
};

} // namespace gemm_detail

#endif
