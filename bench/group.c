/* Many products of random sizes in one call, against a loop of the vendor's calls. */
#include "core/error.h"
#include "core/types.h"
#include "measure.h"
#include "operands.h"
#include "peer.h"
#include "run/backend.h"
#include "sample.h"
#include "timing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LEAST_SIZE = 8, CHECKED_MEMBERS = 12 };

typedef struct {
    const bench_row *row;
    gemm_context *ctx;
    gemm_product *members;
    operands x; /* The members' arrays are cut from these. */
} group_trial;

static int64_t draw_size(random_source *source, int64_t most) {
    const double least = (double)min64(LEAST_SIZE, most);
    return llround(least * pow((double)most / least, random_uniform(source)));
}

/* Gives each member its sizes and its arrays, and counts the elements of each operand. */
static void lay_out(group_trial *t, int64_t totals[OPERANDS]) {
    random_source source = {1};
    totals[A] = totals[B] = totals[C] = 0;
    for (gemm_product *x = t->members; x < t->members + t->row->group; ++x) {
        *x = t->x.call;
        x->batch = 1;
        x->m = draw_size(&source, t->row->m);
        x->n = draw_size(&source, t->row->n);
        x->k = draw_size(&source, t->row->k);
        const int64_t lds[] = {op_transposes(t->row->op_a) ? x->k : x->m,
                               op_transposes(t->row->op_b) ? x->n : x->k, x->m};
        const int64_t counts[] = {x->m * x->k, x->k * x->n, x->m * x->n};
        for (int operand = A; operand < OPERANDS; ++operand) {
            const char *start = array_of(&t->x.call, operand).data;
            const int64_t size = element_size(operand == C ? result_type(x->type) : x->type);
            set_array(x, operand,
                      (call_array){start != NULL ? start + totals[operand] * size : NULL, lds[operand], 0});
            totals[operand] += round_up64(counts[operand], 16);
        }
    }
}

static gemm_status run_group(const void *argument) {
    const group_trial *t = argument;
    return gemm_multiply_grouped(t->ctx, t->members, t->row->group);
}

static gemm_status run_loop(const void *argument) {
    const group_trial *t = argument;
    for (int64_t i = 0; i < t->row->group; ++i) {
        TRY(peer_blas_multiply(&t->members[i], t->row->math == GEMM_MATH_TF32));
    }
    return GEMM_SUCCESS;
}

static gemm_status measure_side(group_trial *t, timed_work *work, double seconds, side *result, bool *right) {
    static sample expected[CHECKED_MEMBERS];
    const bench_row *row = t->row;
    TRY(reset_c(&t->x));
    for (int i = 0; i < CHECKED_MEMBERS; ++i) {
        TRY(expect_sample(&t->members[i * row->group / CHECKED_MEMBERS],
                          bound_of_mode(row->type, row->math, row->tolerance), seconds / CHECKED_MEMBERS,
                          &expected[i]));
    }
    TRY(work(t));
    *right = true;
    result->error = 0;
    for (int i = 0; i < CHECKED_MEMBERS; ++i) {
        sample_error error;
        TRY(compare_sample(&t->members[i * row->group / CHECKED_MEMBERS], &expected[i], &error));
        *right = *right && error.within_bound;
        result->error = fmax(result->error, error.largest);
    }
    return time_work(work, t, seconds, &result->seconds);
}

static gemm_status run_trial(group_trial *t, double seconds, measurement *result) {
    bench_row whole = *t->row;
    int64_t totals[OPERANDS];
    lay_out(t, totals);
    whole.batch =
        max64(ceil_div(totals[A], whole.m * whole.k),
              max64(ceil_div(totals[B], whole.k * whole.n), ceil_div(totals[C], whole.m * whole.n)));
    TRY(create_operands(&whole, &t->x));
    lay_out(t, totals);
    TRY(gemm_create(&t->ctx, -1));
    TRY(gemm_set_math(t->ctx, whole.math));
    TRY(gemm_set_tolerance(t->ctx, whole.tolerance));
    TRY(measure_side(t, run_group, seconds, &result->ours, &result->right));
    snprintf(result->method, sizeof result->method, "group of %lld", (long long)whole.group);
    if (whole.peer != PEER_BLAS || peer_blas_name == NULL) {
        return GEMM_SUCCESS;
    }
    bool peer_is_right;
    result->peer_name = peer_blas_name;
    return measure_side(t, run_loop, seconds, &result->peer, &peer_is_right);
}

gemm_status measure_group(const bench_row *row, double seconds, measurement *result) {
    group_trial t = {.row = row, .members = calloc((size_t)row->group, sizeof(gemm_product))};
    *result = (measurement){.peer = {NAN, NAN}, .peer_name = "none"};
    const gemm_status status = t.members != NULL ? run_trial(&t, seconds, result)
                                                 : FAIL(GEMM_OUT_OF_MEMORY, "no host memory for the group");
    release_operands(&t.x);
    gemm_destroy(t.ctx);
    free(t.members);
    return status;
}
