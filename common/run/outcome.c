/* The device reports its choices to pinned memory that lasts as long as the process. Calls take its slots in
 * turn, so no context owns one, and a graph may outlive its context. */
#include "outcome.h"

#include "api/call.h"
#include "core/error.h"

#include <stdatomic.h>

enum { SLOTS = 1 << 14 };

static _Atomic(integer_report *) slots;
static atomic_uint tickets;

gemm_status prepare_integer_report(gemm_context *ctx) {
    integer_report *known = atomic_load(&slots);
    if (known == NULL) {
        void *fresh;
        TRY(backend_allocate_pinned(&fresh, SLOTS * sizeof *known));
        memset(fresh, 0, SLOTS * sizeof *known);
        /* Freeing would wait for the device, so the loser of a race leaves its copy be. */
        known = atomic_compare_exchange_strong(&slots, &known, fresh) ? fresh : known;
    }
    const bool continued = ctx->last.report.slot != NULL;
    if (!continued) {
        const uint32_t ticket = atomic_fetch_add(&tickets, 1) + 1;
        ctx->last.report = (report_target){known + ticket % SLOTS, ticket, false};
    }
    ctx->last.plan.integer.report = ctx->last.report;
    ctx->last.plan.integer.report.continued = continued;
    return GEMM_SUCCESS;
}

gemm_status gemm_last_integer_report(gemm_context *ctx, int *moduli, int64_t *native_tiles, int64_t *tiles) {
    TRY(check_pointer("moduli", moduli, 1));
    TRY(check_pointer("native_tiles", native_tiles, 1));
    TRY(check_pointer("tiles", tiles, 1));
    TRY(context_resolve(&ctx));
    integer_report report = {0};
    if (ctx->last.report.slot != NULL) {
        TRY(gemm_synchronize(ctx));
        report = *ctx->last.report.slot;
        if (report.ticket != ctx->last.report.ticket) {
            return FAIL(
                GEMM_NOT_SUPPORTED,
                "the last call has not run on this stream yet, or %d later ones have replaced its report",
                SLOTS);
        }
    }
    *moduli = (int)report.moduli;
    *native_tiles = report.native_tiles;
    *tiles = report.tiles;
    return GEMM_SUCCESS;
}
