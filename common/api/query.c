/* What a product would take, without running it. */
#include "call.h"
#include "core/pointer.h"
#include "extensible.h"
#include "ops/dispatch.h"
#include "plan/vendor_cost.h"
#include "run/context.h"
#include "run/pool.h"
#include "run/run.h"

#include <math.h>

static const struct_versions prediction_versions = VERSIONS_OF("prediction", gemm_prediction, seconds);

typedef union {
    double f64[2];
    float f32[2];
} any_scalar;

const void *scalar_one(gemm_type type) {
    static const any_scalar one_f64 = {.f64 = {1, 0}};
    static const any_scalar one_f32 = {.f32 = {1, 0}};
    return scalar_size(type) == 8 ? &one_f64 : &one_f32;
}

const void *scalar_zero(void) {
    static const any_scalar zero;
    return &zero;
}

static double estimate_vendor(const gemm_context *ctx, const gemm_product *product,
                              const gemm_problem *problem) {
    if (problem->k == 0 || describe_routine(product->routine)->products == 0 || is_mixed(product)) {
        return 0;
    }
    const bool allows_tf32 = ctx->settings.math == GEMM_MATH_TF32;
    const vendor_costs *costs = &cublas_costs[vendor_family_of(product, allows_tf32)][product->type];
    /* cuBLAS has no 16-bit triangles, and a family may not have been timed. */
    return costs->peak_share == 0 ? 0
                                  : vendor_seconds(costs, product, problem_may_read_c(problem), allows_tf32,
                                                   &ctx->device->rates);
}

static gemm_status predict(gemm_context *ctx, const gemm_product *product, gemm_prediction *prediction) {
    normalised_call call = normalise(product, ctx->device->index);
    gemm_problem problem = problem_of(&call);
    TRY(check_prepared(product, ctx->device->index));
    TRY(check_mode_serves_scalars(ctx->settings.math, product, &problem));
    if (product->a != NULL || product->b != NULL || product->c != NULL) {
        TRY(check_arrays(product, &problem));
    }
    call_environment env = environment_of(ctx, product, NULL);
    gemm_prediction ours = {0};
    if (problem_changes_c(&problem)) {
        TRY(has_prepared(product) ? apply_prepared(&env, product, &call, &problem, false) : GEMM_SUCCESS);
        ours = predict_routine(&env, &call);
        if ((product->flags & GEMM_GUEST) != 0 && ours.workspace_bytes > 0 && ctx->lent.memory == NULL) {
            TRY(pool_guest_share(ctx->device->index, ctx->stream, &env.settings.workspace_limit));
            if ((int64_t)ours.workspace_bytes > env.settings.workspace_limit) {
                ours = predict_routine(&env, &call);
                ours.memory_is_short = true;
            }
        }
        TRY(check_has_method(ours.method, env.settings.math));
        ours.rejected_seconds = fmax(ours.rejected_seconds, ours.seconds);
        ours.vendor_seconds = estimate_vendor(ctx, product, &problem);
    }
    write_extensible(&prediction_versions, prediction, &ours);
    return GEMM_SUCCESS;
}

gemm_status gemm_query(gemm_context *ctx, const gemm_product *product, gemm_prediction *prediction) {
    gemm_product ours;
    TRY(read_product(product, &ours));
    TRY(check_extensible(&prediction_versions, prediction));
    ours.alpha = ours.alpha != NULL ? ours.alpha : scalar_one(ours.type);
    ours.beta = ours.beta != NULL ? ours.beta : scalar_zero();
    device_visit visit;
    TRY(check_and_enter(&ctx, &ours, &visit));
    return end_visit(visit, predict(ctx, &ours, prediction));
}

gemm_status gemm_workspace_size(gemm_context *ctx, gemm_type type, gemm_order order, gemm_op op_a,
                                gemm_op op_b, int64_t m, int64_t n, int64_t k, int64_t batch, size_t *bytes) {
    const bool by_columns = order == GEMM_COL_MAJOR;
    /* As tables, the outputs need no stride to keep them apart. */
    const gemm_product product = {.type = type,
                                  .order = order,
                                  .op_a = op_a,
                                  .op_b = op_b,
                                  .flags = GEMM_POINTER_TABLES,
                                  .m = m,
                                  .n = n,
                                  .k = k,
                                  .alpha = scalar_one(type),
                                  .lda = by_columns != op_transposes(op_a) ? m : k,
                                  .ldb = by_columns != op_transposes(op_b) ? k : n,
                                  .beta = scalar_zero(),
                                  .ldc = by_columns ? m : n,
                                  .batch = batch};
    TRY(check_pointer("bytes", bytes, 1));
    TRY(check_layout(&product));
    TRY(check_type_is_built(type));
    TRY(context_resolve(&ctx));
    TRY(check_mode_serves(ctx->device, ctx->settings.math, &product));
    const normalised_call call = normalise(&product, ctx->device->index);
    const gemm_problem problem = problem_of(&call);
    *bytes = problem.k > 0 ? (size_t)most_workspace(&problem, ctx->device, &ctx->settings) : 0;
    return GEMM_SUCCESS;
}
