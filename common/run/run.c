/* The path of one product call. */
#include "run.h"

#include "api/call.h"
#include "api/report.h"
#include "core/error.h"
#include "outcome.h"
#include "workspace.h"

static gemm_status enqueue_plan(gemm_context *ctx, const gemm_problem *problem, void *workspace) {
    if (ctx->last.plan.method == GEMM_METHOD_INTEGER) {
        TRY(prepare_integer_report(ctx));
    }
    return backend_multiply(problem, &ctx->last.plan, ctx->device, workspace, ctx->stream);
}

gemm_status run_in_workspace(gemm_context *ctx, const gemm_problem *problem, void *workspace, int64_t bytes) {
    plan_settings settings = ctx->settings;
    settings.workspace_limit = bytes;
    ctx->last.plan = cached_plan(problem, ctx->device, &settings);
    return enqueue_plan(ctx, problem, workspace);
}

static gemm_status run_resident(gemm_context *ctx, const gemm_problem *problem) {
    const plan_settings settings = workspace_settings(ctx);
    const gemm_plan *plan = &ctx->last.plan;
    ctx->last.plan = cached_plan(problem, ctx->device, &settings);
    if (plan->workspace_bytes == 0) {
        return enqueue_plan(ctx, problem, NULL);
    }
    void *workspace;
    gemm_status status = workspace_acquire(ctx, plan->workspace_bytes, &workspace);
    if (status == GEMM_OUT_OF_MEMORY) {
        ctx->last.allocation_failed = true;
        return run_in_workspace(ctx, problem, NULL, 0);
    }
    TRY(status);
    status = enqueue_plan(ctx, problem, workspace);
    return first_failure(status, workspace_release(ctx, workspace));
}

gemm_status run_problem(gemm_context *ctx, const gemm_problem *problem) {
    const bool resident =
        problem->c.is_table || (context_reaches(ctx, problem->c.data) &&
                                (problem->k == 0 || (context_reaches(ctx, problem->a.data) &&
                                                     context_reaches(ctx, problem->b.data))));
    return resident ? run_resident(ctx, problem) : run_staged(ctx, problem);
}

static gemm_status check_host_scalar(const gemm_context *ctx, const char *name, const void *scalar) {
    const memory_kind kind = backend_locate(ctx->index, scalar);
    if (kind == MEMORY_DEVICE || kind == MEMORY_OTHER_DEVICE) {
        return INVALID("%s = %p is device memory, must be readable by the host", name, scalar);
    }
    return GEMM_SUCCESS;
}

static gemm_status run_on_current_device(gemm_context *ctx, const product_call *call) {
    TRY(check_host_scalar(ctx, "alpha", call->alpha));
    TRY(check_host_scalar(ctx, "beta", call->beta));
    TRY(check_arrays(call));
    ctx->last.plan = (gemm_plan){.method = GEMM_METHOD_NONE};
    ctx->last.report.slot = NULL;
    ctx->last.staged = ctx->last.allocation_failed = false;
    if (call_changes_c(call)) {
        const gemm_problem problem = normalise(call);
        TRY(call->tables ? run_tables(ctx, &problem, call->order == GEMM_ROW_MAJOR)
                         : run_problem(ctx, &problem));
    }
    report_call(ctx, call);
    return GEMM_SUCCESS;
}

gemm_status run_call(gemm_context *ctx, const product_call *call) {
    TRY(check_layout(call));
    int previous;
    TRY(context_enter(&ctx, &previous));
    return context_leave(ctx, previous, run_on_current_device(ctx, call));
}
