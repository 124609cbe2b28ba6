/* The terms that cuBLASLt adds to a product: beta C, where D is not C, and the bias. Each is one GEADD after
 * the product. That needs no workspace, so once it has been checked it cannot be refused half way. */
#include "offer.h"

const void *scalar_zero(gemm_type type) {
    static const double f64[2];
    static const float f32[2];
    return scalar_size(type) == 8 ? (const void *)f64 : f32;
}

const void *scalar_one(gemm_type type) {
    static const double f64[2] = {1, 0};
    static const float f32[2] = {1, 0};
    return scalar_size(type) == 8 ? (const void *)f64 : f32;
}

static gemm_product addition_of(const vendor_call *call, int index) {
    const gemm_product *x = &call->product;
    const addend *term = &call->addends[index];
    return (gemm_product){.size = sizeof *x,
                          .routine = GEMM_ROUTINE_GEADD,
                          .type = x->type,
                          .order = x->order,
                          .m = x->m,
                          .n = x->n,
                          .batch = x->batch,
                          .alpha = term->factor,
                          .a = term->matrix,
                          .lda = term->ld,
                          .stride_a = term->stride,
                          .beta = scalar_one(x->type),
                          .c = x->c,
                          .ldc = x->ldc,
                          .stride_c = x->stride_c};
}

double predict_addends(gemm_context *ctx, const vendor_call *call) {
    double seconds = 0;
    for (int i = 0; i < call->addend_count; ++i) {
        gemm_product addition = addition_of(call, i);
        addition.alpha = addition.a = addition.c = NULL;
        gemm_prediction prediction = {.size = sizeof prediction};
        dropin()->library()->query(ctx, &addition, &prediction);
        seconds += prediction.seconds;
    }
    return seconds;
}

route_verdict check_addends(gemm_context *ctx, const vendor_call *call, gemm_prediction *prediction) {
    for (int i = 0; i < call->addend_count; ++i) {
        const gemm_product addition = addition_of(call, i);
        gemm_prediction its = {.size = sizeof its};
        const gemm_status status = dropin()->library()->query(ctx, &addition, &its);
        if (status != GEMM_SUCCESS) {
            return verdict_of(status);
        }
        if (its.staged) {
            return HOST_MEMORY;
        }
        prediction->seconds += its.seconds;
        prediction->rejected_seconds += its.seconds;
    }
    return TAKEN;
}

gemm_status add_addends(gemm_context *ctx, const vendor_call *call) {
    gemm_status status = GEMM_SUCCESS;
    for (int i = 0; i < call->addend_count && status == GEMM_SUCCESS; ++i) {
        const gemm_product addition = addition_of(call, i);
        status = dropin()->library()->multiply(ctx, &addition);
    }
    return status;
}
