/* The arrays of a gemm_product, by number. */
#ifndef CROSSGEMM_TESTBED_ARRAYS_H
#define CROSSGEMM_TESTBED_ARRAYS_H

#include "core/types.h"

enum { A, B, C, OPERANDS };

typedef struct {
    const void *data;
    int64_t ld, stride;
} call_array;

static inline gemm_type array_type(const gemm_product *x, int operand) {
    return operand == C ? result_type(x->type) : x->type;
}

static inline call_array array_of(const gemm_product *x, int operand) {
    const call_array arrays[OPERANDS] = {
        {x->a, x->lda, x->stride_a}, {x->b, x->ldb, x->stride_b}, {x->c, x->ldc, x->stride_c}};
    return arrays[operand];
}

static inline void set_array(gemm_product *x, int operand, call_array array) {
    int64_t *const lds[OPERANDS] = {&x->lda, &x->ldb, &x->ldc};
    int64_t *const strides[OPERANDS] = {&x->stride_a, &x->stride_b, &x->stride_c};
    x->a = operand == A ? array.data : x->a;
    x->b = operand == B ? array.data : x->b;
    x->c = operand == C ? (void *)array.data : x->c;
    *lds[operand] = array.ld;
    *strides[operand] = array.stride;
}

#endif
