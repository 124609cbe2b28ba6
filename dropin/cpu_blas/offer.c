/* Where a call runs: on the device, in the next BLAS, or, for want of both, in a built-in loop. */
#include "offer.h"

/* Netlib's CBLAS calls the Fortran names, which lead back here. Such a call is passed on, uncounted. */
static _Thread_local bool inside_next_blas;

typedef struct {
    any_function *function; /* NULL if the process has no other BLAS. */
    blas_interface interface;
} next_routine;

static any_function *find_routine(const blas_call *call, blas_interface interface) {
    any_function *function = find_next(call->routine->tallies[interface].name, call->site);
    const char *substitute = call->routine->substitutes[interface];
    return function == NULL && substitute != NULL ? find_next(substitute, call->site) : function;
}

/* Not every BLAS has MKL's spellings, the 3m products, both names of GEMMT, or CBLAS. A Fortran call never
 * goes to CBLAS, though: a CBLAS without Fortran names may be a wrapper that calls ours. */
static next_routine find_nearest(const blas_call *call, any_function *next) {
    next = next != NULL ? next : find_routine(call, call->interface);
    if (next == NULL && call->interface == CBLAS) {
        return (next_routine){find_routine(call, FORTRAN), FORTRAN};
    }
    return (next_routine){next, call->interface};
}

/* Gives what offer_call does. */
static any_function *pass_on(const blas_call *call, next_routine next) {
    if (next.interface == call->interface) {
        return next.function;
    }
    call_via_fortran(next.function, call);
    leave_next_blas(call);
    return NULL;
}

void start_timing(blas_call *call, vendor_kind vendor) {
    if (dropin()->settings()->report) {
        stopwatch watch;
        dropin()->start_stopwatch(&watch, vendor, NULL, false);
        call->start_time = watch.start_time;
    }
}

static void stop_timing(const blas_call *call) {
    if (call->times != NULL) {
        dropin()->stop_stopwatch(&(stopwatch){VENDOR_CPU_BLAS, .start_time = call->start_time}, call->times);
        *dropin()->current_solver() = NULL;
    }
}

void leave_next_blas(const blas_call *call) {
    stop_timing(call);
    if (call->entered_next_blas) {
        inside_next_blas = false;
    }
}

static void run_built_in_loop(const blas_call *call, bool is_large) {
    static atomic_bool warned;
    if (is_large && !atomic_exchange(&warned, true)) {
        dropin()->warn("crossgemm: %s has neither a GPU nor another BLAS to use, and runs in a slow loop\n",
                       name_of(call));
    }
    (call->product.routine == GEMM_ROUTINE_GEMM ? multiply_slowly : run_routine_slowly)(&call->product);
}

/* With an alpha of 0 there is nothing to gain, but even beta C has bits to reproduce. */
static bool wants_device(vendor_kind vendor, const gemm_product *x) {
    return route_by_size(vendor, x) == TAKEN &&
           (dropin()->settings()->min_size == 0 || must_reproduce() || !alpha_is_zero(x));
}

static any_function *route_checked_call(blas_call *call, next_routine next) {
    const vendor_kind vendor = next.function != NULL ? VENDOR_CPU_BLAS : VENDOR_SLOW_LOOP;
    start_timing(call, vendor);
    const bool is_large = wants_device(vendor, &call->product);
    const route_verdict verdict = is_large ? offload(call) : TOO_SMALL;
    if (verdict != TAKEN && next.function == NULL) {
        run_built_in_loop(call, is_large);
    }
    dropin()->count(&call->routine->tallies[call->interface], vendor, verdict, &call->product);
    if (dropin()->settings()->report && *dropin()->current_solver() == NULL) {
        call->times = dropin()->find_product(name_of(call), verdict, &call->product, NULL);
    }
    if (verdict == TAKEN || next.function == NULL) {
        stop_timing(call);
        return NULL;
    }
    inside_next_blas = call->entered_next_blas = true;
    return pass_on(call, next);
}

/* Completes the call's product, which so far has only the caller's arguments. */
static void interpret_name(const blas_routine *routine, gemm_product *x) {
    x->size = sizeof *x;
    x->routine = routine->routine;
    x->type = routine->type;
    x->batch = 1;
    x->m = x->fill != GEMM_FULL ? x->n : x->m;
    if (is_factorisation(x->routine)) {
        x->c = (void *)x->a;
        x->ldc = x->lda;
    } else if (has_triangular_factor(x->routine) || takes_factors(x->routine)) {
        x->c = (void *)x->b;
        x->ldc = x->ldb;
    }
    *x = with_all_sizes(*x);
}

any_function *offer_call(blas_call *call, any_function *next) {
    interpret_name(call->routine, &call->product);
    const next_routine nearest = find_nearest(call, next);
    /* The reproducible mode also takes the calls that only a lenient BLAS would have computed. */
    const bool is_lapack = is_from_lapack(call->product.routine);
    const bool is_lenient = must_reproduce() && has_entries(&call->product) && !is_lapack;
    const int position = bad_argument(call, is_lenient ? LENIENT_RULES : REFERENCE_RULES);
    if (position == 0 && is_lapack) {
        return offer_lapack_call(call, nearest.function);
    }
    if (position == 0) {
        return nearest.function != NULL && inside_next_blas ? pass_on(call, nearest)
                                                            : route_checked_call(call, nearest);
    }
    /* Each BLAS has its own extensions, and its own way to report a bad argument, which need not return. But
     * a Fortran routine cannot report on a CBLAS call. */
    if (nearest.function != NULL &&
        (nearest.interface == call->interface || bad_argument(call, LENIENT_RULES) == 0)) {
        return pass_on(call, nearest);
    }
    report_bad_argument(call, position);
    return NULL;
}
