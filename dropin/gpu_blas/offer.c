#include "offer.h"

#include "shared/product.h"
#include "shared/services.h"

#include <fenv.h>

__attribute__((constructor)) static void announce(void) {
    dropin()->expect_calls();
}

route_verdict unless_reproducible(route_verdict objection) {
    return must_reproduce() ? TAKEN : objection;
}

/* The call's own function may be another preload's wrapper, so the library is known by its getter. */
any_function *find_in_vendor(const char *name, const void *site) {
    return find_beside(name, find_hidden(vendor.stream_getter, site));
}

bool get_from_handle(const char *getter, const vendor_call *call, void *value) {
    any_function *get = find_in_vendor(getter, call->site);
    return get != NULL && ((int (*)(void *, void *))get)(call->handle, value) == 0;
}

gemm_product update_as_product(gemm_product update) {
    const bool is_hermitian = update.routine == GEMM_ROUTINE_HER2K;
    const gemm_op adjoint = is_hermitian ? GEMM_CONJ_TRANS : GEMM_TRANS;
    const bool is_transposed_well =
        is_complex(update.type) ? update.op_a == adjoint : is_transposed(update.op_a);
    gemm_product x = update;
    x.routine = GEMM_ROUTINE_GEMM;
    x.flags = is_hermitian ? GEMM_HERMITIAN_C : 0;
    x.fill = update.uplo;
    x.uplo = GEMM_FULL;
    /* The library refuses an op of 0, and then the vendor judges the call. */
    x.op_b = x.fill == GEMM_FULL       ? (gemm_op)0
             : x.op_a == GEMM_NO_TRANS ? adjoint
             : is_transposed_well      ? GEMM_NO_TRANS
                                       : (gemm_op)0;
    return x;
}

static uint32_t flags_for(const handle_state *state) {
    /* What the user asks for is taken as it comes. Anything else must leave the program no worse off. */
    return GEMM_GUEST | (must_reproduce() ? 0 : GEMM_KEEP_METHOD) |
           (dropin()->routes_by_prediction() ? GEMM_NO_ALLOCATION_NODES : 0) |
           (state->has_device_scalars ? GEMM_STREAM_ORDERED_SCALARS : 0);
}

/* `is_lost` says that C has changed and the product cannot be repeated. */
static route_verdict multiply(vendor_context *context, vendor_call *call, const handle_state *state,
                              bool *is_lost) {
    const gemm_library *library = dropin()->library();
    gemm_product *x = &call->product;
    x->flags |= flags_for(state);
    gemm_prediction prediction = {.size = sizeof prediction};
    const gemm_math math = dropin()->math_for(vendor.rival, call->leave);
    gemm_status status = library->set_stream(context->ctx, state->stream);
    status = status == GEMM_SUCCESS ? library->set_math(context->ctx, math) : status;
    status = status == GEMM_SUCCESS ? library->query(context->ctx, x, &prediction) : status;
    if (status != GEMM_SUCCESS || (prediction.staged && !must_reproduce())) {
        return status != GEMM_SUCCESS ? dropin()->verdict_of(status) : HOST_MEMORY;
    }
    if (prediction.memory_is_short &&
        (!dropin()->is_still_worth_taking(context->ctx, x, call->leave, prediction) ||
         library->set_math(context->ctx, math) != GEMM_SUCCESS)) {
        return MEMORY_SHORT;
    }
    status = library->multiply(context->ctx, x);
    const gemm_report report = collect_tiles(context);
    if (report.workspace_bytes > 0) {
        dropin()->release_workspace_when_idle(context->device);
    }
    *is_lost = status != GEMM_SUCCESS && report.changed_c && reads_its_output(x, state->has_device_scalars);
    /* The query has passed, so only a capture is left to refuse. */
    return status != GEMM_NOT_SUPPORTED ? dropin()->verdict_of(status)
           : prediction.staged          ? HOST_MEMORY
                                        : CAPTURED;
}

static route_verdict route_and_multiply(vendor_routine *routine, vendor_call *call, const handle_state *state,
                                        bool *is_lost) {
    vendor_context *context;
    const gemm_status status =
        dropin()->library_with_device() != NULL ? take_context(routine, &context) : GEMM_NO_DEVICE;
    if (status != GEMM_SUCCESS) {
        return dropin()->verdict_of(status);
    }
    route_verdict verdict =
        dropin()->route_by_prediction(context->ctx, &context->routes, &call->product, call->leave);
    verdict = verdict == TAKEN ? multiply(context, call, state, is_lost) : verdict;
    return_context(context);
    return verdict;
}

static route_verdict try_call(vendor_routine *routine, vendor_call *call, bool *is_lost) {
    const gemm_product *x = &call->product;
    if (call->objection != TAKEN) {
        return call->objection;
    }
    if (must_reproduce() ? !has_entries(x) : is_empty_or_negative(x)) {
        return (x->m | x->n | x->k | x->batch) < 0 ? BAD_ARGUMENTS : TOO_SMALL;
    }
    handle_state state;
    route_verdict verdict = dropin()->route_by_size(vendor.rival, x);
    verdict = verdict == TAKEN ? vendor.read_handle(call, &state) : verdict;
    if (verdict != TAKEN) {
        return verdict;
    }
    call->leave.tf32 = (call->leave.tf32 || state.allows_tf32) && is_f32(x->type);
    /* Fortran programs often trap floating-point exceptions, and the planner computes with infinities. */
    fenv_t callers;
    feholdexcept(&callers);
    verdict = route_and_multiply(routine, call, &state, is_lost);
    fesetenv(&callers);
    return verdict;
}

bool offer_call(vendor_routine *routine, any_function *function, vendor_call *call, int *status) {
    if (function == NULL) {
        dropin()->warn("crossgemm: %s was called, but no library that has it is loaded\n",
                       routine->tally.name);
        *status = vendor.missing_status;
        return true;
    }
    bool is_lost = false;
    const route_verdict verdict = try_call(routine, call, &is_lost);
    dropin()->count(&routine->tally, vendor.rival, verdict, &call->product);
    if (is_lost) {
        dropin()->warn("crossgemm: %s failed: %s\n", routine->tally.name, dropin()->library()->last_error());
    }
    *status = is_lost ? vendor.failed_status : 0;
    return verdict == TAKEN || is_lost;
}
