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

struct copy_crew {
    int device;
    bounce_buffer *buffers[MOST_COPYING_THREADS];
    int buffer_count;
    pthread_t helpers[MOST_COPYING_THREADS];
    int helper_count;
    atomic_int enrolled;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t posted, finished;
    transfer transfers[MOST_TRANSFERS];
    int64_t claimed[MOST_TRANSFERS]; /* bytes */
    int transfer_count, in_flight;
    int64_t piece_bytes;
    bool dismissed;
    gemm_status status;
    char error[256];
};

typedef struct {
    const transfer *of;
    int64_t offset, bytes;
} piece;

/* One stream for each direction: more would share hardware queues with the computation. */
static gemm_status carry(const copy_crew *crew, bounce_buffer *buffer, piece p) {
    const bool up = p.of->kind == UPLOAD;
    void *stream = crew->buffers[up ? 0 : crew->buffer_count - 1]->stream;
    void *device = p.of->device + p.offset;
    if (up) {
        transfer_piece(p.of, p.offset, p.bytes, buffer->memory);
    }
    TRY(backend_copy(up ? device : buffer->memory, p.bytes, up ? buffer->memory : device, p.bytes, p.bytes, 1,
                     stream));
    const gemm_status recorded = backend_record_event(&buffer->copied, stream);
    if (recorded != GEMM_SUCCESS) {
        /* The buffer's next user must not meet this copy. */
        return first_failure(recorded, backend_synchronize(stream));
    }
    TRY(backend_synchronize_event(buffer->copied));
    if (!up) {
        transfer_piece(p.of, p.offset, p.bytes, buffer->memory);
    }
    return GEMM_SUCCESS;
}

/* Members begin with different transfers, which keeps both directions of the link busy. */
static bool claim(copy_crew *crew, int member, piece *claimed) {
    for (int i = 0; crew->status == GEMM_SUCCESS && i < crew->transfer_count; ++i) {
        const int which = (member + i) % crew->transfer_count;
        const int64_t left = transfer_bytes(&crew->transfers[which]) - crew->claimed[which];
        if (left > 0) {
            *claimed = (piece){&crew->transfers[which], crew->claimed[which], min64(left, crew->piece_bytes)};
            crew->claimed[which] += claimed->bytes;
            return true;
        }
    }
    return false;
}

/* The last error belongs to the thread that failed. */
static void note_status(copy_crew *crew, gemm_status status) {
    if (status != GEMM_SUCCESS && crew->status == GEMM_SUCCESS) {
        crew->status = status;
        snprintf(crew->error, sizeof crew->error, "%s", gemm_last_error());
    }
}

/* Holds the lock, except while it copies. */
static void carry_pieces(copy_crew *crew, int member) {
    for (piece p; claim(crew, member, &p);) {
        ++crew->in_flight;
        pthread_mutex_unlock(&crew->lock);
        const gemm_status status = carry(crew, crew->buffers[member], p);
        pthread_mutex_lock(&crew->lock);
        --crew->in_flight;
        note_status(crew, status);
    }
    if (crew->in_flight == 0) {
        pthread_cond_signal(&crew->finished);
    }
}

static void *help(void *argument) {
    copy_crew *crew = argument;
    const int member = atomic_fetch_add(&crew->enrolled, 1) + 1;
    const gemm_status status = backend_set_device(crew->device);
    pthread_mutex_lock(&crew->lock);
    note_status(crew, status);
    while (!crew->dismissed) {
        carry_pieces(crew, member);
        pthread_cond_wait(&crew->posted, &crew->lock);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static int threads_for(double bytes) {
    cpu_set_t allowed;
    /* It fails where there are more processors than the set holds. */
    const int processors =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : MOST_COPYING_THREADS;
    return (int)fmax(1, fmin(bytes / BYTES_WORTH_A_THREAD, fmin(processors, MOST_COPYING_THREADS)));
}

gemm_status crew_create(int device, double bytes, copy_crew **created) {
    copy_crew *crew = malloc(sizeof *crew);
    if (crew == NULL) {
        return FAIL(GEMM_OUT_OF_MEMORY, "no host memory for the copying threads");
    }
    *crew = (copy_crew){.device = device,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .posted = PTHREAD_COND_INITIALIZER,
                        .finished = PTHREAD_COND_INITIALIZER};
    const gemm_status status = bounce_take(device, threads_for(bytes), crew->buffers, &crew->buffer_count);
    if (status != GEMM_SUCCESS) {
        free(crew);
        return status;
    }
    /* Fewer threads than were wanted only take longer. */
    while (crew->helper_count + 1 < crew->buffer_count &&
           pthread_create(&crew->helpers[crew->helper_count], NULL, help, crew) == 0) {
        ++crew->helper_count;
    }
    *created = crew;
    return GEMM_SUCCESS;
}

gemm_status crew_transfer(copy_crew *crew, const transfer *transfers, int count) {
    pthread_mutex_lock(&crew->lock);
    int64_t bytes = 0;
    for (int i = 0; i < count; ++i) {
        crew->transfers[i] = transfers[i];
        crew->claimed[i] = 0;
        bytes += transfer_bytes(&transfers[i]);
    }
    crew->transfer_count = count;
    /* A few pieces each, so that the threads finish together. */
    crew->piece_bytes = min64(BOUNCE_BYTES, round_up64(bytes / 4 / crew->buffer_count + 1, PIECE_UNIT));
    pthread_cond_broadcast(&crew->posted);
    carry_pieces(crew, 0);
    while (crew->in_flight > 0) {
        pthread_cond_wait(&crew->finished, &crew->lock);
    }
    const gemm_status status = crew->status;
    pthread_mutex_unlock(&crew->lock);
    return status == GEMM_SUCCESS ? status : FAIL(status, "%s", crew->error);
}

void crew_destroy(copy_crew *crew) {
    if (crew == NULL) {
        return;
    }
    pthread_mutex_lock(&crew->lock);
    crew->dismissed = true;
    pthread_cond_broadcast(&crew->posted);
    pthread_mutex_unlock(&crew->lock);
    for (int i = 0; i < crew->helper_count; ++i) {
        pthread_join(crew->helpers[i], NULL);
    }
    bounce_return(crew->device, crew->buffers, crew->buffer_count);
    free(crew);
}
