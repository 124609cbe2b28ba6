/* One entry of a matrix, real or complex, in double. */
#ifndef CROSSGEMM_CPU_NUMBER_H
#define CROSSGEMM_CPU_NUMBER_H

#include "core/division.h"
#include "core/epilogue.h"
#include "core/problem.h"

typedef struct {
    double part[2];
} number;

static inline number load(gemm_type type, const gemm_matrix *matrix, int64_t index) {
    const int parts = type_parts(type);
    const double im = parts == 2 ? load_scalar(type, matrix->data, 2 * index + 1) : 0;
    return (number){{load_scalar(type, matrix->data, parts * index), matrix->conjugated ? -im : im}};
}

static inline void store(gemm_type type, const gemm_matrix *matrix, int64_t index, number x) {
    for (int part = 0; part < type_parts(type); ++part) {
        store_scalar(type, (void *)matrix->data, index * type_parts(type) + part, x.part[part]);
    }
}

static inline number plus_product(number sum, double sign, number factor, number x, int parts) {
    add_beta_c((double[]){sign * factor.part[0], sign * factor.part[1]}, parts, x.part, sum.part);
    return sum;
}

static inline number quotient(number x, number pivot) {
    divide_complex(x.part, pivot.part);
    return x;
}

#endif
