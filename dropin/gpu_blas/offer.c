#include "offer.h"

#include <fenv.h>

__attribute__((constructor)) static void announce(void) {
    dropin()->expect_calls();
}

_Thread_local bool is_inside_vendor;

bool goes_straight_on(any_function *next) {
    return is_inside_vendor && next != NULL;
}

any_function *find_as_caller(const char *name, const vendor_call *call) {
    return find_for_caller(name, call->site, call->fetched);
}

/* The call's next function may be another preload's wrapper, so the library is found by its stream getter. */
any_function *find_in_vendor(const char *name, const vendor_call *call) {
    return find_beside(name, find_as_caller(vendor.stream_getter, call));
}

bool get_from_handle(const char *getter, const vendor_call *call, void *value) {
    any_function *get = find_in_vendor(getter, call);
    return get != NULL && ((int (*)(void *, void *))get)(call->handle, value) == 0;
}

void interpret_rank_kx(vendor_call *call) {
    const gemm_product update = call->product;
    call->product = plain_product_of(&update);
    call->product.flags = has_hermitian_c(&update) ? GEMM_HERMITIAN_C : 0;
    /* A plain product would accept these bad arguments. An op of 0 makes the library refuse the call. */
    if (update.uplo == GEMM_FULL || !rank_update_allows_its_op(&update)) {
        call->product.op_b = (gemm_op)0;
    }
}

/* Completes the call's product, which so far has only the caller's arguments. */
static void interpret_name(const vendor_routine *routine, vendor_call *call) {
    gemm_product *x = &call->product;
    x->size = sizeof *x;
    x->order = GEMM_COL_MAJOR;
    x->routine = routine->routine;
    x->type = routine->type;
    x->batch = routine->batch == NO_BATCH ? 1 : x->batch;
    x->flags = routine->batch == POINTER_BATCH ? GEMM_POINTER_TABLES : 0;
    *x = with_all_sizes(*x);
    call->permissions.three_products = routine->is_3m;
    if (routine->interpret != NULL) {
        routine->interpret(call);
    }
}

/* Lends the context the caller's workspace if the product then has the plan that it has with ours, and so
 * the same bits. Gives false if nothing is lent. */
static bool lend_workspace(gemm_context *ctx, const vendor_call *call, gemm_math math) {
    const gemm_library *library = dropin()->library();
    gemm_prediction own = {.size = sizeof own};
    gemm_prediction lent = own;
    if (call->workspace == NULL || library->set_math(ctx, math) != GEMM_SUCCESS ||
        library->query(ctx, &call->product, &own) != GEMM_SUCCESS || own.workspace_bytes == 0 ||
        own.workspace_bytes > call->workspace_bytes ||
        library->set_workspace(ctx, call->workspace, call->workspace_bytes) != GEMM_SUCCESS) {
        return false;
    }
    if (library->query(ctx, &call->product, &lent) == GEMM_SUCCESS && lent.method == own.method &&
        lent.workspace_bytes == own.workspace_bytes && lent.seconds == own.seconds) {
        return true;
    }
    library->set_workspace(ctx, NULL, 0);
    return false;
}

/* Gives TAKEN if the arrays are on the device, and the call still gains with the workspace it can have. */
static route_verdict check_memory(gemm_context *ctx, const vendor_call *call, const predicted_route *route,
                                  gemm_prediction *prediction) {
    const gemm_library *library = dropin()->library();
    gemm_product x = call->product;
    x.flags |= route->needs_much_workspace ? GEMM_GUEST : 0;
    gemm_status status = library->set_math(ctx, route->math);
    status = status == GEMM_SUCCESS ? library->query(ctx, &x, prediction) : status;
    if (status != GEMM_SUCCESS) {
        return verdict_of(status);
    }
    if (prediction->staged && !must_reproduce()) {
        return HOST_MEMORY;
    }
    const route_verdict verdict = check_addends(ctx, call, prediction);
    if (verdict != TAKEN) {
        return verdict;
    }
    return prediction->memory_is_short && !gains_clearly(call, route->vendor_seconds, *prediction)
               ? MEMORY_SHORT
               : TAKEN;
}

/* `c_is_lost` is set if the call failed after it had overwritten input, so that it cannot be passed on. */
static route_verdict multiply(pooled_context *context, routine_tally *tally, vendor_call *call,
                              const handle_state *state, const predicted_route *route, bool *c_is_lost) {
    const gemm_library *library = dropin()->library();
    gemm_product *x = &call->product;
    /* Rather than run a slower method, the library is to refuse the call, unless its bits must be ours. */
    x->flags |= (must_reproduce() ? 0 : GEMM_KEEP_METHOD) | GEMM_NO_ALLOCATION_NODES |
                (state->has_device_scalars ? GEMM_STREAM_ORDERED_SCALARS : 0);
    gemm_prediction prediction = {.size = sizeof prediction};
    route_verdict verdict = verdict_of(library->set_stream(context->ctx, state->stream));
    verdict = verdict == TAKEN ? check_memory(context->ctx, call, route, &prediction) : verdict;
    if (verdict != TAKEN) {
        return verdict;
    }
    if (call->timed != NULL) {
        call->timed->estimate = route->vendor_seconds > 0 ? route->vendor_seconds : prediction.vendor_seconds;
    }
    x->flags |= GEMM_GUEST;
    gemm_status status = library->multiply(context->ctx, x);
    /* Allocation nodes limit what a program may do with its graph, so only a user who insists gets them. */
    if (status == GEMM_NOT_SUPPORTED && !routes_by_prediction()) {
        x->flags &= ~(uint32_t)GEMM_NO_ALLOCATION_NODES;
        status = library->multiply(context->ctx, x);
    }
    const gemm_report report = dropin()->finish_call(context, tally);
    const bool changed_c = status == GEMM_SUCCESS || report.changed_c;
    status = status == GEMM_SUCCESS ? add_addends(context->ctx, call) : status;
    *c_is_lost = status != GEMM_SUCCESS && changed_c && call->reads_c;
    /* The query found the call supported, so only a capture of the stream can explain this refusal. */
    if (status == GEMM_NOT_SUPPORTED) {
        return prediction.staged ? HOST_MEMORY : CAPTURED;
    }
    return verdict_of(status);
}

