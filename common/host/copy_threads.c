#define _GNU_SOURCE // NOLINT: for sched_getaffinity
#include "copy_threads.h"

#include "bounce.h"
#include "core/error.h"
#include "core/sizes.h"
#include "run/backend.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BYTES_WORTH_A_THREAD = 2 << 20,
    /* Smaller pieces would spend their time in the runtime. */
    PIECE_UNIT = 256 << 10
};

struct copy_threads {
    thread_binding callers_binding;
    bounce_buffer *buffers[MOST_COPYING_THREADS];
    int buffer_count;
    pthread_t helpers[MOST_COPYING_THREADS];
    int helper_count;
    atomic_int started_helpers;

    pthread_mutex_t lock; /* The lock guards the fields below. */
    pthread_cond_t posted, finished;
    transfer transfers[MOST_TRANSFERS];
    int64_t claimed[MOST_TRANSFERS]; /* The bytes of each transfer that threads have claimed. */
    int transfer_count, in_flight;
    int64_t piece_bytes;
    bool stopping;
    gemm_status status;
    char error[256];
};

typedef struct {
    const transfer *whole;
    int64_t offset, bytes;
} piece;

/* Each direction uses one stream, since more would share hardware queues with the computation. */
static gemm_status copy_piece(const copy_threads *copiers, bounce_buffer *buffer, piece p) {
    const bool up = p.whole->kind == UPLOAD;
    void *stream = copiers->buffers[up ? 0 : copiers->buffer_count - 1]->stream;
    void *device = p.whole->device + p.offset;
    if (up) {
        transfer_piece(p.whole, p.offset, p.bytes, buffer->memory);
    }
    TRY(backend_copy(up ? device : buffer->memory, p.bytes, up ? buffer->memory : device, p.bytes, p.bytes, 1,
                     stream));
    const gemm_status recorded = backend_record_event(&buffer->copied, stream);
    if (recorded != GEMM_SUCCESS) {
        /* The copy must not still be running when the buffer is next used. */
        return first_failure(recorded, backend_synchronize(stream));
    }
    TRY(backend_synchronize_event(buffer->copied));
    if (!up) {
        transfer_piece(p.whole, p.offset, p.bytes, buffer->memory);
    }
    return GEMM_SUCCESS;
}

/* Threads begin with different transfers, which keeps both directions of the link busy. */
static bool claim_piece(copy_threads *copiers, int thread, piece *claimed) {
    for (int i = 0; copiers->status == GEMM_SUCCESS && i < copiers->transfer_count; ++i) {
        const int which = (thread + i) % copiers->transfer_count;
        const int64_t left = transfer_bytes(&copiers->transfers[which]) - copiers->claimed[which];
        if (left > 0) {
            *claimed = (piece){&copiers->transfers[which], copiers->claimed[which],
                               min64(left, copiers->piece_bytes)};
            copiers->claimed[which] += claimed->bytes;
            return true;
        }
    }
    return false;
}

/* gemm_last_error is thread-local, so the first failure's message is saved for the calling thread. */
static void record_failure(copy_threads *copiers, gemm_status status) {
    if (status != GEMM_SUCCESS && copiers->status == GEMM_SUCCESS) {
        copiers->status = status;
        snprintf(copiers->error, sizeof copiers->error, "%s", gemm_last_error());
    }
}

/* The caller holds the lock, which is released during each copy. */
static void copy_pieces(copy_threads *copiers, int thread) {
    for (piece p; claim_piece(copiers, thread, &p);) {
        ++copiers->in_flight;
        pthread_mutex_unlock(&copiers->lock);
        const gemm_status status = copy_piece(copiers, copiers->buffers[thread], p);
        pthread_mutex_lock(&copiers->lock);
        --copiers->in_flight;
        record_failure(copiers, status);
    }
    if (copiers->in_flight == 0) {
        pthread_cond_signal(&copiers->finished);
    }
}

static void *run_helper(void *argument) {
    copy_threads *copiers = argument;
    const int thread = atomic_fetch_add(&copiers->started_helpers, 1) + 1;
    const gemm_status status = backend_bind(copiers->callers_binding);
    pthread_mutex_lock(&copiers->lock);
    record_failure(copiers, status);
    while (!copiers->stopping) {
        copy_pieces(copiers, thread);
        pthread_cond_wait(&copiers->posted, &copiers->lock);
    }
    pthread_mutex_unlock(&copiers->lock);
    return NULL;
}

static int threads_for(double bytes) {
    cpu_set_t allowed;
    /* sched_getaffinity fails on a machine with more processors than a cpu_set_t holds. */
    const int processors =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : MOST_COPYING_THREADS;
    return (int)fmax(1, fmin(bytes / BYTES_WORTH_A_THREAD, fmin(processors, MOST_COPYING_THREADS)));
}

gemm_status copy_threads_create(int device, double bytes, copy_threads **created) {
    thread_binding binding;
    TRY(backend_current_binding(&binding));
    copy_threads *copiers = malloc(sizeof *copiers);
    if (copiers == NULL) {
        return FAIL(GEMM_OUT_OF_MEMORY, "no host memory for the copying threads");
    }
    *copiers = (copy_threads){.callers_binding = binding,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .posted = PTHREAD_COND_INITIALIZER,
                              .finished = PTHREAD_COND_INITIALIZER};
    const gemm_status status =
        bounce_take(device, threads_for(bytes), copiers->buffers, &copiers->buffer_count);
    if (status != GEMM_SUCCESS) {
        free(copiers);
        return status;
    }
    /* If a thread cannot be created, the others do its share. */
    while (copiers->helper_count + 1 < copiers->buffer_count &&
           pthread_create(&copiers->helpers[copiers->helper_count], NULL, run_helper, copiers) == 0) {
        ++copiers->helper_count;
    }
    *created = copiers;
    return GEMM_SUCCESS;
}

gemm_status copy_threads_transfer(copy_threads *copiers, const transfer *transfers, int count) {
    pthread_mutex_lock(&copiers->lock);
    int64_t bytes = 0;
    for (int i = 0; i < count; ++i) {
        copiers->transfers[i] = transfers[i];
        copiers->claimed[i] = 0;
        bytes += transfer_bytes(&transfers[i]);
    }
    copiers->transfer_count = count;
    /* Each thread gets about four pieces, so that the threads finish together. */
    copiers->piece_bytes = min64(BOUNCE_BYTES, round_up64(bytes / 4 / copiers->buffer_count + 1, PIECE_UNIT));
    pthread_cond_broadcast(&copiers->posted);
    copy_pieces(copiers, 0);
    while (copiers->in_flight > 0) {
        pthread_cond_wait(&copiers->finished, &copiers->lock);
    }
    const gemm_status status = copiers->status;
    pthread_mutex_unlock(&copiers->lock);
    return status == GEMM_SUCCESS ? status : FAIL(status, "%s", copiers->error);
}

void copy_threads_destroy(copy_threads *copiers) {
    if (copiers == NULL) {
        return;
    }
    pthread_mutex_lock(&copiers->lock);
    copiers->stopping = true;
    pthread_cond_broadcast(&copiers->posted);
    pthread_mutex_unlock(&copiers->lock);
    for (int i = 0; i < copiers->helper_count; ++i) {
        pthread_join(copiers->helpers[i], NULL);
    }
    bounce_return(copiers->callers_binding.device, copiers->buffers, copiers->buffer_count);
    free(copiers);
}
