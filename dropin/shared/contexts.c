#include "services.h"

#include <stdlib.h>

/* This list and the groups only grow, so they need no lock. */
static _Atomic(pooled_context *) pool;

static gemm_report collect_tiles(pooled_context *context, routine_tally *tally) {
    gemm_report report = {.size = sizeof report};
    dropin_library()->last_report(context->ctx, &report);
    note_failed_kernels(report.failed_kernels);
    const tile_counts earlier = context->counted;
    const tile_counts total = {report.total_tiles, report.total_native_tiles,
                               report.total_few_term_tiles + report.total_shortened_tiles};
    count_tiles(tally, (tile_counts){total.all - earlier.all, total.native - earlier.native,
                                     total.sparse - earlier.sparse});
    context->counted = total;
    context->awaiting_tiles = report.pending_calls > 0 ? tally : NULL;
    return report;
}

gemm_report dropin_finish_call(pooled_context *context, routine_tally *tally) {
    const gemm_report report = collect_tiles(context, tally);
    if (report.workspace_bytes > 0) {
        free_workspace_when_idle(context->device, report.workspace_bytes);
    }
    return report;
}

/* This exit handler is registered after the GPU's runtime has started, so it runs before the runtime ends,
 * and before the report is printed. */
static void collect_last_tiles(void) {
    for (pooled_context *context = pool; context != NULL && !dropin_has_given_up();
         context = context->next_in_pool) {
        if (!atomic_exchange(&context->is_busy, true)) {
            /* Kernels can have failed even if no call was taken. */
            if (context->awaiting_tiles != NULL || dropin_settings()->report) {
                collect_tiles(context, context->awaiting_tiles);
            }
            release_context(context);
        }
    }
}

gemm_status dropin_acquire_context(context_group *group, int device, pooled_context **context) {
    for (*context = *group; *context != NULL; *context = (*context)->next_in_group) {
        if ((*context)->device == device && !atomic_exchange(&(*context)->is_busy, true)) {
            return GEMM_SUCCESS;
        }
    }
    pooled_context *fresh = calloc(1, sizeof *fresh);
    const gemm_status status = fresh != NULL ? create_context(device, &fresh->ctx) : GEMM_OUT_OF_MEMORY;
    if (status != GEMM_SUCCESS) {
        free(fresh);
        return status;
    }
    fresh->device = device;
    fresh->is_busy = true;
    while (!atomic_compare_exchange_weak(group, &fresh->next_in_group, fresh)) {
    }
    while (!atomic_compare_exchange_weak(&pool, &fresh->next_in_pool, fresh)) {
    }
    if (fresh->next_in_pool == NULL) {
        (void)atexit(collect_last_tiles);
    }
    *context = fresh;
    return GEMM_SUCCESS;
}
