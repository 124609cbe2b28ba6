#include "solver.h"

static int64_t size_at(const solver_routine *routine, const intptr_t *arguments, int position) {
    /* The rest of a 32-bit argument's word may hold anything. */
    return routine->type_argument != 0 ? arguments[position] : (int32_t)arguments[position];
}

static call_shape shape_of(const solver_routine *routine, const intptr_t *arguments) {
    const int type = routine->type_argument != 0 ? type_of_argument((int)arguments[routine->type_argument])
                                                 : (int)routine->type;
    call_shape shape = {.m = size_at(routine, arguments, routine->rows),
                        .n = size_at(routine, arguments, routine->columns),
                        .batch = routine->batch != 0 ? size_at(routine, arguments, routine->batch) : 1,
                        .type = (int16_t)type,
                        .verdict = SOLVER_ROUTINE,
                        .solver = NOT_SET};
    strncpy(shape.routine, routine->name, sizeof shape.routine - 1);
    return shape;
}

void enter_solver(solver_call *call, const solver_routine *routine, const intptr_t *arguments,
                  const void *site, const fetched_function *fetched) {
    call->times = NULL;
    /* A routine that another has called is part of that one's time. */
    if (!dropin()->settings()->report || *dropin()->current_solver() != NULL) {
        return;
    }
    const call_shape shape = shape_of(routine, arguments);
    *dropin()->current_solver() = call->times = dropin()->find_shape(&shape);
    call->watch = (stopwatch){.vendor = vendor.kind};
    int (*get_stream)(intptr_t, void **) =
        (int (*)(intptr_t, void **))find_for_caller(vendor.stream_getter, site, fetched);
    void *stream;
    if (call->times != NULL && arguments[0] != 0 && get_stream != NULL &&
        get_stream(arguments[0], &stream) == 0) {
        dropin()->start_stopwatch(&call->watch, vendor.kind, stream, true);
    }
}

void leave_solver(solver_call *call) {
    if (call->times != NULL) {
        dropin()->stop_stopwatch(&call->watch, call->times);
        *dropin()->current_solver() = NULL;
    }
}

static shape_record *times_of_passed_on(const char *name, const gemm_product *x) {
    call_shape shape = {.m = x->m,
                        .n = x->n,
                        .batch = 1,
                        .type = (int16_t)x->type,
                        .verdict = SOLVER_ROUTINE,
                        .solver = NOT_SET};
    strncpy(shape.routine, name, sizeof shape.routine - 1);
    return dropin()->find_shape(&shape);
}

int offer_solver_call(solver_call *passed_on, vendor_routine *routine, vendor_call *call,
                      any_function *next) {
    passed_on->times = NULL;
    if (!dropin()->settings()->report) {
        return offer_call(routine, call, next);
    }
    const char *name = routine->tally.name;
    shape_record **enclosing = dropin()->current_solver();
    timed_call timed;
    offer_timed_call(&timed, routine, call, next);
    call->timed = NULL;
    if (timed.status == PASS_ON && *enclosing == NULL) {
        *passed_on = (solver_call){times_of_passed_on(name, &call->product), timed.watch};
        *enclosing = passed_on->times;
        return PASS_ON;
    }
    shape_record *times =
        timed.verdict == TAKEN ? dropin()->find_product(name, TAKEN, &call->product, *enclosing) : NULL;
    dropin()->stop_stopwatch(&timed.watch, times);
    if (times != NULL) {
        /* This only notes the estimate, since these routines have no trials. */
        dropin()->start_trial(&timed.trial, &timed.watch, times, &call->product, timed.estimate);
    }
    return timed.status;
}

/* Without pivots, cuSOLVER's LU does no pivoting. */
void interpret_without_info(vendor_call *call) {
    const gemm_product *x = &call->product;
    call->objection = describe_routine(x->routine)->has_pivots && x->pivots == NULL ? NOT_SERVED : TAKEN;
}

void interpret_with_info(vendor_call *call) {
    interpret_without_info(call);
    call->objection = call->product.info == NULL ? BAD_ARGUMENTS : call->objection;
}
