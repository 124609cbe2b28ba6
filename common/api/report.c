/* The three ways to ask how a call ran. All of them go by report_of. */
#include "report.h"

#include "core/pointer.h"
#include "extensible.h"
#include "run/context.h"
#include "run/pool.h"
#include "run/smoke_tests.h"
#include "run/wait.h"

#include <stdio.h>

bool follow_outcome(gemm_context *ctx) {
    if (ctx->last.receipt.slot == NULL) {
        return false;
    }
    device_epoch *epoch;
    if (current_epoch(ctx->device->index, &epoch) != GEMM_SUCCESS) {
        ctx->last.receipt.slot = NULL;
        return false;
    }
    if (ctx->last_integer_call.epoch != epoch) {
        /* The runtime's context has changed. The program may destroy the old one at any time, so the outcomes
         * that are still pending there are given up. */
        collect_outcomes(&ctx->outcomes);
        ctx->outcomes.pending_count = 0;
        mark_clear(&ctx->last_integer_call);
        ctx->last_integer_call.epoch = epoch;
    }
    bool capturing = true;
    if (backend_is_capturing(ctx->stream, &capturing) == GEMM_SUCCESS && !capturing) {
        /* A graph may run any number of times, or never, so its tiles have no place in the totals. */
        expect_outcome(&ctx->outcomes, &ctx->last.receipt);
        mark_set(&ctx->last_integer_call, ctx->device->index, ctx->stream);
    }
    return !capturing;
}

bool report_outcome(const outcome_receipt *receipt, gemm_report *report) {
    if (receipt->slot == NULL) {
        return true;
    }
    integer_outcome outcome;
    const outcome_state state = read_outcome(receipt, &outcome);
    report->pending = state == OUTCOME_PENDING;
    report->moduli = outcome.moduli;
    report->tiles = outcome.tiles;
    report->native_tiles = outcome.native_tiles;
    report->few_term_tiles = outcome.few_term_tiles;
    report->shortened_tiles = outcome.shortened_tiles;
    return state == OUTCOME_KNOWN;
}

/* Gives whether the outcome of the last call is known, if it has one. */
static bool report_of(gemm_context *ctx, gemm_report *report) {
    const call_record *last = &ctx->last;
    *report = (gemm_report){.method = last->plan.method,
                            .staged = last->staged,
                            .allocation_failed = last->allocation_failed,
                            .changed_c = last->changed_c,
                            .workspace_bytes = (size_t)last->workspace_bytes,
                            .total_calls = ctx->total_calls,
                            .total_operations = ctx->total_operations,
                            .held_bytes = (size_t)pool_held_bytes(ctx->device->index),
                            .failed_kernels = failed_kernel_names(ctx->device)};
    const bool is_known = report_outcome(&last->receipt, report);
    /* The totals are read second, so that they include any outcome that has just been seen. */
    collect_outcomes(&ctx->outcomes);
    report->total_tiles = ctx->outcomes.tiles;
    report->total_native_tiles = ctx->outcomes.native_tiles;
    report->total_few_term_tiles = ctx->outcomes.few_term_tiles;
    report->total_shortened_tiles = ctx->outcomes.shortened_tiles;
    report->pending_calls = ctx->outcomes.pending_count;
    return is_known;
}

gemm_status gemm_last_report(gemm_context *ctx, gemm_report *report) {
    static const struct_versions versions = VERSIONS_OF("report", gemm_report, pending_calls);
    TRY(check_extensible(&versions, report));
    TRY(context_resolve(&ctx));
    gemm_report ours;
    report_of(ctx, &ours);
    write_extensible(&versions, report, &ours);
    return GEMM_SUCCESS;
}

/* The context may have changed its stream since the call, so this waits for both. A captured call is assumed
 * to have been launched on the present stream. */
