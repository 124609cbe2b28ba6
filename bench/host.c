/* A product of pageable host arrays. The data is made, and the results are checked, on the device. */
#include "core/error.h"
#include "core/sizes.h"
#include "host/copy_threads.h"
#include "peer.h"
#include "run/context.h"
#include "trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LEAST_PEER_BLOCK = 256, LARGEST_PEER_BLOCK = 16384 };

static int64_t bytes_of(const gemm_product *call, int operand) {
    return array_of(call, operand).stride * call->batch * element_size(array_type(call, operand));
}

/* The copy uses threads, since touching gigabytes for the first time takes longer than the products. */
static gemm_status copy(const trial *t, transfer_kind kind, int operand) {
    const int64_t bytes = bytes_of(&t->x.call, operand);
    const transfer whole = {.kind = kind,
                            .host = t->host_arrays[operand],
                            .device = (char *)array_of(&t->x.call, operand).data,
                            .line_bytes = bytes,
                            .lines = 1,
                            .matrices = 1,
                            .pitch = bytes};
    copy_threads *copiers;
    TRY(copy_threads_create(t->ctx->device->index, (double)bytes, &copiers));
    const gemm_status status = copy_threads_transfer(copiers, &whole, 1);
    copy_threads_destroy(copiers);
    return status;
}

static gemm_status check_host_c(const trial *t, sample_error *error) {
    TRY(copy(t, UPLOAD, C));
    return compare_sample(&t->x.plain, &t->expected, error);
}

static gemm_status run_ours(const void *argument) {
    const trial *t = argument;
    return gemm_multiply(t->ctx, &t->our_call);
}

static gemm_status measure_ours(trial *t) {
    TRY(time_first_call(run_ours, t, wall_seconds(), &t->ours.seconds));
    const double first = t->ours.seconds;
    TRY(check_host_c(t, &t->ours.error));
    TRY(t->seconds > 0 ? time_work(run_ours, t, t->seconds, &t->ours.seconds) : GEMM_SUCCESS);
    fprintf(stderr, "# crossgemm: %.4f s, first call %.4f s\n", t->ours.seconds, first);
    return describe_method(t);
}

/* Lowers *least to the time of one call. */
static gemm_status time_peer(const gemm_product *call, int block, double *least) {
    const double start = wall_seconds();
    TRY(peer_blas.multiply_from_host(call, block));
    const double seconds = wall_seconds() - start;
    fprintf(stderr, "# %s, block %d: %.4f s\n", peer_blas.host_name, block, seconds);
    *least = fmin(*least, seconds);
    return GEMM_SUCCESS;
}

/* Halves the block from the whole matrix until the peer clearly slows, and keeps its quickest single call. */
static gemm_status measure_peer(trial *t) {
    const gemm_product *call = &t->peer_call;
    /* A small product first creates the handle and loads the kernels. */
    gemm_product corner = *call;
    corner.m = min64(corner.m, 1024);
    corner.n = min64(corner.n, 1024);
    corner.k = min64(corner.k, 1024);
    TRY(peer_blas.multiply_from_host(&corner, 1024));

    int block = LARGEST_PEER_BLOCK;
    while (block > LEAST_PEER_BLOCK && block / 2 >= max64(call->m, max64(call->n, call->k))) {
        block /= 2;
    }
    int best_block = block;
    double best = INFINITY;
    for (; block >= LEAST_PEER_BLOCK; block /= 2) {
        double seconds = INFINITY;
        /* A block may be too large for the device. */
        if (time_peer(call, block, &seconds) == GEMM_SUCCESS && seconds > 1.15 * best) {
            break;
        }
        best_block = seconds < best ? block : best_block;
        best = fmin(best, seconds);
    }
    TRY(reset_c(&t->x));
    TRY(copy(t, DOWNLOAD, C));
    TRY(time_peer(call, best_block, &best));
    t->peer_name = peer_blas.host_name;
    t->peer.seconds = best;
    return check_host_c(t, &t->peer.error);
}

gemm_status measure_from_host(trial *t) {
    const workload *work = &t->row->work;
    TRY(prepare_product(t));
    TRY(create_trial_context(t));
    for (int operand = A; operand < OPERANDS; ++operand) {
        t->host_arrays[operand] = malloc((size_t)bytes_of(&t->x.call, operand));
        if (t->host_arrays[operand] == NULL) {
            return FAIL(GEMM_OUT_OF_MEMORY, "no host memory for the operands");
        }
        TRY(copy(t, DOWNLOAD, operand));
    }
    t->our_call.a = t->host_arrays[A];
    t->our_call.b = t->host_arrays[work->data->b_is_a ? A : B];
    t->our_call.c = t->host_arrays[C];
    t->peer_call = t->our_call;
    TRY(use_host_tables(t));
    TRY(measure_ours(t));
    const bool has_peer = blas_competes(t->row) && peer_blas.host_name != NULL && work->batch == 1 &&
                          scalar_size(work->type) > 2;
    return has_peer ? measure_peer(t) : GEMM_SUCCESS;
}
