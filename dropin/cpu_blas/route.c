/* Where a call runs: on the device, in the next BLAS, or, for want of both, in a built-in loop. */
#include "arguments.h"
#include "loop.h"
#include "next.h"
#include "offload.h"
#include "shared/services.h"

/* Netlib's CBLAS calls the Fortran names, which lead back here. */
static _Thread_local bool inside_next_blas;

static routine_tally tallies[INTERFACES][ROUTINES];

__attribute__((constructor(101))) static void name_tallies(void) {
    for (int i = 0; i < INTERFACES * ROUTINES; ++i) {
        tallies[i / ROUTINES][i % ROUTINES].name =
            symbol_name((blas_interface)(i / ROUTINES), (blas_routine)(i % ROUTINES));
    }
}

static void run_built_in_loop(const blas_call *call, bool is_large) {
    static atomic_bool warned;
    if (is_large && !atomic_exchange(&warned, true)) {
        dropin()->warn("crossgemm: %s has neither a GPU nor another BLAS to use, and runs in a slow loop\n",
                       symbol_name(call->interface, call->routine));
    }
    (call->product.routine == GEMM_ROUTINE_GEMM ? multiply_slowly : run_routine_slowly)(&call->product);
}

/* With an alpha of 0 there is nothing to gain, but even beta C has bits to reproduce. */
static bool wants_device(route_rival rival, const gemm_product *x) {
    return dropin()->route_by_size(rival, x) == TAKEN &&
           (dropin()->settings()->min_size == 0 || must_reproduce() || !alpha_is_zero(x));
}

static void run_somewhere(const blas_call *call, next_routine next) {
    const gemm_product *x = &call->product;
    const route_rival rival = next.function != NULL ? RIVAL_CPU_BLAS : RIVAL_SLOW_LOOP;
    routine_tally *tally = &tallies[call->interface][call->routine];
    const bool is_large = wants_device(rival, x);
    const route_verdict verdict = is_large ? offload(call, tally) : TOO_SMALL;
    if (verdict != TAKEN && next.function == NULL) {
        run_built_in_loop(call, is_large);
    } else if (verdict != TAKEN) {
        inside_next_blas = true;
        call_next(next, call);
        inside_next_blas = false;
    }
    dropin()->count(tally, rival, verdict, x);
}

void route_call(const blas_call *call) {
    const next_routine next = find_next(call);
    /* What only some BLAS libraries would compute must be reproducible too. */
    const bool is_lenient = must_reproduce() && has_entries(&call->product);
    const int position = bad_argument(call, is_lenient ? LENIENT_RULES : REFERENCE_RULES);
    /* Each BLAS has its own extensions, and its own way to report a bad argument, which need not return. */
    const bool next_can_judge = next.interface == call->interface || bad_argument(call, LENIENT_RULES) == 0;
    if (next.function != NULL && (position != 0 ? next_can_judge : inside_next_blas)) {
        call_next(next, call);
    } else if (position != 0) {
        report_bad_argument(call, position);
    } else {
        run_somewhere(call, next);
    }
}
