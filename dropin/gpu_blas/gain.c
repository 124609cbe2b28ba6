/* Whether a call would clearly be faster here than in the GPU vendor's BLAS. Nothing is timed: the planner
 * predicts our time, and the vendor's is estimated from that of our native product. */
#include "offer.h"

/* On an H100 the vendor's time is within a fifth of our native product's. So only the integer path can gain
 * clearly, and it must be predicted to be this many times as fast. bench/drop_in_gain.py checks that. */
static double least_gain(gemm_type type) {
    return scalar_size(type) == 8 ? 1.25 : 1.5;
}

/* Nothing tells beforehand whether the certificate will reject the data. Finding out takes a fixed time,
 * which is only a few percent of a call that lasts this long. */
#define LEAST_CERTIFIED_SECONDS 1.1e-3

/* Gives the vendor's time over that of our native routine. The 3M method does three real products for four,
 * and cuBLAS's triangular routines differ from ours by about this much. */
static double vendor_time_ratio(const vendor_call *call) {
    if (call->permissions.three_products) {
        return 0.75;
    }
    if (call->product.routine == GEMM_ROUTINE_TRSM) {
        return 1.15;
    }
    return call->product.routine == GEMM_ROUTINE_TRMM ? 0.9 : 1;
}

/* Addresses and scalars change from run to run, so the prediction is for packed arrays and a beta of 1. */
static gemm_prediction predict(gemm_context *ctx, gemm_product x, gemm_math math) {
    static const double one_f64[2] = {1, 0};
    static const float one_f32[2] = {1, 0};
    x.flags &= GEMM_POINTER_TABLES;
    x.a = x.b = x.c = NULL;
    x.alpha = NULL;
    x.beta = scalar_size(x.type) == 8 ? (const void *)one_f64 : one_f32;
    x.lda = packed_ld(&x, &describe_routine(x.routine)->a);
    x.ldb = packed_ld(&x, &describe_routine(x.routine)->b);
    x.ldc = x.m;
    x.stride_a = x.stride_b = 0;
    x.stride_c = x.flags == GEMM_POINTER_TABLES ? 0 : (int64_t)((uint64_t)x.m * (uint64_t)x.n);
    const gemm_library *library = dropin()->library();
    gemm_prediction prediction = {.size = sizeof prediction};
    if (library->set_math(ctx, math) == GEMM_SUCCESS) {
        library->query(ctx, &x, &prediction);
    }
    return prediction;
}

/* A Gram product multiplies a matrix by its own transpose. */
static bool is_gram(const gemm_product *x) {
    return x->routine == GEMM_ROUTINE_GEMM && x->a == x->b && x->lda == x->ldb && x->m == x->n &&
           op_transposes(x->op_a) != op_transposes(x->op_b) && x->batch == 1 &&
           (x->flags & GEMM_POINTER_TABLES) == 0;
}

/* A query without addresses cannot say that B is A, but on the integer path that costs what a SYRK does. */
static gemm_product as_rank_k_update(gemm_product x) {
    x.routine = GEMM_ROUTINE_SYRK;
    x.fill = GEMM_FULL;
    x.uplo = GEMM_LOWER;
    x.op_a = op_transposes(x.op_a) ? GEMM_TRANS : GEMM_NO_TRANS;
    return x;
}

bool gains_clearly(gemm_context *ctx, const vendor_call *call, gemm_prediction ours) {
    if (ours.method != GEMM_METHOD_INTEGER) {
        return false;
    }
    const double native_seconds = predict(ctx, call->product, GEMM_MATH_NATIVE).seconds;
    /* In these modes the user vouches for the data, or there is no certificate to reject it. */
    const gemm_math math = dropin()->settings()->math;
    const bool trusts_data = math == GEMM_MATH_INTEGER || math == GEMM_MATH_NORMWISE;
    return (trusts_data || native_seconds >= LEAST_CERTIFIED_SECONDS) &&
           vendor_time_ratio(call) * native_seconds >= least_gain(call->product.type) * ours.seconds;
}

route_verdict route_by_prediction(pooled_context *context, const vendor_call *call) {
    /* The vendors' TF32 is about as fast as anything of ours. */
    if (call->permissions.tf32) {
        return NO_CLEAR_GAIN;
    }
    /* The key has everything that the prediction depends on, with the options packed into two words. */
    const gemm_product *x = &call->product;
    const int64_t form = (int64_t)x->type << 24 | (int64_t)x->op_a << 16 | (int64_t)x->op_b << 8 |
                         (x->flags & GEMM_POINTER_TABLES) << 2 | call->permissions.three_products;
    const int64_t routine =
        (int64_t)x->routine << 32 | (int64_t)(x->uplo | x->fill) << 16 | (int64_t)x->side << 1 | is_gram(x);
    const int64_t key[ROUTE_KEY_WORDS] = {x->m, x->n, x->k, x->batch, form, routine};
    uint64_t hash = 0;
    for (int i = 0; i < ROUTE_KEY_WORDS; ++i) {
        hash = (hash + (uint64_t)key[i]) * 0x9E3779B97F4A7C15U;
    }
    const size_t slot = (hash >> 32) % CACHED_ROUTES;
    route_cache *cache = &context->routes;
    if (memcmp(cache->keys[slot], key, sizeof key) != 0) {
        memcpy(cache->keys[slot], key, sizeof key);
        const gemm_prediction ours = predict(context->ctx, is_gram(x) ? as_rank_k_update(*x) : *x,
                                             math_for(vendor.kind, call->permissions));
        cache->verdicts[slot] = gains_clearly(context->ctx, call, ours) ? TAKEN : NO_CLEAR_GAIN;
    }
    return cache->verdicts[slot];
}
