#include "host.h"

#include "core/error.h"
#include "core/sizes.h"
#include "core/types.h"
#include "host/copy_threads.h"
#include "host_peer.h"
#include "public_call.h"
#include "run/context.h"
#include "tables.h"
#include "timing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LEAST_PEER_BLOCK = 256, LARGEST_PEER_BLOCK = 16384 };

/* The data is made, and the results are checked, on the device. */
typedef struct {
    gemm_context *ctx;
    const operands *x;
    const sample *expected;
    gemm_product call, ours; /* Ours may have tables. */
} host_trial;

static int64_t bytes_of(const gemm_product *call, int operand) {
    return array_of(call, operand).stride * call->batch *
           element_size(operand == C ? result_type(call->type) : call->type);
}

/* It uses threads, since touching gigabytes for the first time takes longer than the products. */
static gemm_status copy(const host_trial *t, transfer_kind kind, int operand) {
    const int64_t bytes = bytes_of(&t->call, operand);
    const transfer whole = {kind,
                            GEMM_FULL,
                            (char *)array_of(&t->call, operand).data,
                            (char *)array_of(&t->x->call, operand).data,
                            bytes,
                            1,
                            1,
                            bytes,
                            0,
                            NULL};
    copy_threads *copiers;
    TRY(copy_threads_create(t->ctx->device->index, (double)bytes, &copiers));
    const gemm_status status = copy_threads_transfer(copiers, &whole, 1);
    copy_threads_destroy(copiers);
    return status;
}

static gemm_status reset_host_c(const host_trial *t) {
    TRY(reset_c(t->x));
    return copy(t, DOWNLOAD, C);
}

static gemm_status check_host_c(const host_trial *t, sample_error *error) {
    TRY(copy(t, UPLOAD, C));
    return compare_sample(&t->x->call, t->expected, error);
}

static gemm_status run_ours(const void *argument) {
    const host_trial *t = argument;
    return public_call(t->ctx, &t->ours);
}

static gemm_status measure_ours(const host_trial *t, double seconds, measurement *result) {
    TRY(reset_host_c(t));
    const double start = wall_seconds();
    TRY(run_ours(t));
    const double first = result->ours.seconds = wall_seconds() - start;
    sample_error error;
    TRY(check_host_c(t, &error));
    result->ours.error = error.largest;
    result->right = error.within_bound;
    TRY(seconds > 0 ? time_work(run_ours, t, seconds, &result->ours.seconds) : GEMM_SUCCESS);
    fprintf(stderr, "# crossgemm: %.4f s, first call %.4f s\n", result->ours.seconds, first);
    return GEMM_SUCCESS;
}

/* Lowers *least to the time of one call. */
static gemm_status time_peer(const gemm_product *call, int block, double *least) {
    const double start = wall_seconds();
    TRY(host_peer_multiply(call, block));
    const double seconds = wall_seconds() - start;
    fprintf(stderr, "# %s, block %d: %.4f s\n", host_peer_name, block, seconds);
    *least = fmin(*least, seconds);
    return GEMM_SUCCESS;
}

/* Halves the block from the whole matrix until the peer clearly slows, and keeps its quickest single call. */
static gemm_status measure_peer(const host_trial *t, side *result) {
    gemm_product corner = t->call;
    corner.m = min64(corner.m, 1024);
    corner.n = min64(corner.n, 1024);
    corner.k = min64(corner.k, 1024);
    TRY(host_peer_multiply(&corner, 1024));

    int block = LARGEST_PEER_BLOCK;
    while (block > LEAST_PEER_BLOCK && block / 2 >= max64(t->call.m, max64(t->call.n, t->call.k))) {
        block /= 2;
    }
    int best_block = block;
    double best = INFINITY;
    for (; block >= LEAST_PEER_BLOCK; block /= 2) {
        double seconds = INFINITY;
        /* A block may be too large for the device. */
        if (time_peer(&t->call, block, &seconds) == GEMM_SUCCESS && seconds > 1.15 * best) {
            break;
        }
        best_block = seconds < best ? block : best_block;
        best = fmin(best, seconds);
    }
    TRY(reset_host_c(t));
    TRY(time_peer(&t->call, best_block, &best));
    sample_error error;
    TRY(check_host_c(t, &error));
    *result = (side){best, error.largest};
    return GEMM_SUCCESS;
}

static gemm_status measure_both(const host_trial *t, const bench_row *row, double seconds,
                                measurement *result) {
    TRY(copy(t, DOWNLOAD, A));
    TRY(copy(t, DOWNLOAD, B));
    TRY(measure_ours(t, seconds, result));
    if (row->peer != PEER_BLAS || host_peer_name == NULL || row->batch > 1 || scalar_size(row->type) == 2 ||
        row->op_a == GEMM_CONJ || row->op_b == GEMM_CONJ) {
        return GEMM_SUCCESS;
    }
    result->peer_name = host_peer_name;
    return measure_peer(t, &result->peer);
}

gemm_status measure_from_host(gemm_context *ctx, const bench_row *row, const operands *x,
                              const sample *expected, double seconds, measurement *result) {
    host_trial t = {ctx, x, expected, x->call, {0}};
    void *a = malloc((size_t)bytes_of(&t.call, A));
    void *b = malloc((size_t)bytes_of(&t.call, B));
    void *c = malloc((size_t)bytes_of(&t.call, C));
    t.call.a = a;
    t.call.b = row->data->b_is_a ? a : b;
    t.call.c = c;
    t.ours = t.call;
    void *tables = NULL;
    gemm_status status = a == NULL || b == NULL || c == NULL
                             ? FAIL(GEMM_OUT_OF_MEMORY, "no host memory for the operands")
                         : row->tables ? use_host_tables(&t.ours, &tables)
                                       : GEMM_SUCCESS;
    status = status == GEMM_SUCCESS ? measure_both(&t, row, seconds, result) : status;
    free(tables);
    free(a);
    free(b);
    free(c);
    return status;
}
