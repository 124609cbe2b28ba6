#include "bounce.h"

#include "core/error.h"
#include "run/backend.h"

#include <stdlib.h>

/* Each device has a list of buffers, which only grows and so needs no lock. */
static struct {
    _Atomic(bounce_buffer *) first;
    atomic_int taken;
} pools[MAX_DEVICES];

/* A buffer's stream works only in the runtime context that created it, so other contexts skip the buffer. */
static bounce_buffer *take_or_add_buffer(const device_epoch *epoch) {
    const int device = epoch->device;
    for (bounce_buffer *buffer = atomic_load(&pools[device].first); buffer != NULL; buffer = buffer->next) {
        if (!atomic_exchange(&buffer->taken, true)) {
            if (buffer->epoch == epoch || epoch_is_over(buffer->epoch)) {
                return buffer;
            }
            atomic_store(&buffer->taken, false);
        }
    }
    bounce_buffer *fresh = calloc(1, sizeof *fresh);
    if (fresh != NULL) {
        atomic_init(&fresh->taken, true);
        while (!atomic_compare_exchange_weak(&pools[device].first, &fresh->next, fresh)) {
        }
    }
    return fresh;
}

static gemm_status allocate_buffer(bounce_buffer *buffer, device_epoch *epoch) {
    if (buffer->epoch != epoch) {
        buffer->memory = buffer->stream = buffer->copied = NULL;
        buffer->epoch = epoch;
    }
    if (buffer->stream == NULL) {
        TRY(backend_create_stream(&buffer->stream));
    }
    if (buffer->memory == NULL) {
        void *memory;
        TRY(backend_allocate_pinned(&memory, BOUNCE_BYTES));
        buffer->memory = memory;
    }
    return GEMM_SUCCESS;
}

gemm_status bounce_take(int device, int wanted, bounce_buffer **buffers, int *count) {
    device_epoch *epoch;
    gemm_status status = current_epoch(device, &epoch);
    *count = 0;
    while (status == GEMM_SUCCESS && *count < wanted &&
           (*count == 0 || atomic_load(&pools[device].taken) < MOST_COPYING_THREADS)) {
        bounce_buffer *buffer = take_or_add_buffer(epoch);
        if (buffer == NULL) {
            status = FAIL(GEMM_OUT_OF_MEMORY, "no host memory for a copy buffer");
        } else {
            atomic_fetch_add(&pools[device].taken, 1);
            buffers[(*count)++] = buffer;
            status = allocate_buffer(buffer, epoch);
        }
    }
    if (status != GEMM_SUCCESS) {
        bounce_return(device, buffers, *count);
        *count = 0;
    }
    return status;
}

void bounce_return(int device, bounce_buffer *const *buffers, int count) {
    for (int i = 0; i < count; ++i) {
        atomic_store(&buffers[i]->taken, false);
    }
    atomic_fetch_sub(&pools[device].taken, count);
}

static void release_buffers(int device) {
    for (bounce_buffer *buffer = atomic_exchange(&pools[device].first, NULL); buffer != NULL;) {
        bounce_buffer *next = buffer->next;
        if (!epoch_is_over(buffer->epoch) && buffer->stream != NULL) {
            backend_destroy_event(buffer->copied);
            backend_destroy_stream(buffer->stream);
            backend_free_pinned(buffer->memory);
        }
        free(buffer);
        buffer = next;
    }
}

__attribute__((constructor)) static void register_release(void) {
    release_at_unloading(release_buffers);
}
