#include "contexts.h"

#include "shared/services.h"

#include <stdlib.h>

/* The lists only grow, so they need no lock. */
static _Atomic(vendor_context *) all_contexts;

gemm_report collect_tiles(vendor_context *context) {
    gemm_report report = {.size = sizeof report};
    dropin()->library()->last_report(context->ctx, &report);
    const tile_counts earlier = context->counted;
    const tile_counts total = {report.total_tiles, report.total_native_tiles,
                               report.total_few_term_tiles + report.total_shortened_tiles};
    dropin()->count_tiles(
        context->tally,
        (tile_counts){total.all - earlier.all, total.native - earlier.native, total.sparse - earlier.sparse});
    context->counted = total;
    return report;
}

/* It is registered after the runtime has started, so it runs before that ends, and before the report. */
static void collect_last_tiles(void) {
    for (vendor_context *context = all_contexts; context != NULL && !dropin()->has_given_up();
         context = context->next_of_process) {
        if (!atomic_exchange(&context->is_taken, true)) {
            collect_tiles(context);
            return_context(context);
        }
    }
}

static gemm_status add_context(vendor_routine *routine, int device, vendor_context **context) {
    vendor_context *fresh = calloc(1, sizeof *fresh);
    const gemm_status status =
        fresh != NULL ? dropin()->create_context(device, &fresh->ctx) : GEMM_OUT_OF_MEMORY;
    if (status != GEMM_SUCCESS) {
        free(fresh);
        return status;
    }
    fresh->tally = &routine->tally;
    fresh->device = device;
    fresh->is_taken = true;
    while (!atomic_compare_exchange_weak(&routine->contexts, &fresh->next_of_routine, fresh)) {
    }
    while (!atomic_compare_exchange_weak(&all_contexts, &fresh->next_of_process, fresh)) {
    }
    if (fresh->next_of_process == NULL) {
        (void)atexit(collect_last_tiles);
    }
    *context = fresh;
    return GEMM_SUCCESS;
}

gemm_status take_context(vendor_routine *routine, vendor_context **context) {
    int device;
    /* The first call for a device reads the profile. */
    const gemm_status status = dropin()->library()->get_device(NULL, &device);
    if (status != GEMM_SUCCESS) {
        const bool is_refused = status == GEMM_INVALID_ARGUMENT || status == GEMM_NOT_SUPPORTED;
        if (is_refused && dropin()->settings()->has_profile) {
            dropin()->give_up_aloud(dropin()->library()->last_error());
        }
        return GEMM_NO_DEVICE;
    }
    for (*context = routine->contexts; *context != NULL; *context = (*context)->next_of_routine) {
        if ((*context)->device == device && !atomic_exchange(&(*context)->is_taken, true)) {
            return GEMM_SUCCESS;
        }
    }
    return add_context(routine, device, context);
}

void return_context(vendor_context *context) {
    context->is_taken = false;
}
