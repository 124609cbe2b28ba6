#include "route.h"

#include "product.h"
#include "services.h"

enum {
    /* A cube of this side repays the way to the device and back. */
    CPU_MIN_SIZE = 512,
    /* The device overtakes the built-in loop much sooner. */
    SLOW_LOOP_MIN_SIZE = 32,
    /* Below a cube of this side, the integer path's launches alone take longer than any GPU's own product. */
    GPU_MIN_SIZE = 256
};

/* The least dimension decides how much arithmetic each byte is good for. */
static bool reaches_size(const gemm_product *x, int64_t size) {
    const int64_t least = size / (is_complex(x->type) ? 8 : 4);
    return multiply_adds(x) >= (double)size * (double)size * (double)size && x->m >= least && x->n >= least &&
           x->k >= least;
}

route_verdict dropin_route_by_size(route_rival rival, const gemm_product *product) {
    const drop_in_settings *settings = dropin_settings();
    if (must_reproduce()) {
        return has_entries(product) ? TAKEN : TOO_SMALL;
    }
    /* There are no timings for AMD, so only a profile can say that a call would gain. */
    if (rival == RIVAL_ROCBLAS && !settings->has_profile && settings->min_size == NOT_SET &&
        settings->math == GEMM_MATH_DEFAULT) {
        return NOT_ASKED_FOR;
    }
    int64_t size = settings->min_size != NOT_SET ? settings->min_size
                   : rival <= RIVAL_CPU_BLAS     ? CPU_MIN_SIZE
                                                 : GPU_MIN_SIZE;
    size = rival == RIVAL_SLOW_LOOP && size > SLOW_LOOP_MIN_SIZE ? SLOW_LOOP_MIN_SIZE : size;
    return reaches_size(product, size) ? TAKEN : TOO_SMALL;
}

gemm_math dropin_math_for(route_rival rival, route_leave leave) {
    const gemm_math asked = dropin_settings()->math;
    /* A CPU BLAS has no way to allow TF32, so there the setting does. */
    if (asked != GEMM_MATH_DEFAULT && (asked != GEMM_MATH_TF32 || rival <= RIVAL_CPU_BLAS)) {
        return asked;
    }
    return leave.tf32 ? GEMM_MATH_TF32 : leave.three_products ? GEMM_MATH_FAST : GEMM_MATH_DEFAULT;
}

static gemm_prediction predict(gemm_context *ctx, const gemm_product *x, gemm_math math) {
    static const double one_f64[2] = {1, 0};
    static const float one_f32[2] = {1, 0};
    const int64_t lda = has_square_factor(x) || is_transposed(x->op_a) ? x->k : x->m;
    const int64_t ldb = has_square_factor(x)     ? x->m
                        : is_update(x)           ? lda
                        : is_transposed(x->op_b) ? x->n
                                                 : x->k;
    const bool has_tables = (x->flags & GEMM_POINTER_TABLES) != 0;
    /* Addresses and scalars change from run to run, so the prediction is for packed arrays, and reads C. */
    const gemm_product shape = {.size = sizeof shape,
                                .type = x->type,
                                .order = GEMM_COL_MAJOR,
                                .op_a = x->op_a,
                                .op_b = x->op_b,
                                .fill = x->fill,
                                .flags = x->flags & GEMM_POINTER_TABLES,
                                .m = x->m,
                                .n = x->n,
                                .k = x->k,
                                .lda = lda,
                                .ldb = ldb,
                                .beta = is_f64(x->type) ? (const void *)one_f64 : one_f32,
                                .ldc = x->m,
                                .stride_c = has_tables ? 0 : (int64_t)((uint64_t)x->m * (uint64_t)x->n),
                                .batch = x->batch,
                                .routine = x->routine,
                                .uplo = x->uplo,
                                .side = x->side,
                                .diag = x->diag};
    const gemm_library *library = dropin_library();
    gemm_prediction prediction = {.size = sizeof prediction};
    if (library->set_math(ctx, math) == GEMM_SUCCESS) {
        library->query(ctx, &shape, &prediction);
    }
    return prediction;
}

/* The vendor's time is taken to be that of our own native product, which on an H100 is within a fifth of it.
 * So only the integer path can gain clearly, and it must be predicted to be this many times as fast.
 * bench/drop_in_gain.py checks the outcome. */
static double least_gain(gemm_type type) {
    return is_f64(type) ? 1.25 : 1.5;
}

/* Nothing tells beforehand whether the certificate will reject the data. Finding out takes a fixed time,
 * which is a few percent of this. */
#define LEAST_CERTIFIED_SECONDS 1.1e-3

