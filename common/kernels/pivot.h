// Dividing many numbers by one diagonal entry.
#ifndef CROSSGEMM_KERNELS_PIVOT_H
#define CROSSGEMM_KERNELS_PIVOT_H

#include "core/division.h"
#include <crossgemm/detail/element.h>

namespace gemm_detail {

// The slow division, which is right for all numbers.
template <class T>
GEMM_DEVICE T careful_quotient(T x, T divisor) {
    if constexpr (element<T>::parts == 2) {
        using real = typename element<T>::scalar;
        double parts[2] = {x.re, x.im};
        const double by[2] = {divisor.re, divisor.im};
        divide_complex(parts, by);
        return {real(parts[0]), real(parts[1])};
    } else {
        return x / divisor;
    }
}

// Divides quickly, by a reciprocal. That is right only far from overflow and underflow, so the caller must
// ask whether each quotient can be trusted. A complex divisor is turned real by Smith's method.
template <class T>
class alignas(16) pivot {
    using real = typename element<T>::scalar;
    // The rounding error of a number this large is still a normal number.
    static constexpr real tiny = sizeof(real) == 8 ? real(0x1p-960) : real(0x1p-100);
    T rotation; // Multiplying the diagonal entry by this gives the real `divisor`.
    real divisor, reciprocal;

    // One correction makes the quotient exact wherever it can be, for much less than a division takes.
    GEMM_DEVICE real divide(real x) const {
        const real estimate = x * reciprocal;
        return copysign(fma(fma(-estimate, divisor, x), reciprocal, estimate), estimate);
    }

    GEMM_DEVICE bool can_trust_part(real quotient) const {
        const real size = fabs(quotient);
        // Branches would make the comparisons wait for one another.
        return (size == 0) | ((size > tiny) & (size * fabs(divisor) > tiny) & (size < real(INFINITY)));
    }

  public:
    pivot() = default;

    GEMM_DEVICE explicit pivot(T entry) {
        bool is_safe = true;
        if constexpr (element<T>::parts == 2) {
            const bool is_imaginary = fabs(entry.im) > fabs(entry.re);
            const real large = is_imaginary ? entry.im : entry.re, small = is_imaginary ? entry.re : entry.im;
            const real ratio = small / large;
            rotation = {is_imaginary ? ratio : 1, is_imaginary ? -1 : -ratio};
            divisor = fma(ratio, small, large);
            is_safe = small == 0 || fabs(ratio) > tiny;
        } else {
            rotation = 1;
            divisor = entry;
        }
        // With a NaN here, no quotient is trusted.
        reciprocal = is_safe && fabs(divisor) > tiny && fabs(divisor) < 1 / tiny ? 1 / divisor : real(NAN);
    }

    GEMM_DEVICE T quick_quotient(T x) const {
        if constexpr (element<T>::parts == 2) {
            return {divide(fma(rotation.re, x.re, -rotation.im * x.im)),
                    divide(fma(rotation.re, x.im, rotation.im * x.re))};
        } else {
            return divide(x);
        }
    }

    GEMM_DEVICE bool can_trust(T quotient) const {
        if constexpr (element<T>::parts == 2) {
            const bool of_re = can_trust_part(quotient.re), of_im = can_trust_part(quotient.im);
            return of_re & of_im;
        } else {
            return can_trust_part(quotient);
        }
    }

    // This is right for all numbers. `entry` is the one that the pivot was made from.
    GEMM_DEVICE T quotient(T x, T entry) const {
        const T quick = quick_quotient(x);
        if (can_trust(quick)) {
            return quick;
        }
        return careful_quotient(x, entry);
    }
};

} // namespace gemm_detail

#endif
