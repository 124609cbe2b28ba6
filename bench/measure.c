#include "measure.h"

#include "core/error.h"
#include "core/types.h"
#include "exhaust.h"
#include "host.h"
#include "operands.h"
#include "peer.h"
#include "public_call.h"
#include "routines.h"
#include "run/context.h"
#include "sample.h"
#include "tables.h"
#include "timing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const bench_row *row;
    operands x;
    gemm_context *ctx;
    sample expected;
    gemm_product call; /* This is the call that is timed. Only ours may have tables. */
    void *tables;
    taken_memory taken;
} trial;

static bool solves(const trial *t) {
    return t->row->routine == GEMM_ROUTINE_TRSM;
}

static call_array vectors_of_solve(const trial *t) {
    return array_of(&t->x.call, t->row->is_right ? A : B);
}

/* A solve overwrites its right-hand sides, so each starts with a copy, whose time is taken off. */
static gemm_status restore(const void *argument) {
    const trial *t = argument;
    const int64_t bytes = t->call.stride_c * element_size(t->call.type);
    return solves(t) ? backend_copy(t->call.c, bytes, vectors_of_solve(t).data, bytes, bytes, 1, NULL)
                     : GEMM_SUCCESS;
}

static gemm_status time_call(timed_work *work, const trial *t, double seconds, double *mean) {
    double restoring = 0;
    TRY(solves(t) ? time_work(restore, t, seconds / 20, &restoring) : GEMM_SUCCESS);
    TRY(time_work(work, t, seconds, mean));
    /* On a busy device, the copy alone can seem to take longer than the whole. */
    *mean -= restoring < *mean ? restoring : 0;
    return GEMM_SUCCESS;
}

static gemm_status run_ours(const void *argument) {
    const trial *t = argument;
    TRY(restore(t));
    return t->call.routine == GEMM_ROUTINE_GEMM ? public_call(t->ctx, &t->call)
                                                : gemm_multiply(t->ctx, &t->call);
}

static gemm_status run_blas(const void *argument) {
    const trial *t = argument;
    TRY(restore(t));
    return peer_blas_multiply(t->tables != NULL ? &t->x.call : &t->call, t->row->math == GEMM_MATH_TF32);
}

static bool blas_competes(const bench_row *row) {
    /* BLAS has no conjugation without transposition. */
    return row->peer == PEER_BLAS && peer_blas_name != NULL && row->op_a != GEMM_CONJ &&
           row->op_b != GEMM_CONJ;
}

static gemm_status create_context(trial *t) {
    TRY(gemm_create(&t->ctx, -1));
    const gemm_device *device = t->ctx->device;
    const int64_t tiling = t->row->tiling;
    if (tiling >= device->tiling_count ||
        (tiling >= 0 && !tiling_serves(&device->tilings[tiling], t->row->type, t->row->math, device))) {
        return INVALID("tiling = %d is not a row of the tile table for this call and device", (int)tiling);
    }
    t->ctx->settings.forced_method = t->row->method;
    t->ctx->settings.forced_tiling = tiling >= 0 ? &device->tilings[tiling] : NULL;
    t->ctx->settings.forced_slices = t->row->slices;
    TRY(t->row->workspace_mib >= 0
            ? gemm_set_workspace_limit(t->ctx, (size_t)min64(t->row->workspace_mib, INT32_MAX) << 20)
            : GEMM_SUCCESS);
    TRY(gemm_set_tolerance(t->ctx, t->row->tolerance));
    return gemm_set_math(t->ctx, t->row->math);
}

/* A solve is checked by multiplying back. */
static gemm_status check_result(trial *t, double seconds, sample_error *error) {
    gemm_product checked = t->x.call;
    if (solves(t)) {
        set_array(&checked, t->row->is_right ? A : B, array_of(&t->x.call, C));
        set_array(&checked, C, vectors_of_solve(t));
        TRY(expect_sample(&checked, bound_of_mode(t->row->type, t->row->math, t->row->tolerance), seconds,
                          &t->expected));
    }
    return compare_sample(&checked, &t->expected, error);
}

