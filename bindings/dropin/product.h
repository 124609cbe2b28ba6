/* What the drop-ins need to know of a product. Its batch is at least 1 unless it is empty or wrong. */
#ifndef CROSSGEMM_DROPIN_PRODUCT_H
#define CROSSGEMM_DROPIN_PRODUCT_H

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

static inline bool is_empty_or_negative(const gemm_product *x) {
    return x->m <= 0 || x->n <= 0 || x->k <= 0 || x->batch <= 0;
}

/* Even with a k of 0, C is multiplied by beta. */
static inline bool has_entries(const gemm_product *x) {
    return x->m > 0 && x->n > 0 && x->k >= 0 && x->batch > 0;
}

static inline double operations_of(const gemm_product *x) {
    return is_empty_or_negative(x) ? 0 : (is_complex(x->type) ? 8 : 2) * multiply_adds(x) * (double)x->batch;
}

#endif
