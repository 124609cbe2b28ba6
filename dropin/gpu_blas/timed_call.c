/* The steps of a call that is timed for the report. offer.h says how they are used. */
#include "offer.h"

static bool is_small(const gemm_product *x) {
    return !has_entries(x) ||
           (routes_by_prediction() ? is_tiny(x) : route_by_size(vendor.kind, x) == TOO_SMALL);
}

void start_timing(const vendor_routine *routine, const vendor_call *call) {
    /* Inside a solver routine, a small call counts as part of the routine. */
    if (is_small(&call->product) && *dropin()->current_solver() != NULL) {
        return;
    }
    /* A routine that does not keep its settings in the handle has the stream as an argument. */
    void *stream = call->lt.stream;
    if (routine->read_settings != NULL || get_from_handle(vendor.stream_getter, call, &stream)) {
        dropin()->start_stopwatch(&call->timed->watch, vendor.kind, stream, !is_small(&call->product));
    }
}

static void want_vendor(timed_call *timed, bool is_wanted) {
    timed->wants_vendor = is_inside_vendor = is_wanted;
}

void offer_timed_call(timed_call *timed, vendor_routine *routine, vendor_call *call, any_function *next) {
    *timed = (timed_call){.verdict = VERDICTS, .call = call, .watch.vendor = vendor.kind};
    call->timed = timed;
    timed->status = offer_call(routine, call, next);
}

void begin_timed_call(timed_call *timed, vendor_routine *routine, vendor_call *call, any_function *next) {
    offer_timed_call(timed, routine, call, next);
    const shape_record *solver = *dropin()->current_solver();
    const bool is_counted = timed->verdict != VERDICTS &&
                            (solver == NULL || (timed->verdict == TAKEN && !is_small(&call->product)));
    if (is_counted) {
        timed->times = dropin()->find_product(routine->tally.name, timed->verdict, &call->product, solver);
    }
    if (timed->status == PASS_ON) {
        want_vendor(timed, true);
        return;
    }
    dropin()->stop_stopwatch(&timed->watch, timed->times);
    if (timed->verdict == TAKEN && timed->times != NULL) {
        timed->is_in_trial = dropin()->start_trial(&timed->trial, &timed->watch, timed->times, &call->product,
                                                   timed->estimate);
        want_vendor(timed, timed->is_in_trial);
    }
}

void resume_timed_call(timed_call *timed, int vendors_status) {
    if (timed->is_in_trial) {
        want_vendor(timed, dropin()->continue_trial(&timed->trial, vendors_status == 0));
        return;
    }
    dropin()->stop_stopwatch(&timed->watch, timed->times);
    timed->status = vendors_status;
    want_vendor(timed, false);
}

void *timed_argument(const timed_call *timed, const void *array) {
    return timed->is_in_trial && array == timed->call->product.c ? timed->trial.output : (void *)array;
}
