/* What the drop-ins need to know of a call. Its batch is at least 1 unless it is empty or wrong. */
#ifndef CROSSGEMM_DROPIN_PRODUCT_H
#define CROSSGEMM_DROPIN_PRODUCT_H

#include <crossgemm.h>

static inline bool is_complex(gemm_type type) {
    return type == GEMM_TYPE_COMPLEX_F64 || type == GEMM_TYPE_COMPLEX_F32;
}

static inline bool is_f64(gemm_type type) {
    return type == GEMM_TYPE_COMPLEX_F64 || type == GEMM_TYPE_F64;
}

static inline bool is_f32(gemm_type type) {
    return type == GEMM_TYPE_COMPLEX_F32 || type == GEMM_TYPE_F32;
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

static inline bool has_square_factor(const gemm_product *x) {
    return x->routine >= GEMM_ROUTINE_HEMM;
}

static inline bool is_triangular(const gemm_product *x) {
    return x->routine >= GEMM_ROUTINE_TRMM;
}

static inline bool is_update(const gemm_product *x) {
    return x->routine != GEMM_ROUTINE_GEMM && !has_square_factor(x);
}

static inline bool has_real_beta(const gemm_product *x) {
    return x->routine == GEMM_ROUTINE_HERK || x->routine == GEMM_ROUTINE_HER2K ||
           (x->flags & GEMM_HERMITIAN_C) != 0;
}

/* Gives a routine the m or the k that it lacks, which the library ignores. All that follows relies on them.
 */
static inline gemm_product with_all_sizes(gemm_product x) {
    x.m = is_update(&x) || x.fill != GEMM_FULL ? x.n : x.m;
    x.k = !has_square_factor(&x) ? x.k : x.side == GEMM_LEFT ? x.m : x.n;
    return x;
}

static inline bool alpha_is_zero(const gemm_product *x) {
    return x->routine == GEMM_ROUTINE_HERK ? number_at(x->type, x->alpha, 0) == 0
                                           : scalar_is(x->type, x->alpha, 0);
}

/* If so, a call that has begun to write cannot be repeated. */
static inline bool reads_its_output(const gemm_product *x, bool has_device_scalars) {
    if (is_triangular(x)) {
        return x->c == x->b;
    }
    return has_device_scalars ||
           (has_real_beta(x) ? number_at(x->type, x->beta, 0) != 0 : !scalar_is(x->type, x->beta, 0));
}

static inline double multiply_adds(const gemm_product *x) {
    const bool has_half = is_triangular(x) || x->fill != GEMM_FULL || x->routine == GEMM_ROUTINE_HERK ||
                          x->routine == GEMM_ROUTINE_SYRK;
    return (has_half ? 0.5 : 1) * (double)x->m * (double)x->n * (double)x->k;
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