static gemm_status measure_side(trial *t, timed_work *work, double seconds, side *result, bool *right) {
    TRY(reset_c(&t->x));
    const double start = wall_seconds();
    TRY(work == run_ours ? create_context(t) : GEMM_SUCCESS);
    TRY(work(t));
    TRY(backend_synchronize(NULL));
    result->seconds = wall_seconds() - start;
    sample_error error;
    TRY(check_result(t, seconds, &error));
    result->error = error.largest;
    *right = error.within_bound;
    return seconds > 0 ? time_call(work, t, seconds, &result->seconds) : GEMM_SUCCESS;
}

static double bytes_moved(const bench_row *row) {
    const double factors = (double)((row->m + row->n) * row->k * element_size(row->type));
    const double c = (double)(row->m * row->n * element_size(result_type(row->type)));
    return (factors + (beta_of(row) != 0 ? 2 : 1) * c) * (double)row->batch;
}

static gemm_status describe_method(gemm_context *ctx, const bench_row *row, measurement *result) {
    int moduli;
    int64_t native_tiles;
    int64_t tiles;
    TRY(gemm_last_integer_report(ctx, &moduli, &native_tiles, &tiles));
    char choices[64] = "";
    if (tiles > 0) {
        snprintf(choices, sizeof choices, " moduli=%d native=%d", moduli, (int)native_tiles);
    }
    snprintf(result->method, sizeof result->method, "%s%s%s%s%s", gemm_last_method(ctx), choices,
             row->is_right ? " right" : "",
             row->fill == GEMM_FULL    ? ""
             : row->fill == GEMM_UPPER ? " upper"
                                       : " lower",
             row->permuted ? " permuted" : "");
    return GEMM_SUCCESS;
}

static gemm_status time_peer_alone(const trial *t, double seconds, measurement *result) {
    if (!blas_competes(t->row) || t->row->on_host) {
        return INVALID("only = peer needs the vendor's BLAS, and a call on the device that it can make");
    }
    *result =
        (measurement){.ours = {NAN, NAN}, .peer.error = NAN, .peer_name = peer_blas_name, .right = true};
    TRY(run_blas(t));
    TRY(backend_synchronize(NULL));
    return time_call(run_blas, t, seconds, &result->peer.seconds);
}

static gemm_status run_trial(trial *t, double seconds, measurement *result) {
    const bench_row *row = t->row;
    TRY(create_operands(row, &t->x));
    TRY(reset_c(&t->x));
    t->call = row->routine == GEMM_ROUTINE_GEMM ? t->x.call : routine_call(row, &t->x.call);
    if (row->only_peer) {
        return time_peer_alone(t, seconds, result);
    }
    TRY(expect_sample(&t->x.call, bound_of_mode(row->type, row->math, row->tolerance), seconds,
                      &t->expected));
    if (row->free_mib >= 0) {
        take_memory_but(min64(row->free_mib, INT32_MAX) << 20, &t->taken);
    }
    if (row->on_host) {
        TRY(create_context(t));
        TRY(measure_from_host(t->ctx, row, &t->x, &t->expected, seconds, result));
        return describe_method(t->ctx, row, result);
    }
    TRY(row->tables ? use_host_tables(&t->call, &t->tables) : GEMM_SUCCESS);
    TRY(measure_side(t, run_ours, seconds, &result->ours, &result->right));
    TRY(describe_method(t->ctx, row, result));
    if (blas_competes(row)) {
        bool peer_is_right;
        result->peer_name = peer_blas_name;
        TRY(measure_side(t, run_blas, seconds, &result->peer, &peer_is_right));
    } else if (row->peer == PEER_COPY) {
        double rate;
        TRY(copy_rate(seconds, &rate));
        result->peer_name = "copy";
        result->peer.seconds = bytes_moved(row) / rate;
    }
    return GEMM_SUCCESS;
}

gemm_status measure_product(const bench_row *row, double seconds, measurement *result) {
    trial t = {.row = row};
    *result = (measurement){.peer = {NAN, NAN}, .peer_name = "none"};
    const gemm_status status = run_trial(&t, seconds, result);
    release_operands(&t.x);
    return_memory(&t.taken);
    free(t.tables);
    gemm_destroy(t.ctx);
    return status;
}
