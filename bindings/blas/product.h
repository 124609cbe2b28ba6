/* What the drop-in needs to know of a product of one of BLAS's four types, with its scalars on the host. */
#ifndef CROSSGEMM_BLAS_PRODUCT_H
#define CROSSGEMM_BLAS_PRODUCT_H

#include <crossgemm.h>

static inline bool is_complex(gemm_type type) {
    return type == GEMM_TYPE_COMPLEX_F64 || type == GEMM_TYPE_COMPLEX_F32;
}

static inline bool is_f64(gemm_type type) {
    return type == GEMM_TYPE_COMPLEX_F64 || type == GEMM_TYPE_F64;
}

static inline bool is_transposed(gemm_op op) {
    return op == GEMM_TRANS || op == GEMM_CONJ_TRANS;
}

/* `index` counts real numbers. */
static inline double number_at(gemm_type type, const void *array, int64_t index) {
    return is_f64(type) ? ((const double *)array)[index] : (double)((const float *)array)[index];
}

static inline bool scalar_is(gemm_type type, const void *scalar, double value) {
    return number_at(type, scalar, 0) == value && (!is_complex(type) || number_at(type, scalar, 1) == 0);
}

static inline double multiply_adds(const gemm_product *x) {
    return (double)x->m * (double)x->n * (double)x->k;
}

static inline double operations_of(const gemm_product *x) {
    return (is_complex(x->type) ? 8 : 2) * multiply_adds(x);
}

#endif
