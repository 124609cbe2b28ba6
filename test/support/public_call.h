/* Makes the typed call that a gemm_product stands for, if there is one. */
#ifndef CROSSGEMM_TEST_PUBLIC_CALL_H
#define CROSSGEMM_TEST_PUBLIC_CALL_H

#include <crossgemm.h>

#define PUBLIC_CALL(name)                                                                                    \
    (x->flags != 0   ? name##_batched(ctx, x->order, x->op_a, x->op_b, x->m, x->n, x->k, x->alpha, x->a,     \
                                      x->lda, x->b, x->ldb, x->beta, x->c, x->ldc, x->batch)                 \
     : x->batch != 1 ? name##_strided_batched(ctx, x->order, x->op_a, x->op_b, x->m, x->n, x->k, x->alpha,   \
                                              x->a, x->lda, x->stride_a, x->b, x->ldb, x->stride_b, x->beta, \
                                              x->c, x->ldc, x->stride_c, x->batch)                           \
                     : name(ctx, x->order, x->op_a, x->op_b, x->m, x->n, x->k, x->alpha, x->a, x->lda, x->b, \
                            x->ldb, x->beta, x->c, x->ldc))

static inline gemm_status public_call(gemm_context *ctx, const gemm_product *x) {
    if (x->fill != GEMM_FULL || x->flags > GEMM_POINTER_TABLES || x->prepared_a != NULL ||
        x->prepared_b != NULL) {
        return gemm_multiply(ctx, x);
    }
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
