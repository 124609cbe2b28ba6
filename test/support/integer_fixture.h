/* Products forced onto the integer path. */
#ifndef CROSSGEMM_TEST_INTEGER_FIXTURE_H
#define CROSSGEMM_TEST_INTEGER_FIXTURE_H

#include "fixture.h"
#include "run/context.h"

#define EVERY_INTEGER_TYPE(type) EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type)

typedef struct {
    int moduli;
    int64_t native_tiles, tiles, repaired_entries;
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
    outcome.repaired_entries = whole.repaired_entries;
    return outcome;
}

static inline void check_all_certified(gemm_context *ctx, const char *what) {
    const integer_report outcome = last_outcome(ctx);
    CHECK_THAT(outcome.native_tiles == 0 && outcome.repaired_entries == 0 && outcome.moduli > 0,
               "%s: %d of %d tiles went native, and %d entries were repaired", what,
               (int)outcome.native_tiles, (int)outcome.tiles, (int)outcome.repaired_entries);
}

#endif
