/* Making a complex number from parts that may be infinite or NaN. */
#ifndef CROSSGEMM_TEST_COMPLEX_OF_H
#define CROSSGEMM_TEST_COMPLEX_OF_H

#include <complex.h>

/* glibc hides CMPLX from Clang. */
static inline double complex complex_of(double real, double imaginary) {
    const union {
        double parts[2];
        double complex whole;
    } z = {{real, imaginary}};
    return z.whole;
}

#endif
