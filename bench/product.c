/* A product or a routine on device arrays. */
#include "core/error.h"
#include "core/routines.h"
#include "linear_system.h"
#include "peer.h"
#include "trial.h"

static gemm_status run_ours(const void *argument) {
    const trial *t = argument;
    return gemm_multiply(t->ctx, &t->our_call);
}

static gemm_status run_blas(const void *argument) {
    const trial *t = argument;
    return call_peer(&t->peer_call, t->row->math == GEMM_MATH_TF32);
}

/* A solve is checked by multiplying back. */
static gemm_status check_result(trial *t, sample_error *error) {
    gemm_product checked = t->x.plain;
    if (is_from_lapack(t->x.call.routine)) {
        return check_linear_system(&t->x, error);
    }
    if (t->x.overwritten_input != NULL) {
        const int right_hand_sides = t->x.call.side == GEMM_RIGHT ? A : B;
        set_array(&checked, right_hand_sides, array_of(&t->x.plain, C));
        set_array(&checked, C, array_of(&t->x.plain, right_hand_sides));
        TRY(expect_result(t, &checked, t->seconds, &t->expected));
    }
    return compare_sample(&checked, &t->expected, error);
}

static gemm_status measure_side(trial *t, timed_work *work, side_result *result) {
    TRY(reset_c(&t->x));
    TRY(restore_input(&t->x));
    const double start = wall_seconds();
    TRY(work == run_ours ? create_trial_context(t) : GEMM_SUCCESS);
    if (work == run_ours && t->row->prepares_a) {
        TRY(gemm_prepare(t->ctx, &t->our_call, GEMM_LEFT, &t->prepared_a));
        t->our_call.prepared_a = t->prepared_a;
    }
    TRY(time_first_call(work, t, start, &result->seconds));
    TRY(check_result(t, &result->error));
    return t->seconds > 0 ? time_call(work, t, &t->x, t->seconds, &result->seconds) : GEMM_SUCCESS;
}

static double bytes_moved(const workload *work) {
    const double factors = (double)((work->m + work->n) * work->k * element_size(work->type));
    const double c = (double)(work->m * work->n * element_size(result_type(work->type)));
    return (factors + (beta_of(work) != 0 ? 2 : 1) * c) * (double)work->batch;
}

static gemm_status time_peer_alone(trial *t) {
    if (!blas_competes(t->row) || t->row->on_host) {
        return INVALID("only = peer needs the vendor's BLAS, and a call on the device that it can make");
    }
    t->peer_name = peer_name(t->row->work.routine);
    TRY(restore_input(&t->x));
    TRY(time_first_call(run_blas, t, wall_seconds(), &t->peer.seconds));
    return time_call(run_blas, t, &t->x, t->seconds, &t->peer.seconds);
}

gemm_status measure_product(trial *t) {
    TRY(prepare_product(t));
    if (t->row->only_peer) {
        return time_peer_alone(t);
    }
    TRY(use_host_tables(t));
    TRY(measure_side(t, run_ours, &t->ours));
    TRY(describe_method(t));
    if (blas_competes(t->row)) {
        t->peer_name = peer_name(t->row->work.routine);
        return measure_side(t, run_blas, &t->peer);
    }
    return t->row->peer == PEER_COPY ? compare_with_copy(t, bytes_moved(&t->row->work)) : GEMM_SUCCESS;
}
