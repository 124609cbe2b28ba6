/* Saying how a call ran. */
#include "report.h"

#include "core/pointer.h"
#include "extensible.h"
#include "run/context.h"
#include "run/pool.h"

#include <stdio.h>

bool describe_tiles(const outcome_receipt *receipt, char text[TILES_TEXT_BYTES]) {
    integer_outcome outcome;
    read_outcome(receipt, &outcome);
    const int64_t counts[] = {outcome.native_tiles, outcome.few_term_tiles, outcome.shortened_tiles};
    static const char *const kinds[] = {"native", "of few terms", "shortened"};
    int length = 0;
    for (int i = 0; i < 3; ++i) {
        if (counts[i] > 0) {
            length += snprintf(text + length, (size_t)(TILES_TEXT_BYTES - length),
                               "%s%" PRId64 " of %" PRId64 " tiles %s", length > 0 ? ", " : "", counts[i],
                               outcome.tiles, kinds[i]);
        }
    }
    return length > 0;
}

const char *gemm_last_method(gemm_context *ctx) {
    if (context_resolve(&ctx) != GEMM_SUCCESS) {
        return method_name(GEMM_METHOD_NONE);
    }
    const gemm_plan *plan = &ctx->last.plan;
    char tile[64] = "";
    char split[64] = "";
    if (plan->split.slices > 1 && plan->method != GEMM_METHOD_INTEGER) {
        snprintf(split, sizeof split, " split %" PRId64 "%s", plan->split.slices,
                 plan->split.from.m + plan->split.from.n > 0 ? " in the last wave" : "");
    }
    if (plan->method == GEMM_METHOD_TILED || plan->method == GEMM_METHOD_3M ||
        plan->method == GEMM_METHOD_DIRECT) {
        snprintf(tile, sizeof tile, " %dx%dx%d", plan->tiling->m, plan->tiling->n,
                 plan->tiling->k << plan->sharing.log2_workers);
    } else if (plan->method == GEMM_METHOD_WARPGROUP) {
        snprintf(tile, sizeof tile, " %dx%d", plan->width, plan->height);
    } else if (plan->method == GEMM_METHOD_INTEGER) {
        snprintf(tile, sizeof tile, " %" PRId64 "x%" PRId64 "x%" PRId64, plan->integer.m, plan->integer.n,
                 plan->integer.k);
    }
    char tiles[TILES_TEXT_BYTES] = "";
    const bool has_tiles = ctx->last.receipt.slot != NULL && describe_tiles(&ctx->last.receipt, tiles);
    snprintf(ctx->last_method, sizeof ctx->last_method, "%s%s%s%s%s%s%s%s%s%s", method_name(plan->method),
             tile, split, plan->tf32 ? " tf32" : "", plan->packs[0] || plan->packs[1] ? " packed" : "",
             ctx->last.staged ? " staged" : "", has_tiles ? " (" : "", tiles, has_tiles ? ")" : "",
             ctx->last.allocation_failed ? " (workspace allocation failed)" : "");
    return ctx->last_method;
}

static double problem_operations(gemm_routine routine, const gemm_problem *p) {
    const double entries = p->k > 0 ? (double)filled_count(p->fill, p->m, p->n) * (double)p->batch : 0;
    return (type_parts(p->type) == 2 ? 8 : 2) * entries * (double)p->k *
           (has_triangular_factor(routine) ? 0.5
            : is_of_rank_2k(routine)       ? 2
                                           : 1);
}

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
        /* The program may destroy its other context at any time, so what is pending there is given up. */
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

void count_product(gemm_context *ctx, const routine_problem *product) {
    ++ctx->total_calls;
    ctx->total_operations += problem_operations(product->routine, &product->x.p);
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
                              .pending_calls = ctx->outcomes.pending_count,
                              .few_term_tiles = outcome.few_term_tiles,
                              .shortened_tiles = outcome.shortened_tiles,
                              .total_few_term_tiles = ctx->outcomes.few_term_tiles,
                              .total_shortened_tiles = ctx->outcomes.shortened_tiles,
                              .held_bytes = (size_t)pool_held_bytes(ctx->device->index)};
    write_extensible(&versions, report, &ours);
    return GEMM_SUCCESS;
}

/* The call may be on a stream that the context has left. A graph is taken to run on the present one. */
static gemm_status await_outcome(gemm_context *ctx, integer_outcome *outcome) {
    device_visit visit;
    TRY(context_enter(&ctx, &visit));
    const gemm_status status = gemm_synchronize(ctx);
    TRY(end_visit(visit, status == GEMM_SUCCESS ? mark_await(&ctx->last_integer_call) : status));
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
