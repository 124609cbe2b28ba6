// The element types of device-side products.
#ifndef CROSSGEMM_DETAIL_ELEMENT_H
#define CROSSGEMM_DETAIL_ELEMENT_H

#include <crossgemm.h>
#include <type_traits>

// Laid out as double2 or float2.
template <class Real>
struct alignas(2 * sizeof(Real)) gemm_complex {
    Real re, im;
};

namespace gemm_detail {

template <class T>
struct element {
    static constexpr bool supported = std::is_same_v<T, double> || std::is_same_v<T, float> ||
                                      std::is_same_v<T, gemm_half> || std::is_same_v<T, gemm_bf16>;
    static constexpr int parts = 1;
    using scalar = T;
    using result = std::conditional_t<std::is_same_v<T, double>, double, float>;
};

template <class Real>
struct element<gemm_complex<Real>> {
    static constexpr bool supported = std::is_same_v<Real, double> || std::is_same_v<Real, float>;
    static constexpr int parts = 2;
    using scalar = Real;
    using result = gemm_complex<Real>;
};

// Four consecutive signed bytes along k, which the integer instructions take as one operand.
struct four_i8 {
    uint32_t bits;
};

template <>
struct element<four_i8> {
    static constexpr bool supported = true;
    static constexpr int parts = 1;
    using scalar = four_i8;
    using result = int32_t;
};

// N elements that move as one access.
template <class T, int N>
struct alignas(N * sizeof(T)) packet {
    T item[N];
};

template <int Bytes>
using raw_packet = std::conditional_t<Bytes == 2, packet<uint16_t, 1>, packet<uint32_t, (Bytes + 3) / 4>>;

GEMM_HOST_DEVICE constexpr int smaller(int a, int b) {
    return a < b ? a : b;
}

GEMM_HOST_DEVICE constexpr int larger(int a, int b) {
    return a > b ? a : b;
}

GEMM_HOST_DEVICE constexpr int round_up(int x, int unit) {
    return (x + unit - 1) / unit * unit;
}

GEMM_HOST_DEVICE constexpr int power_of_two_from(int x) {
    int power = 1;
    while (power < x) {
        power *= 2;
    }
    return power;
}

template <class Real>
GEMM_DEVICE bool is_zero(Real x) {
    return x == 0;
}

template <class Real>
GEMM_DEVICE bool is_zero(gemm_complex<Real> x) {
    return x.re == 0 && x.im == 0;
}

template <class Real>
GEMM_DEVICE Real plus(Real x, Real y) {
    return x + y;
}

template <class Real>
GEMM_DEVICE gemm_complex<Real> plus(gemm_complex<Real> x, gemm_complex<Real> y) {
    return {x.re + y.re, x.im + y.im};
}

template <class Real>
GEMM_DEVICE Real scaled(Real factor, Real x) {
    return factor * x;
}

// A real factor leaves the parts apart, so that an infinite part does not turn the other into NaN.
template <class Real>
GEMM_DEVICE gemm_complex<Real> scaled(gemm_complex<Real> factor, gemm_complex<Real> x) {
    gemm_complex<Real> product = {factor.re * x.re, factor.re * x.im};
    if (factor.im != 0) {
        product.re -= factor.im * x.im;
        product.im += factor.im * x.re;
    }
    return product;
}

// Flips the sign bit in the integer unit, which leaves the floating-point pipes to the products.
GEMM_DEVICE float negated_if(bool negate, float x) {
    return gemm_detail_bits_f32(gemm_detail_f32_bits(x) ^ (negate ? 0x80000000U : 0U));
}

GEMM_DEVICE double negated_if(bool negate, double x) {
    const uint64_t bits = gemm_detail_f64_bits(x) ^ (uint64_t{negate ? 0x80000000U : 0U} << 32);
    GEMM_MEMCPY(&x, &bits, sizeof x);
    return x;
}

template <class Real>
GEMM_DEVICE Real conjugated_if(bool, Real x) {
    return x;
}

// Subtracts rather than negates, so that an exact zero stays +0.
template <class Real>
GEMM_DEVICE gemm_complex<Real> conjugated_if(bool conjugate, gemm_complex<Real> x) {
    return {x.re, conjugate ? 0 - x.im : x.im};
}

// Rounds to the nearest TF32, ties away from zero. Hardware that is given a plain float would truncate.
GEMM_DEVICE float nearest_tf32(float x) {
    const uint32_t bits = gemm_detail_f32_bits(x);
    const bool is_nan = (bits & 0x7FFFFFFFU) > 0x7F800000U;
    return gemm_detail_bits_f32((is_nan ? 0x7FC00000U : bits + 0x1000U) & 0xFFFFE000U);
}

} // namespace gemm_detail

#endif