/* Gives the vendor's time over that of our native routine. Three real products take less than four, and
 * cuBLAS's triangular routines differ from ours by about this much. */
static double rival_factor(const gemm_product *x, route_leave leave) {
    return leave.three_products              ? 0.75
           : x->routine == GEMM_ROUTINE_TRSM ? 1.15
           : x->routine == GEMM_ROUTINE_TRMM ? 0.9
                                             : 1;
}

static bool is_gram(const gemm_product *x) {
    return x->routine == GEMM_ROUTINE_GEMM && x->a == x->b && x->lda == x->ldb && x->m == x->n &&
           is_transposed(x->op_a) != is_transposed(x->op_b) && x->batch == 1 &&
           (x->flags & GEMM_POINTER_TABLES) == 0;
}

/* A query without addresses cannot say that B is A, but on the integer path that costs what a SYRK does. */
static gemm_product as_rank_k_update(gemm_product x) {
    x.routine = GEMM_ROUTINE_SYRK;
    x.fill = GEMM_FULL;
    x.uplo = GEMM_LOWER;
    x.op_a = is_transposed(x.op_a) ? GEMM_TRANS : GEMM_NO_TRANS;
    return x;
}

static bool gains_clearly(gemm_context *ctx, const gemm_product *x, route_leave leave, gemm_prediction ours) {
    if (ours.method != GEMM_METHOD_INTEGER) {
        return false;
    }
    const double native_seconds = predict(ctx, x, GEMM_MATH_NATIVE).seconds;
    /* In these modes the user vouches for the data, or there is no certificate to reject it. */
    const gemm_math math = dropin_settings()->math;
    const bool is_sure = math == GEMM_MATH_INTEGER || math == GEMM_MATH_NORMWISE;
    return (is_sure || native_seconds >= LEAST_CERTIFIED_SECONDS) &&
           rival_factor(x, leave) * native_seconds >= least_gain(x->type) * ours.seconds;
}

bool dropin_routes_by_prediction(void) {
    return dropin_settings()->min_size == NOT_SET && !must_reproduce();
}

route_verdict dropin_route_by_prediction(gemm_context *ctx, route_cache *cache, const gemm_product *product,
                                         route_leave leave) {
    if (!dropin_routes_by_prediction()) {
        return TAKEN;
    }
    /* The vendors' TF32 is about as fast as anything of ours. */
    if (leave.tf32) {
        return NO_CLEAR_GAIN;
    }
    const int64_t form = (int64_t)product->type << 24 | (int64_t)product->op_a << 16 |
                         (int64_t)product->op_b << 8 | (product->flags & GEMM_POINTER_TABLES) << 2 |
                         leave.three_products;
    const int64_t routine = (int64_t)product->routine << 32 | (int64_t)(product->uplo | product->fill) << 16 |
                            (int64_t)product->side << 1 | is_gram(product);
    const int64_t key[ROUTE_KEY_WORDS] = {product->m, product->n, product->k, product->batch, form, routine};
    uint64_t hash = 0;
    for (int i = 0; i < ROUTE_KEY_WORDS; ++i) {
        hash = (hash + (uint64_t)key[i]) * 0x9E3779B97F4A7C15U;
    }
    const size_t slot = (hash >> 32) % REMEMBERED_ROUTES;
    if (memcmp(cache->keys[slot], key, sizeof key) != 0) {
        memcpy(cache->keys[slot], key, sizeof key);
        const gemm_product our_call = is_gram(product) ? as_rank_k_update(*product) : *product;
        const gemm_prediction with_plenty = predict(ctx, &our_call, dropin_math_for(RIVAL_CUBLAS, leave));
        cache->verdicts[slot] = gains_clearly(ctx, product, leave, with_plenty) ? TAKEN : NO_CLEAR_GAIN;
    }
    return cache->verdicts[slot];
}

bool dropin_is_still_worth_taking(gemm_context *ctx, const gemm_product *product, route_leave leave,
                                  gemm_prediction with_less) {
    return !dropin_routes_by_prediction() || gains_clearly(ctx, product, leave, with_less);
}

route_verdict dropin_verdict_of(gemm_status status) {
    switch (status) {
    case GEMM_SUCCESS:
        return TAKEN;
    case GEMM_INVALID_ARGUMENT:
        return BAD_ARGUMENTS;
    case GEMM_NO_DEVICE:
        return NO_DEVICE;
    case GEMM_OUT_OF_MEMORY:
        return MEMORY_SHORT;
    case GEMM_NOT_SUPPORTED:
        return NOT_SERVED;
    default:
        return FAILED;
    }
}
