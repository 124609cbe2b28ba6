/* Whether a call would clearly be faster here than in the GPU vendor's BLAS. Nothing is timed: the planner
 * predicts our time, and estimates the vendor's. bench/drop_in_gain.py checks the outcome. */
#include "offer.h"

#include <math.h>

/* Nothing tells beforehand whether the data suits the integer path. If all of it is rejected, the call must
 * still be predicted to have this share of the vendor's speed; that prediction errs on the slow side. */
#define LEAST_GAIN_IF_REJECTED 0.8
/* A solver's routine has so many products that a program would notice even a small loss. */
#define SOLVERS_LEAST_GAIN_IF_REJECTED 1.0
/* cuSOLVER factors tiny matrices in one kernel, up to this much sooner than the estimate says. */
#define TINY_SOLVER_SECONDS 15e-6
/* Hard data needs the certificate and more moduli. That adds over half to the time of f32 data, which has few
 * moduli to begin with, so there the gain must leave this reserve. */
#define HARD_F32_DATA_SECONDS 200e-6
/* Taking a call keeps the host busy for this long, however short its kernel is. */
#define HOST_SECONDS 8.5e-6

/* The choice must not depend on addresses or on the values of the scalars, which change from run to run. */
static gemm_status query(gemm_context *ctx, const vendor_call *call, gemm_product x, gemm_math math,
                         gemm_prediction *prediction) {
    x.flags &= GEMM_POINTER_TABLES;
    x.a = x.b = x.c = x.pivots = x.info = NULL;
    x.alpha = NULL;
    x.beta = call->reads_c ? scalar_one(x.type) : NULL;
    const gemm_library *library = dropin()->library();
    *prediction = (gemm_prediction){.size = sizeof *prediction, .seconds = INFINITY};
    gemm_status status = library->set_math(ctx, math);
    status = status == GEMM_SUCCESS ? library->query(ctx, &x, prediction) : status;
    const double addend_seconds = predict_addends(ctx, call);
    prediction->seconds += addend_seconds;
    prediction->rejected_seconds += addend_seconds;
    return status;
}

/* The time is infinite if the library refuses the call. */
static gemm_prediction predict(gemm_context *ctx, const vendor_call *call, gemm_product x, gemm_math math) {
    gemm_prediction prediction;
    (void)query(ctx, call, x, math, &prediction);
    return prediction;
}

/* A Gram product multiplies a matrix by its own transpose. */
static bool is_gram(const gemm_product *x) {
    return x->routine == GEMM_ROUTINE_GEMM && x->a == x->b && x->lda == x->ldb && x->m == x->n &&
           op_transposes(x->op_a) != op_transposes(x->op_b) && x->batch == 1 &&
           (x->flags & GEMM_POINTER_TABLES) == 0;
}

/* A query without addresses cannot say that B is A, but on the integer path that costs what a SYRK does. */
static gemm_prediction predict_gram(gemm_context *ctx, const vendor_call *call, gemm_math math,
                                    gemm_prediction as_product) {
    gemm_product x = call->product;
    x.routine = GEMM_ROUTINE_SYRK;
    x.fill = GEMM_FULL;
    x.uplo = GEMM_LOWER;
    x.op_a = op_transposes(x.op_a) ? GEMM_TRANS : GEMM_NO_TRANS;
    gemm_prediction update = predict(ctx, call, x, math);
    /* Rejected data is still multiplied in full. */
    if (as_product.rejected_seconds > as_product.seconds) {
        update.rejected_seconds = as_product.rejected_seconds;
    }
    return update.method == GEMM_METHOD_INTEGER && as_product.method == GEMM_METHOD_INTEGER ? update
                                                                                            : as_product;
}

static double estimate_vendor(gemm_context *ctx, const vendor_call *call, gemm_math math,
                              gemm_prediction ours) {
    const gemm_math vendor_math = call->permissions.tf32 ? GEMM_MATH_TF32 : GEMM_MATH_NATIVE;
    if (vendor.kind == VENDOR_ROCBLAS) {
        /* rocBLAS has not been timed. At this speed, only the integer path can beat it clearly. */
        return 1.1 * predict(ctx, call, call->product, vendor_math).seconds;
    }
    /* Of the math modes, only TF32 changes the library's estimate. */
    if ((math == GEMM_MATH_TF32) != call->permissions.tf32) {
        ours = predict(ctx, call, call->product, vendor_math);
    }
    /* The 3M method does three real products for four. */
    return call->permissions.three_products ? 0.75 * ours.vendor_seconds : ours.vendor_seconds;
}

