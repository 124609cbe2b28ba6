/* The path of one product call: check, normalise, dispatch, report. */
#include "call.h"
#include "core/error.h"
#include "host/pivots.h"
#include "log.h"
#include "ops/dispatch.h"
#include "report.h"
#include "run/context.h"

/* The previous call's report stays, except that it must now say that C was left alone. */
gemm_status refuse_call(gemm_context *ctx, gemm_status status) {
    ctx = context_if_created(ctx);
    if (ctx != NULL) {
        ctx->last.changed_c = false;
    }
    return status;
}

call_environment environment_of(gemm_context *ctx, const gemm_product *product, call_record *record) {
    call_environment env = context_environment(ctx, record);
    env.flags = product->flags;
    env.copies_beyond_limit = is_from_lapack(product->routine) && !ctx->has_own_limit &&
                              ctx->lent.memory == NULL && (product->flags & GEMM_GUEST) == 0;
    return env;
}

static gemm_status multiply_on_current_device(gemm_context *ctx, const gemm_product *product) {
    normalised_call call = normalise(product, ctx->device->index);
    gemm_problem problem = problem_of(&call);
    ctx->last.changed_c = false;
    TRY(check_arrays(product, &problem));
    TRY(check_mode_serves_scalars(ctx->settings.math, product, &problem));
    TRY(has_prepared(product) ? check_prepared(product, ctx->device->index) : GEMM_SUCCESS);
    ctx->last = (call_record){0};
    call_environment env = environment_of(ctx, product, &ctx->last);
    if (problem_changes_c(&problem) && takes_factors(product->routine)) {
        TRY(check_host_pivots(&env, &call.pivots));
    }
    TRY(product->info != NULL ? clear_info(&env, product->info) : GEMM_SUCCESS);
    if (problem_changes_c(&problem)) {
        TRY(has_prepared(product) ? apply_prepared(&env, product, &call, &problem, true) : GEMM_SUCCESS);
        const gemm_status status = dispatch_routine(&env, &call, &problem);
        /* A call that failed has no outcome to wait for. */
        ctx->last.receipt.slot = status == GEMM_SUCCESS ? ctx->last.receipt.slot : NULL;
        TRY(status);
    }
    ++ctx->total_calls;
    ctx->total_operations += problem.k > 0 ? operations_of(product) : 0;
    log_call(ctx, product, follow_outcome(ctx));
    return GEMM_SUCCESS;
}

gemm_status check_and_enter(gemm_context **ctx, const gemm_product *product, device_visit *visit) {
    TRY(check_layout(product));
    TRY(check_type_is_built(product->type));
    TRY(context_enter(ctx, visit));
    const gemm_status status = check_mode_serves((*ctx)->device, (*ctx)->settings.math, product);
    return status == GEMM_SUCCESS ? status : end_visit(*visit, status);
}

gemm_status multiply_product(gemm_context *ctx, const gemm_product *product) {
    device_visit visit;
    const gemm_status status = check_and_enter(&ctx, product, &visit);
    return status == GEMM_SUCCESS ? end_visit(visit, multiply_on_current_device(ctx, product))
                                  : refuse_call(ctx, status);
}

gemm_status gemm_multiply(gemm_context *ctx, const gemm_product *product) {
    gemm_product ours;
    const gemm_status status = read_product(product, &ours);
    return status == GEMM_SUCCESS ? multiply_product(ctx, &ours) : refuse_call(ctx, status);
}
