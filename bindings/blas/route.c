/* Where a call runs: on the device, in the next BLAS, or, for want of both, in a built-in loop. */
#include "arguments.h"
#include "loop.h"
#include "next.h"
#include "offload.h"
#include "settings.h"
#include "tally.h"

#include <stdatomic.h>
#include <stdio.h>

/* The device overtakes the built-in loop much sooner than it does a tuned BLAS. */
enum { MIN_SIZE_WITHOUT_A_BLAS = 32 };

/* Netlib's CBLAS calls the Fortran names, which lead back here. */
static _Thread_local bool inside_next_blas;

/* The least dimension decides how much arithmetic each byte that travels is good for. */
static bool repays_the_transfer(const gemm_product *x, int64_t min_size) {
    const double size = (double)min_size;
    const int64_t least = min_size / (is_complex(x->type) ? 8 : 4);
    return min_size == 0 || (multiply_adds(x) >= size * size * size && x->m >= least && x->n >= least &&
                             x->k >= least && !scalar_is(x->type, x->alpha, 0));
}

static void run_built_in_loop(const blas_call *call, bool is_large) {
    static atomic_bool warned;
    if (is_large && !atomic_exchange(&warned, true)) {
        fprintf(stderr, "crossgemm: %s has neither a GPU nor another BLAS to use, and runs in a slow loop\n",
                symbol_name(call->interface, call->routine));
    }
    multiply_slowly(&call->product);
}

static blas_place run_somewhere(const blas_call *call, next_routine next, int64_t min_size) {
    const bool is_large = repays_the_transfer(
        &call->product,
        next.function != NULL || min_size < MIN_SIZE_WITHOUT_A_BLAS ? min_size : MIN_SIZE_WITHOUT_A_BLAS);
    if (is_large && offload(call)) {
        return ON_THE_DEVICE;
    }
    if (next.function == NULL) {
        run_built_in_loop(call, is_large);
        return IN_THE_BUILT_IN_LOOP;
    }
    inside_next_blas = true;
    call_next(next, &call->product);
    inside_next_blas = false;
    return IN_THE_NEXT_BLAS;
}

void route_call(const blas_call *call) {
    const next_routine next = find_next(call);
    const int position = bad_argument(call, REFERENCE_RULES);
    /* A program that relies on its BLAS's extensions goes on working. */
    const bool is_extension = position != 0 && bad_argument(call, LENIENT_RULES) == 0;
    if (next.function != NULL && (is_extension || (position == 0 && inside_next_blas))) {
        call_next(next, &call->product);
    } else if (position != 0) {
        report_bad_argument(call, position);
    } else {
        const blas_settings *settings = environment_settings();
        const blas_place place = run_somewhere(call, next, settings->min_size);
        if (settings->report) {
            tally_call(call, place);
        }
    }
}
