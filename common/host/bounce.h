/* Bounce buffers: pinned memory through which host arrays reach the device. Pinning is slow, so the buffers
 * last until the library is unloaded, and calls take turns with them. */
#ifndef CROSSGEMM_BOUNCE_H
#define CROSSGEMM_BOUNCE_H

#include "run/lifetime.h"

#include <stdatomic.h>

enum {
    BOUNCE_BYTES = 2 << 20,
    /* This many threads, with one buffer each, saturate a PCIe 5 link. */
    MOST_COPYING_THREADS = 12
};

typedef struct bounce_buffer {
    void *memory;
    void *stream;
    void *copied; /* The event that follows the buffer's last copy. */
    device_epoch *epoch;
    atomic_bool taken;
    struct bounce_buffer *next;
} bounce_buffer;

/* Takes from 1 to `wanted` buffers of the current device: fewer when other calls are copying too. */
gemm_status bounce_take(int device, int wanted, bounce_buffer **buffers, int *count);
void bounce_return(int device, bounce_buffer *const *buffers, int count);

#endif
