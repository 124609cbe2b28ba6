#include "lifetime.h"

#include "backend.h"
#include "core/error.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* An epoch lasts as long as a word of pinned memory holds it. Its address alone might be handed out again. */
static _Atomic(uint64_t *) witnesses[MAX_DEVICES];
static _Atomic uint64_t epochs[MAX_DEVICES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool exiting;

enum { MOST_RELEASES = 4 };
static void (*releases[MOST_RELEASES])(int device);
static int release_count;

/* Other data at a witness's address is most unlikely to match this. */
#define BEFORE_FIRST_EPOCH 0x63726f7373676d00U

bool epoch_is_over(int device, uint64_t epoch) {
    const uint64_t *witness = atomic_load(&witnesses[device]);
    return witness == NULL || !backend_is_pinned(witness) || *witness != epoch;
}

static void note_exit(void) {
    exiting = true;
}

static gemm_status begin_epoch(int device) {
    static uint64_t latest = BEFORE_FIRST_EPOCH;
    void *witness;
    TRY(backend_allocate_pinned(&witness, sizeof latest));
    /* At exit this runs before the destructors, and at unloading after them. */
    if (latest == BEFORE_FIRST_EPOCH) {
        (void)atexit(note_exit);
    }
    *(uint64_t *)witness = ++latest;
    epochs[device] = latest;
    witnesses[device] = witness;
    return GEMM_SUCCESS;
}

gemm_status current_epoch(int device, uint64_t *epoch) {
    *epoch = epochs[device];
    if (!epoch_is_over(device, *epoch)) {
        return GEMM_SUCCESS;
    }
    pthread_mutex_lock(&lock);
    const gemm_status status = epoch_is_over(device, epochs[device]) ? begin_epoch(device) : GEMM_SUCCESS;
    *epoch = epochs[device];
    pthread_mutex_unlock(&lock);
    return status;
}

void release_at_unloading(void (*release)(int device)) {
    assert(release_count < MOST_RELEASES);
    releases[release_count++] = release;
}

__attribute__((destructor)) static void release_everything(void) {
    for (int device = 0; !exiting && device < MAX_DEVICES; ++device) {
        int previous;
        if (epochs[device] != 0 && backend_current_device(&previous) == GEMM_SUCCESS &&
            backend_set_device(device) == GEMM_SUCCESS) {
            for (int i = 0; i < release_count; ++i) {
                releases[i](device);
            }
            if (!epoch_is_over(device, epochs[device])) {
                backend_free_pinned(witnesses[device]);
            }
            backend_set_device(previous);
        }
    }
}
