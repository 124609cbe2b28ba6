/* Products forced onto the integer path. */
#ifndef CROSSGEMM_TEST_INTEGER_FIXTURE_H
#define CROSSGEMM_TEST_INTEGER_FIXTURE_H

#include "api/call.h"
#include "fixture.h"
#include "run/context.h"
#include "run/run.h"

#define EVERY_INTEGER_TYPE(type) EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type)

typedef struct {
    int moduli;
    int64_t native_tiles, tiles, few_term_tiles, shortened_tiles, repaired_entries, guessed_tiles,
        misguessed_tiles, misjudged_vectors;
} integer_report;

static inline gemm_context *create_integer_context(void) {
    require_gpu_backend();
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_INTEGER));
    return ctx;
}

static inline integer_report last_outcome(gemm_context *ctx) {
    integer_report outcome;
    CHECK(strncmp(gemm_last_method(ctx), "integer", strlen("integer")) == 0);
    CHECK_OK(gemm_last_integer_report(ctx, &outcome.moduli, &outcome.native_tiles, &outcome.tiles));
    integer_outcome whole;
    CHECK(read_outcome(&ctx->last.receipt, &whole) == OUTCOME_KNOWN);
    gemm_report report = {.size = sizeof report};
    CHECK_OK(gemm_last_report(ctx, &report));
    outcome.few_term_tiles = report.few_term_tiles;
    outcome.shortened_tiles = report.shortened_tiles;
    outcome.repaired_entries = whole.repaired_entries;
    outcome.guessed_tiles = whole.guessed_tiles;
    outcome.misguessed_tiles = whole.misguessed_tiles;
    outcome.misjudged_vectors = whole.misjudged_vectors;
    return outcome;
}

/* Runs and checks a fixture's product by a plan that the planner would not have made for it. */
static inline integer_report outcome_of_plan(fixture *f, gemm_plan plan) {
    gemm_context *ctx = f->given.ctx;
    void *workspace;
    CHECK_OK(gemm_malloc(ctx, &workspace, (size_t)plan.workspace_bytes));
    fixture_upload(f);
    const normalised_call call = normalise(&f->call, ctx->device->index);
    const gemm_problem problem = problem_of(&call);
    ctx->last = (call_record){0};
    CHECK_OK(run_product(&problem, &plan, workspace, ctx->stream, &ctx->last));
    fixture_verify(f);
    CHECK_OK(gemm_free(ctx, workspace));
    return last_outcome(ctx);
}

/* The device follows the prices of a large product only where the path was chosen by price. So this runs a
 * fixture's product again, with the given prices in place of its plan's. */
static inline integer_report outcome_at_prices(fixture *f, integer_prices prices) {
    fixture_check(f);
    gemm_plan plan = f->given.ctx->last.plan;
    plan.integer.prices = prices;
    return outcome_of_plan(f, plan);
}

static inline void check_all_certified(gemm_context *ctx, const char *what) {
    const integer_report outcome = last_outcome(ctx);
    CHECK_THAT(outcome.native_tiles == 0 && outcome.repaired_entries == 0 && outcome.moduli > 0,
               "%s: %d of %d tiles went native, and %d entries were repaired", what,
               (int)outcome.native_tiles, (int)outcome.tiles, (int)outcome.repaired_entries);
}

#endif