/* Both times are uncertain. With these margins, fewer than one call in a hundred loses a tenth. */
static double least_gain(const vendor_call *call, gemm_method method) {
    const gemm_product *x = &call->product;
    /* These are mostly chains of small steps in both libraries, whose times are easy to predict. */
    if (x->routine == GEMM_ROUTINE_TRSM || is_from_lapack(x->routine)) {
        return 1.15;
    }
    /* On aligned real TF32 and 16-bit data the vendor is level with us, and faster than the estimate says. */
    if (call->permissions.tf32 || scalar_size(x->type) == 2) {
        return type_parts(x->type) == 1 ? 2 : 1.3;
    }
    /* The tiled and integer products are easier to predict than the thin ones. */
    return x->routine == GEMM_ROUTINE_GEMM && method != GEMM_METHOD_DIRECT ? 1.2 : 1.3;
}

bool gains_clearly(const vendor_call *call, double vendor_seconds, gemm_prediction ours) {
    const bool is_solver = is_from_lapack(call->product.routine);
    const double seconds = fmax(ours.seconds, HOST_SECONDS) + (is_solver ? TINY_SOLVER_SECONDS : 0);
    const double if_rejected = is_solver ? SOLVERS_LEAST_GAIN_IF_REJECTED : LEAST_GAIN_IF_REJECTED;
    const bool may_be_hard = ours.rejected_seconds > ours.seconds && scalar_size(call->product.type) == 4;
    const double reserve = may_be_hard ? HARD_F32_DATA_SECONDS : 0;
    return vendor_seconds >= least_gain(call, ours.method) * seconds + reserve &&
           vendor_seconds >= if_rejected * ours.rejected_seconds;
}

static route_verdict why_no_gain(const vendor_call *call) {
    if (is_tiny(&call->product)) {
        return TOO_SMALL;
    }
    return vendor.kind == VENDOR_ROCBLAS && !dropin()->settings()->has_profile ? NO_TIMINGS : NO_CLEAR_GAIN;
}

static predicted_route find_route(gemm_context *ctx, const vendor_call *call) {
    predicted_route route = {.math = math_for(vendor.kind, call->permissions)};
    gemm_prediction ours;
    const gemm_status status = query(ctx, call, call->product, route.math, &ours);
    if (isinf(ours.seconds)) {
        return (predicted_route){.verdict = status != GEMM_SUCCESS ? verdict_of(status) : BAD_ARGUMENTS};
    }
    route.vendor_seconds = estimate_vendor(ctx, call, route.math, ours);
    if (is_gram(&call->product)) {
        ours = predict_gram(ctx, call, route.math, ours);
    }
    /* Where the integer path is too risky, the native kernels alone may gain. */
    if (!gains_clearly(call, route.vendor_seconds, ours) && ours.rejected_seconds > ours.seconds) {
        route.math = GEMM_MATH_NATIVE;
        ours = predict(ctx, call, call->product, route.math);
    }
    if (!gains_clearly(call, route.vendor_seconds, ours)) {
        route.verdict = why_no_gain(call);
    }
    route.needs_much_workspace = ours.workspace_bytes > LITTLE_WORKSPACE;
    return route;
}

/* Hashes everything that the prediction depends on. */
static uint64_t key_of(const vendor_call *call) {
    const gemm_product *x = &call->product;
    const int64_t switches = ((x->flags & GEMM_POINTER_TABLES) != 0) << 4 | call->reads_c << 3 |
                             is_gram(x) << 2 | call->permissions.three_products << 1 | call->permissions.tf32;
    const int64_t options = (int64_t)x->type << 56 | (int64_t)x->routine << 48 | (int64_t)x->order << 40 |
                            (int64_t)x->op_a << 32 | (int64_t)x->op_b << 24 | (x->uplo | x->fill) << 16 |
                            x->side << 8 | x->diag;
    const int64_t addends = call->addend_count << 1 | (call->addends[0].ld != 0);
    const int64_t words[] = {switches, options, addends, x->m,        x->n,        x->k,       x->batch,
                             x->lda,   x->ldb,  x->ldc,  x->stride_a, x->stride_b, x->stride_c};
    uint64_t key = 0;
    for (size_t i = 0; i < sizeof words / sizeof *words; ++i) {
        key = (key ^ key >> 30 ^ (uint64_t)words[i]) * 0xBF58476D1CE4E5B9U;
    }
    return key | 1;
}

predicted_route route_by_prediction(pooled_context *context, const vendor_call *call) {
    const uint64_t key = key_of(call);
    predicted_route *route = &context->routes[(key >> 32) % CACHED_ROUTES];
    if (route->key != key) {
        *route = find_route(context->ctx, call);
        /* A smoke test that lacked memory will be tried again. */
        route->key = route->verdict != MEMORY_SHORT ? key : 0;
    }
    return *route;
}
