/* Reading and writing an entry of any type as a complex long double. An index counts real numbers. */
#ifndef CROSSGEMM_CPU_BLAS_NUMBERS_H
#define CROSSGEMM_CPU_BLAS_NUMBERS_H

#include "../../common/core/types.h"

#include <complex.h>

typedef long double complex number;

static inline number load_number(gemm_type type, const void *array, int64_t index, bool is_real) {
    /* glibc hides CMPLXL from Clang, and x + I y would spread an infinity to both parts. */
    const union {
        long double parts[2];
        number whole;
    } z = {{load_scalar(type, array, index),
            is_real || type_parts(type) == 1 ? 0 : load_scalar(type, array, index + 1)}};
    return z.whole;
}

/* Unlike store_scalar, this rounds only once. */
static inline void store_rounded(gemm_type type, void *array, int64_t index, long double value) {
    store_scalar(type, array, index, scalar_size(type) == 8 ? (double)value : (float)value);
}

static inline void store_number(gemm_type type, void *array, int64_t index, number value) {
    for (int part = 0; part < type_parts(type); ++part) {
        store_rounded(type, array, index + part, part == 0 ? creall(value) : cimagl(value));
    }
}

#endif