/* A handle belongs to the current device, and so must our context. */
static gemm_status acquire_on_current_device(vendor_routine *routine, pooled_context **context) {
    const gemm_library *library = dropin()->library_with_device();
    int device;
    const gemm_status status = library != NULL ? library->get_device(NULL, &device) : GEMM_NO_DEVICE;
    if (status == GEMM_SUCCESS) {
        return dropin()->acquire_context(&routine->contexts, device, context);
    }
    /* The first use of a device reads the tuning profile, and a bad one is a fault that the user can mend. */
    if ((status == GEMM_INVALID_ARGUMENT || status == GEMM_NOT_SUPPORTED) &&
        dropin()->settings()->has_profile) {
        dropin()->give_up(NOTHING_WILL_BE_TAKEN, library->last_error());
    } else if (library != NULL) {
        dropin()->note_refusal(library->last_error());
    }
    return GEMM_NO_DEVICE;
}

static route_verdict try_device(vendor_routine *routine, vendor_call *call, const handle_state *state,
                                bool *c_is_lost) {
    pooled_context *context;
    const gemm_status status = acquire_on_current_device(routine, &context);
    if (status != GEMM_SUCCESS) {
        return verdict_of(status);
    }
    const predicted_route route = routes_by_prediction()
                                      ? route_by_prediction(context, call)
                                      : (predicted_route){.math = math_for(vendor.kind, call->permissions)};
    const bool has_lent = route.verdict == TAKEN && lend_workspace(context->ctx, call, route.math);
    const route_verdict verdict = route.verdict == TAKEN
                                      ? multiply(context, &routine->tally, call, state, &route, c_is_lost)
                                      : route.verdict;
    if (has_lent) {
        dropin()->library()->set_workspace(context->ctx, NULL, 0);
    }
    release_context(context);
    return verdict;
}

/* The cheapest reasons to pass a call on are tried first. */
static route_verdict try_call(vendor_routine *routine, vendor_call *call, bool *c_is_lost) {
    const gemm_product *x = &call->product;
    if (call->objection != TAKEN) {
        return call->objection;
    }
    if (!has_entries(x) || (x->k == 0 && !must_reproduce())) {
        return (x->m | x->n | x->k | x->batch) < 0 ? BAD_ARGUMENTS : TOO_SMALL;
    }
    handle_state state;
    route_verdict verdict = route_by_size(vendor.kind, x);
    if (verdict == TAKEN) {
        verdict = routine->read_settings != NULL ? routine->read_settings(call, &state)
                                                 : vendor.read_handle(call, &state);
    }
    if (verdict != TAKEN) {
        return verdict;
    }
    /* A solver's caller expects the accuracy of LAPACK. */
    call->permissions.tf32 = (call->permissions.tf32 || state.allows_tf32) && scalar_size(x->type) == 4 &&
                             !is_from_lapack(x->routine);
    if (x->beta == NULL && describe_routine(x->routine)->beta != NO_SCALAR) {
        return BAD_ARGUMENTS;
    }
    /* Fortran programs often trap floating-point exceptions, and the planner computes with infinities. */
    fenv_t callers;
    feholdexcept(&callers);
    call->reads_c = reads_its_output(x, state.has_device_scalars);
    verdict = try_device(routine, call, &state, c_is_lost);
    fesetenv(&callers);
    return verdict;
}

int report_missing_vendor(const char *name) {
    dropin()->warn("crossgemm: %s was called, but no library that has it is loaded\n", name);
    return vendor.missing_status;
}

int offer_call(vendor_routine *routine, vendor_call *call, any_function *next) {
    if (next == NULL) {
        return report_missing_vendor(routine->tally.name);
    }
    interpret_name(routine, call);
    if (call->timed != NULL) {
        start_timing(routine, call);
    }
    bool c_is_lost = false;
    const route_verdict verdict = try_call(routine, call, &c_is_lost);
    if (call->timed != NULL) {
        call->timed->verdict = verdict;
    }
    dropin()->count(&routine->tally, vendor.kind, verdict, &call->product);
    if (c_is_lost) {
        dropin()->warn("crossgemm: %s failed: %s\n", routine->tally.name, dropin()->library()->last_error());
        return vendor.failed_status;
    }
    return verdict == TAKEN ? 0 : PASS_ON;
}
