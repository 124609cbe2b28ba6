// Arithmetic on single entries, real or complex, for the kernels that use no matrix instruction.
#ifndef CROSSGEMM_KERNELS_ARITHMETIC_H
#define CROSSGEMM_KERNELS_ARITHMETIC_H

#include <crossgemm/detail/element.h>
#include <math.h>

namespace gemm_detail {

template <class Real>
GEMM_DEVICE void add_product(Real &sum, Real factor, Real x) {
    sum = fma(factor, x, sum);
}

template <class Real>
GEMM_DEVICE void add_product(gemm_complex<Real> &sum, gemm_complex<Real> factor, gemm_complex<Real> x) {
    sum.re = fma(-factor.im, x.im, fma(factor.re, x.re, sum.re));
    sum.im = fma(factor.im, x.re, fma(factor.re, x.im, sum.im));
}

template <class T>
GEMM_DEVICE T from_real(typename element<T>::scalar x) {
    if constexpr (element<T>::parts == 2) {
        return {x, 0};
    } else {
        return x;
    }
}

template <class T>
GEMM_DEVICE typename element<T>::scalar real_part(T x) {
    if constexpr (element<T>::parts == 2) {
        return x.re;
    } else {
        return x;
    }
}

template <class T>
GEMM_DEVICE bool is_all_finite(T x) {
    if constexpr (element<T>::parts == 2) {
        return is_all_finite(x.re) && is_all_finite(x.im);
    } else {
        return fabs(x) < T(INFINITY);
    }
}

template <class T>
GEMM_DEVICE bool is_all_nan(T x) {
    if constexpr (element<T>::parts == 2) {
        return is_all_nan(x.re) && is_all_nan(x.im);
    } else {
        return x != x;
    }
}

// A complex entry is chosen part by part, which needs no branch.
template <class T>
GEMM_DEVICE T either(bool takes_first, T first, T second) {
    if constexpr (element<T>::parts == 2) {
        return {takes_first ? first.re : second.re, takes_first ? first.im : second.im};
    } else {
        return takes_first ? first : second;
    }
}

template <class T>
GEMM_DEVICE T negated(T x) {
    return scaled(from_real<T>(-1), x);
}

} // namespace gemm_detail

#endif
