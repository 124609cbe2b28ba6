/* Saying how a call ran. */
#include "report.h"

#include "core/pointer.h"
#include "extensible.h"
#include "run/context.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static bool logging;

static void read_log_setting(void) {
    const char *setting = getenv("CROSSGEMM_LOG");
    logging = setting != NULL && strtol(setting, NULL, 10) == 1;
}

const char *gemm_last_method(gemm_context *ctx) {
    if (context_resolve(&ctx) != GEMM_SUCCESS) {
        return method_name(GEMM_METHOD_NONE);
    }
    const gemm_plan *plan = &ctx->last.plan;
    char tile[64] = "";
    char split[64] = "";
    if (plan->split.slices > 1) {
        snprintf(split, sizeof split, " split %" PRId64 "%s", plan->split.slices,
                 plan->split.from.m + plan->split.from.n > 0 ? " in the last wave" : "");
    }
    if (plan->method == GEMM_METHOD_TILED || plan->method == GEMM_METHOD_3M ||
        plan->method == GEMM_METHOD_DIRECT) {
        snprintf(tile, sizeof tile, " %dx%dx%d", plan->tiling->m, plan->tiling->n,
                 plan->tiling->k << plan->sharing.log2_workers);
    } else if (plan->method == GEMM_METHOD_WARPGROUP) {
        snprintf(tile, sizeof tile, " %dx128", plan->width);
    } else if (plan->method == GEMM_METHOD_INTEGER) {
        snprintf(tile, sizeof tile, " %" PRId64 "x%" PRId64 "x%" PRId64, plan->integer.m, plan->integer.n,
                 plan->integer.k);
    }
    snprintf(ctx->last_method, sizeof ctx->last_method, "%s%s%s%s%s%s%s", method_name(plan->method), tile,
             split, plan->tf32 ? " tf32" : "", plan->packs[0] || plan->packs[1] ? " packed" : "",
             ctx->last.staged ? " staged" : "",
             ctx->last.allocation_failed ? " (workspace allocation failed)" : "");
    return ctx->last_method;
}

static void log_call(gemm_context *ctx, const gemm_product *product) {
    static const char letters[] = "NTCR";
    const char *fill = product->fill == GEMM_FULL ? "" : product->fill == GEMM_UPPER ? " upper" : " lower";
    fprintf(stderr,
            "crossgemm: %s %s %c%c%s m=%" PRId64 " n=%" PRId64 " k=%" PRId64 " batch=%" PRId64 ": %s\n",
            product_name(product->type), product->order == GEMM_ROW_MAJOR ? "row-major" : "column-major",
            letters[product->op_a - GEMM_NO_TRANS], letters[product->op_b - GEMM_NO_TRANS], fill, product->m,
            product->n, product->k, product->batch, gemm_last_method(ctx));
}

static double operations_of(const gemm_problem *p) {
    const double entries = p->k > 0 ? (double)filled_count(p->fill, p->m, p->n) * (double)p->batch : 0;
    return (type_parts(p->type) == 2 ? 8 : 2) * entries * (double)p->k;
}

gemm_status report_call(gemm_context *ctx, const gemm_product *product, const gemm_problem *problem) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_log_setting);
    ++ctx->total_calls;
    ctx->total_operations += operations_of(problem);
    if (ctx->last.receipt.slot != NULL) {
        /* A graph may run any number of times, or never, so its tiles have no place in the totals. */
        bool capturing;
        TRY(backend_is_capturing(ctx->stream, &capturing));

        if (!capturing) {
            expect_outcome(&ctx->outcomes, &ctx->last.receipt);
            TRY(backend_record_event(&ctx->last_integer_call, ctx->stream));
        }
    }
    if (logging) {
        log_call(ctx, product);
    }
    return GEMM_SUCCESS;
}

gemm_status gemm_last_report(gemm_context *ctx, gemm_report *report) {
    static const struct_versions versions = VERSIONS_OF("report", gemm_report, pending_calls);
    TRY(check_extensible(&versions, report));
    TRY(context_resolve(&ctx));
    const call_record *last = &ctx->last;
    integer_outcome outcome = {0};
    const bool pending =
        last->receipt.slot != NULL && read_outcome(&last->receipt, &outcome) == OUTCOME_PENDING;
    collect_outcomes(&ctx->outcomes);
    const gemm_report ours = {.method = last->plan.method,
                              .staged = last->staged,
                              .allocation_failed = last->allocation_failed,
                              .changed_c = last->changed_c,
                              .workspace_bytes = (size_t)last->workspace_bytes,
                              .pending = pending,
                              .moduli = outcome.moduli,
                              .tiles = outcome.tiles,
                              .native_tiles = outcome.native_tiles,
                              .total_calls = ctx->total_calls,
                              .total_operations = ctx->total_operations,
                              .total_tiles = ctx->outcomes.tiles,
                              .total_native_tiles = ctx->outcomes.native_tiles,
                              .pending_calls = ctx->outcomes.pending_count};
    write_extensible(&versions, report, &ours);
    return GEMM_SUCCESS;
}

/* The call may be on a stream that the context has left. A graph is taken to run on the present one. */
static gemm_status await_outcome(gemm_context *ctx, integer_outcome *outcome) {
    TRY(gemm_synchronize(ctx));
    if (ctx->last_integer_call != NULL) {
        TRY(backend_synchronize_event(ctx->last_integer_call));
    }
    return read_outcome(&ctx->last.receipt, outcome) == OUTCOME_KNOWN
               ? GEMM_SUCCESS
               : FAIL(GEMM_NOT_SUPPORTED,
                      "the last call has not run on this stream yet, or %d later ones have replaced its "
                      "report",
                      OUTCOME_SLOTS);
}

gemm_status gemm_last_integer_report(gemm_context *ctx, int *moduli, int64_t *native_tiles, int64_t *tiles) {
    TRY(check_pointer("moduli", moduli, 1));
    TRY(check_pointer("native_tiles", native_tiles, 1));
    TRY(check_pointer("tiles", tiles, 1));
    TRY(context_resolve(&ctx));
    integer_outcome outcome = {0};
    if (ctx->last.receipt.slot != NULL) {
        TRY(await_outcome(ctx, &outcome));
    }
    *moduli = outcome.moduli;
    *native_tiles = outcome.native_tiles;
    *tiles = outcome.tiles;
    return GEMM_SUCCESS;
}