static gemm_status wait_for_last_call(gemm_context *ctx) {
    device_visit visit;
    TRY(context_enter(&ctx, &visit));
    const gemm_status status = wait_for_stream(ctx->stream, "gemm_last_integer_report");
    return end_visit(visit, status == GEMM_SUCCESS ? mark_await(&ctx->last_integer_call) : status);
}

gemm_status gemm_last_integer_report(gemm_context *ctx, int *moduli, int64_t *native_tiles, int64_t *tiles) {
    TRY(check_pointer("moduli", moduli, 1));
    TRY(check_pointer("native_tiles", native_tiles, 1));
    TRY(check_pointer("tiles", tiles, 1));
    TRY(context_resolve(&ctx));
    TRY(ctx->last.receipt.slot != NULL ? wait_for_last_call(ctx) : GEMM_SUCCESS);
    gemm_report report;
    if (!report_of(ctx, &report)) {
        return FAIL(GEMM_NOT_SUPPORTED,
                    "the last call has not run on this stream yet, or %d later ones have replaced its report",
                    OUTCOME_SLOTS);
    }
    *moduli = report.moduli;
    *native_tiles = report.native_tiles;
    *tiles = report.tiles;
    return GEMM_SUCCESS;
}

bool describe_tiles(const gemm_report *report, char text[TILES_TEXT_BYTES]) {
    const int64_t counts[] = {report->native_tiles, report->few_term_tiles, report->shortened_tiles};
    static const char *const kinds[] = {"native", "of few terms", "shortened"};
    int length = 0;
    for (int i = 0; i < 3; ++i) {
        if (counts[i] > 0) {
            length += snprintf(text + length, (size_t)(TILES_TEXT_BYTES - length),
                               "%s%" PRId64 " of %" PRId64 " tiles %s", length > 0 ? ", " : "", counts[i],
                               report->tiles, kinds[i]);
        }
    }
    return length > 0;
}

const char *gemm_last_method(gemm_context *ctx) {
    if (context_resolve(&ctx) != GEMM_SUCCESS) {
        return method_name(GEMM_METHOD_NONE);
    }
    gemm_report report;
    report_of(ctx, &report);
    const gemm_plan *plan = &ctx->last.plan;
    char tile[64] = "";
    char split[64] = "";
    if (plan->split.slices > 1 && plan->method != GEMM_METHOD_INTEGER) {
        snprintf(split, sizeof split, " split %" PRId64 "%s", plan->split.slices,
                 plan->split.from.m + plan->split.from.n > 0 ? " in the last wave" : "");
    }
    if (plan->method == GEMM_METHOD_TILED || plan->method == GEMM_METHOD_3M ||
        (plan->method == GEMM_METHOD_DIRECT && plan->tiling != NULL)) {
        snprintf(tile, sizeof tile, " %dx%dx%d", plan->tiling->m, plan->tiling->n,
                 plan->tiling->k << plan->sharing.log2_workers);
    } else if (plan->method == GEMM_METHOD_WARPGROUP) {
        snprintf(tile, sizeof tile, " %dx%d", plan->width, plan->height);
    } else if (plan->method == GEMM_METHOD_INTEGER) {
        snprintf(tile, sizeof tile, " %" PRId64 "x%" PRId64 "x%" PRId64, plan->integer.m, plan->integer.n,
                 plan->integer.k);
    }
    char tiles[TILES_TEXT_BYTES] = "";
    const bool has_tiles = describe_tiles(&report, tiles);
    snprintf(ctx->last_method, sizeof ctx->last_method, "%s%s%s%s%s%s%s%s%s%s%s", method_name(report.method),
             tile, split, plan->tf32 ? " tf32" : "", plan->packs[0] || plan->packs[1] ? " packed" : "",
             plan->prepared[0] != NULL || plan->prepared[1] != NULL ? " prepared" : "",
             report.staged ? " staged" : "", has_tiles ? " (" : "", tiles, has_tiles ? ")" : "",
             report.allocation_failed ? " (workspace allocation failed)" : "");
    return ctx->last_method;
}
