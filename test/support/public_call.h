/* The public function that a product_call stands for. */
#ifndef CROSSGEMM_TEST_PUBLIC_CALL_H
#define CROSSGEMM_TEST_PUBLIC_CALL_H

#include "api/call.h"

#define PUBLIC_CALL(name)                                                                                    \
    (x->tables ? name##_batched(ctx, x->order, x->op_a, x->op_b, x->m, x->n, x->k, x->alpha, x->a.data,      \
                                x->a.ld, x->b.data, x->b.ld, x->beta, x->c.data, x->c.ld, x->batch)          \
     : x->batch != 1                                                                                         \
         ? name##_strided_batched(ctx, x->order, x->op_a, x->op_b, x->m, x->n, x->k, x->alpha, x->a.data,    \
                                  x->a.ld, x->a.stride, x->b.data, x->b.ld, x->b.stride, x->beta,            \
                                  (void *)x->c.data, x->c.ld, x->c.stride, x->batch)                         \
         : name(ctx, x->order, x->op_a, x->op_b, x->m, x->n, x->k, x->alpha, x->a.data, x->a.ld, x->b.data,  \
                x->b.ld, x->beta, (void *)x->c.data, x->c.ld))

static inline gemm_status public_call(gemm_context *ctx, const product_call *x) {
    switch (x->type) {
    case GEMM_TYPE_COMPLEX_F64:
        return PUBLIC_CALL(gemm_complex_f64);
    case GEMM_TYPE_COMPLEX_F32:
        return PUBLIC_CALL(gemm_complex_f32);
    case GEMM_TYPE_F64:
        return PUBLIC_CALL(gemm_real_f64);
    case GEMM_TYPE_F32:
        return PUBLIC_CALL(gemm_real_f32);
    case GEMM_TYPE_F16:
        return PUBLIC_CALL(gemm_f16_f32);
    default:
        return PUBLIC_CALL(gemm_bf16_f32);
    }
}

#endif
