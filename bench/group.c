/* Many products of random sizes in one call, against a loop of the vendor's calls. */
#include "core/error.h"
#include "core/sizes.h"
#include "peer.h"
#include "trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LEAST_SIZE = 8, CHECKED_MEMBERS = 12 };

static int64_t draw_size(random_source *source, int64_t most) {
    const double least = (double)min64(LEAST_SIZE, most);
    return llround(least * pow((double)most / least, random_uniform(source)));
}

/* Gives each member its sizes, and cuts its arrays from the trial's once those exist. Counts the elements
 * that each operand needs. */
static void lay_out(trial *t, int64_t totals[OPERANDS]) {
    const workload *work = &t->row->work;
    random_source source = {1};
    totals[A] = totals[B] = totals[C] = 0;
    for (gemm_product *x = t->members; x < t->members + t->row->group; ++x) {
        *x = t->x.call;
        x->batch = 1;
        x->m = draw_size(&source, work->m);
        x->n = draw_size(&source, work->n);
        x->k = draw_size(&source, work->k);
        const int64_t lds[] = {op_transposes(work->op_a) ? x->k : x->m,
                               op_transposes(work->op_b) ? x->n : x->k, x->m};
        const int64_t counts[] = {x->m * x->k, x->k * x->n, x->m * x->n};
        for (int operand = A; operand < OPERANDS; ++operand) {
            const char *start = array_of(&t->x.call, operand).data;
            const int64_t bytes = totals[operand] * element_size(array_type(x, operand));
            set_array(x, operand, (call_array){start != NULL ? start + bytes : NULL, lds[operand], 0});
            totals[operand] += round_up64(counts[operand], 16);
        }
    }
}

static gemm_status run_group(const void *argument) {
    const trial *t = argument;
    return gemm_multiply_grouped(t->ctx, t->members, t->row->group);
}

static gemm_status run_loop(const void *argument) {
    const trial *t = argument;
    for (int64_t i = 0; i < t->row->group; ++i) {
        TRY(peer_blas.multiply(&t->members[i], t->row->math == GEMM_MATH_TF32));
    }
    return GEMM_SUCCESS;
}

static gemm_status measure_side(trial *t, timed_work *work, side_result *result) {
    static sample expected[CHECKED_MEMBERS];
    const int64_t count = t->row->group;
    TRY(reset_c(&t->x));
    for (int i = 0; i < CHECKED_MEMBERS; ++i) {
        TRY(expect_result(t, &t->members[i * count / CHECKED_MEMBERS], t->seconds / CHECKED_MEMBERS,
                          &expected[i]));
    }
    TRY(work(t));
    for (int i = 0; i < CHECKED_MEMBERS; ++i) {
        sample_error error;
        TRY(compare_sample(&t->members[i * count / CHECKED_MEMBERS], &expected[i], &error));
        result->error.within_bound = result->error.within_bound && error.within_bound;
        result->error.largest = fmax(result->error.largest, error.largest);
    }
    return time_work(work, t, t->seconds, &result->seconds);
}

gemm_status measure_group(trial *t) {
    t->members = calloc((size_t)t->row->group, sizeof *t->members);
    if (t->members == NULL) {
        return FAIL(GEMM_OUT_OF_MEMORY, "no host memory for the group");
    }
    /* The arrays are those of a batch that is just large enough. */
    workload whole = t->row->work;
    int64_t totals[OPERANDS];
    lay_out(t, totals);
    whole.batch =
        max64(ceil_div(totals[A], whole.m * whole.k),
              max64(ceil_div(totals[B], whole.k * whole.n), ceil_div(totals[C], whole.m * whole.n)));
    TRY(create_operands(&whole, &t->x));
    lay_out(t, totals);
    TRY(create_trial_context(t));
    TRY(measure_side(t, run_group, &t->ours));
    snprintf(t->ran_as, sizeof t->ran_as, "group of %lld", (long long)t->row->group);
    if (!blas_competes(t->row)) {
        return GEMM_SUCCESS;
    }
    t->peer_name = peer_blas.name;
    return measure_side(t, run_loop, &t->peer);
}
