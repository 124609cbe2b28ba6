/* Facts about a call that the table of routines does not give. Every gemm_product here has been through
 * with_all_sizes, and its batch is the caller's, so a batch of 0 is empty. */
#ifndef CROSSGEMM_DROPIN_CALL_H
#define CROSSGEMM_DROPIN_CALL_H

#include "../../common/core/routines.h"

/* Whether C has any entries. Even if k is 0, they are multiplied by beta. */
static inline bool has_entries(const gemm_product *x) {
    return x->m > 0 && x->n > 0 && x->k >= 0 && x->batch > 0;
}

enum { TINY_MULTIPLY_ADDS = 1 << 21 };

/* Whether a GPU's BLAS takes about the time of a launch. Only GEMM can share a long k among blocks. */
static inline bool is_tiny(const gemm_product *x) {
    const bool is_product = x->routine == GEMM_ROUTINE_GEMM && x->fill == GEMM_FULL;
    const double batch = (double)x->batch;
    return x->k <= (is_product ? 512 : 32) && (double)x->m * (double)x->n * batch <= 1 << 16 &&
           multiply_adds_of(x) * batch <= TINY_MULTIPLY_ADDS;
}

static inline bool scalar_equals(gemm_type type, const void *scalar, bool is_real, double value) {
    return load_scalar(result_type(type), scalar, 0) == value &&
           (is_real || type_parts(type) == 1 || load_scalar(type, scalar, 1) == 0);
}

static inline bool alpha_is_zero(const gemm_product *x) {
    return scalar_equals(x->type, x->alpha, describe_routine(x->routine)->alpha == REAL_SCALAR, 0);
}

static inline bool beta_equals(const gemm_product *x, double value) {
    return scalar_equals(x->type, x->beta, has_hermitian_c(x), value);
}

/* Whether the result depends on what C held. If so, a call that failed after it began to write cannot be
 * passed on. A beta in device memory cannot be read here, so it counts as nonzero. */
static inline bool reads_its_output(const gemm_product *x, bool has_device_scalars) {
    if (has_triangular_factor(x->routine)) {
        return x->c == x->b;
    }
    return describe_routine(x->routine)->beta == NO_SCALAR || has_device_scalars || !beta_equals(x, 0);
}

/* A complex rank update allows only one way to transpose A: ^H if C is Hermitian, and ^T if not. */
static inline bool rank_update_allows_its_op(const gemm_product *x) {
    if (x->op_a == GEMM_NO_TRANS || type_parts(x->type) == 1) {
        return x->op_a == GEMM_NO_TRANS || op_transposes(x->op_a);
    }
    return x->op_a == (has_hermitian_c(x) ? GEMM_CONJ_TRANS : GEMM_TRANS);
}

#endif
