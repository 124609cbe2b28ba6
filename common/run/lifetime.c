#include "lifetime.h"

#include "core/error.h"
#include "devices.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Each device's epochs, with the latest first. A list only grows, so reading it needs no lock. */
static _Atomic(device_epoch *) epochs[MAX_DEVICES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool exiting;

enum { MOST_RELEASES = 4 };
static void (*releases[MOST_RELEASES])(int device);
static int release_count;

/* Epochs are numbered from here, so that other data at a sentinel's address is most unlikely to match. */
#define BEFORE_FIRST_EPOCH 0x63726f7373676d00U

bool epoch_is_over(const device_epoch *epoch) {
    return !backend_is_pinned(epoch->sentinel) || *epoch->sentinel != epoch->number;
}

static device_epoch *find_epoch(int device) {
    const uint64_t context_id = backend_context_id();
    device_epoch *epoch = epochs[device];
    while (epoch != NULL && epoch->context_id != context_id) {
        epoch = epoch->next;
    }
    return epoch != NULL && !epoch_is_over(epoch) ? epoch : NULL;
}

static void note_exit(void) {
    exiting = true;
}

static gemm_status begin_epoch(int device, device_epoch **epoch) {
    static uint64_t latest = BEFORE_FIRST_EPOCH;
    device_epoch *fresh = malloc(sizeof *fresh);
    void *sentinel;
    const gemm_status status = fresh != NULL ? backend_allocate_pinned(&sentinel, sizeof latest)
                                             : FAIL(GEMM_OUT_OF_MEMORY, "no host memory to track a device");
    if (status != GEMM_SUCCESS) {
        free(fresh);
        return status;
    }
    /* note_exit runs before the destructors at exit, but after them at dlclose, which tells the two apart. */
    if (latest == BEFORE_FIRST_EPOCH) {
        (void)atexit(note_exit);
    }
    /* After a reset the context has no id until the allocation above has started it again. */
    *fresh = (device_epoch){epochs[device], device, backend_context_id(), sentinel, ++latest, NULL};
    *fresh->sentinel = latest;
    epochs[device] = fresh;
    *epoch = fresh;
    return GEMM_SUCCESS;
}

gemm_status current_epoch(int device, device_epoch **epoch) {
    *epoch = find_epoch(device);
    if (*epoch != NULL) {
        return GEMM_SUCCESS;
    }
    pthread_mutex_lock(&lock);
    *epoch = find_epoch(device);
    const gemm_status status = *epoch == NULL ? begin_epoch(device, epoch) : GEMM_SUCCESS;
    pthread_mutex_unlock(&lock);
    return status;
}

void release_at_unloading(void (*release)(int device)) {
    assert(release_count < MOST_RELEASES);
    releases[release_count++] = release;
}

static void release_device(int device) {
    for (int i = 0; i < release_count; ++i) {
        releases[i](device);
    }
    for (device_epoch *epoch = epochs[device], *next; epoch != NULL; epoch = next) {
        if (!epoch_is_over(epoch)) {
            backend_free_pinned(epoch->outcome_slots);
            backend_free_pinned(epoch->sentinel);
        }
        next = epoch->next;
        free(epoch);
    }
}

__attribute__((destructor)) static void release_everything(void) {
    for (int device = 0; !exiting && device < MAX_DEVICES; ++device) {
        device_visit visit;
        if (epochs[device] != NULL && begin_visit(device, &visit) == GEMM_SUCCESS) {
            release_device(device);
            end_visit(visit, GEMM_SUCCESS);
        }
    }
}
