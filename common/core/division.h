/* Complex division for TRSM, with no overflow or underflow in its intermediate results. The cpu backend and
 * the kernels share it, so it is both C and C++. A complex number is an array of its two parts. */
#ifndef CROSSGEMM_DIVISION_H
#define CROSSGEMM_DIVISION_H

#include <crossgemm.h>
#include <math.h>

/* The number fraction * 2^exponent, whose products can neither overflow nor underflow. */
typedef struct {
    double fraction;
    int exponent;
} wide_number;

GEMM_INLINE wide_number widened(double x) {
    /* A zero must never decide the exponent of a sum. */
    enum { EXPONENT_OF_ZERO = -10000 };
    const int exponent = x == 0 ? EXPONENT_OF_ZERO : ilogb(x);
    const wide_number wide = {ldexp(x, -exponent), exponent};
    return wide;
}

/* Gives a b + sign c d. */
GEMM_INLINE wide_number sum_of_products(wide_number a, wide_number b, double sign, wide_number c,
                                        wide_number d) {
    const int first = a.exponent + b.exponent;
    const int second = c.exponent + d.exponent;
    const int exponent = first > second ? first : second;
    const wide_number sum = {ldexp(a.fraction * b.fraction, first - exponent) +
                                 ldexp(sign * c.fraction * d.fraction, second - exponent),
                             exponent};
    return sum;
}

GEMM_INLINE bool has_infinite_part(const double x[2]) {
    return fabs(x[0]) == INFINITY || fabs(x[1]) == INFINITY;
}

GEMM_INLINE bool has_finite_parts(const double x[2]) {
    return fabs(x[0]) < INFINITY && fabs(x[1]) < INFINITY;
}

/* Of a number with an infinite part, only the direction matters. */
GEMM_INLINE double direction_of(const double x[2], int part) {
    return has_infinite_part(x) ? copysign(fabs(x[part]) == INFINITY ? 1.0 : 0.0, x[part]) : x[part];
}

/* Replaces x by x / d. As in Annex G of the C standard, an infinity over a finite number is infinite, and a
 * finite number over an infinity is zero. */
GEMM_INLINE void divide_complex(double x[2], const double d[2]) {
    if (d[0] == 0 || d[1] == 0) {
        const bool is_real = d[1] == 0;
        const double re = is_real ? x[0] : x[1];
        const double im = is_real ? x[1] : -x[0];
        x[0] = re / (is_real ? d[0] : d[1]);
        x[1] = im / (is_real ? d[0] : d[1]);
        return;
    }
    const bool is_infinite = has_infinite_part(x) && has_finite_parts(d);
    const bool is_zero = has_finite_parts(x) && has_infinite_part(d);
    if (!is_infinite && !is_zero && !(has_finite_parts(x) && has_finite_parts(d))) {
        x[0] = x[1] = NAN;
        return;
    }
    const wide_number x_re = widened(direction_of(x, 0));
    const wide_number x_im = widened(direction_of(x, 1));
    const wide_number d_re = widened(direction_of(d, 0));
    const wide_number d_im = widened(direction_of(d, 1));
    const wide_number norm = sum_of_products(d_re, d_re, 1, d_im, d_im);
    const wide_number re = sum_of_products(x_re, d_re, 1, x_im, d_im);
    const wide_number im = sum_of_products(x_im, d_re, -1, x_re, d_im);
    /* A shift of 5000 takes any quotient out of the range of doubles, to infinity or to zero. */
    const int shift = is_infinite ? 5000 : is_zero ? -5000 : 0;
    x[0] = ldexp(re.fraction / norm.fraction, re.exponent - norm.exponent + shift);
    x[1] = ldexp(im.fraction / norm.fraction, im.exponent - norm.exponent + shift);
}

#endif
