/* Where a call of LAPACK runs: on the device, in the next LAPACK, or, for want of both, over the BLAS. The
 * BLAS calls that the last two make are offered in their turn. */
#include "offer.h"

/* Without a next LAPACK, the speed to beat is that of the BLAS. */
static vendor_kind vendor_for(const blas_call *call, any_function *next) {
    return next != NULL || find_next("dgemm_", call->site) != NULL ? VENDOR_CPU_BLAS : VENDOR_SLOW_LOOP;
}

static route_verdict verdict_on_size(const blas_call *call, any_function *next) {
    return route_by_size(vendor_for(call, next), &call->product);
}

/* A process may hold libraries of both widths, and pivots of the wrong one would spoil its results. A call
 * for an empty matrix only sets the info to 0, which shows how wide that is. */
static bool has_our_integers(any_function *next, blas_call empty) {
    int64_t info = -1;
    empty.product.m = empty.product.n = 0;
    empty.product.lda = empty.product.ldb = 1;
    empty.product.info = (void *)&info;
    call_via_fortran(next, &empty);
    return (info == 0) == (sizeof(blas_int) == sizeof info);
}

static route_verdict try_device(const blas_call *call, any_function *next) {
    if (next != NULL && !dropin()->has_given_up() && !has_our_integers(next, *call)) {
        return NOT_SERVED;
    }
    int32_t info = 0;
    blas_call ours = *call;
    ours.product.info = &info;
    if (sizeof(blas_int) == sizeof(int64_t) && describe_routine(ours.product.routine)->has_pivots) {
        ours.product.flags = GEMM_WIDE_PIVOTS;
    }
    const route_verdict verdict = offload(&ours);
    *info_of(&call->product) = info;
    return verdict;
}

static bool is_driver(const blas_call *call) {
    return call->routine->parts[0] != NULL;
}

static blas_call factorisation_of(blas_call driver) {
    gemm_product *x = &driver.product;
    driver.routine = driver.routine->parts[0];
    x->routine = driver.routine->routine;
    x->n = x->m;
    x->b = NULL;
    x->ldb = 0;
    x->c = (void *)x->a;
    x->ldc = x->lda;
    return driver;
}

static blas_call solve_of(blas_call driver) {
    driver.routine = driver.routine->parts[1];
    driver.product.op_a = driver.product.routine == GEMM_ROUTINE_GETRS ? GEMM_NO_TRANS : (gemm_op)0;
    return driver;
}

static void count_routine(blas_call call, vendor_kind vendor, route_verdict verdict) {
    dropin()->count(&call.routine->tallies[FORTRAN], vendor, verdict, &call.product);
}

/* A routine that another has called is part of that one's time, and is counted only if it is taken. */
static void add_to_report(blas_call *call, vendor_kind vendor, route_verdict verdict) {
    shape_record **enclosing = dropin()->current_solver();
    if (*enclosing == NULL || verdict == TAKEN) {
        count_routine(is_driver(call) ? factorisation_of(*call) : *call, vendor, verdict);
    }
    if (*enclosing == NULL && is_driver(call)) {
        count_routine(solve_of(*call), vendor, verdict);
    }
    if (*enclosing == NULL) {
        *enclosing = call->times = dropin()->find_product(name_of(call), verdict, &call->product, NULL);
    }
}

/* Gives what offer_call does. */
static any_function *route_whole_call(blas_call *call, any_function *next, route_verdict on_size) {
    const vendor_kind vendor = vendor_for(call, next);
    start_timing(call, vendor);
    const route_verdict verdict = on_size == TAKEN ? try_device(call, next) : on_size;
    if (dropin()->settings()->report) {
        add_to_report(call, vendor, verdict);
    }
    if (verdict != TAKEN && next != NULL) {
        return next;
    }
    if (verdict != TAKEN) {
        run_lapack_over_blas(&call->product);
    }
    leave_next_blas(call);
    return NULL;
}

static void run_part(blas_call part) {
    any_function *next = find_next(name_of(&part), part.site);
    if (route_whole_call(&part, next, verdict_on_size(&part, next)) != NULL) {
        call_via_fortran(next, &part);
        leave_next_blas(&part);
    }
}

any_function *offer_lapack_call(blas_call *call, any_function *next) {
    if (!is_driver(call)) {
        return route_whole_call(call, next, verdict_on_size(call, next));
    }
    const blas_call factorisation = factorisation_of(*call);
    const blas_call solve = solve_of(*call);
    /* The next LAPACK may have a quicker way with a small system than its two parts. */
    const route_verdict on_size = verdict_on_size(&factorisation, next);
    if (next != NULL && on_size != TAKEN && verdict_on_size(&solve, next) != TAKEN) {
        return route_whole_call(call, next, on_size);
    }
    run_part(factorisation);
    if (*info_of(&call->product) == 0) {
        run_part(solve);
    }
    return NULL;
}
