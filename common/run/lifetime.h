/* The streams, events and memory that the library keeps between calls end in one of two ways: their runtime
 * context is destroyed, or the library is unloaded. */
#ifndef CROSSGEMM_LIFETIME_H
#define CROSSGEMM_LIFETIME_H

#include "core/integer_layout.h"

/* An epoch is the lifetime of one CUDA or HIP context, usually a device's primary one. It ends when the
 * program resets the device, or destroys a context of its own. That silently destroys the context's streams,
 * events and memory, and using one afterwards would crash. So code that keeps any of them also keeps their
 * epoch, and forgets them once it is over. This struct lasts until the library is unloaded. */
typedef struct device_epoch {
    struct device_epoch *next;
    int device;
    uint64_t context_id;
    /* The epoch lasts as long as `sentinel`, a word of pinned memory, exists and holds `number`. The address
     * alone would not do, since a later allocation may reuse it. */
    uint64_t *sentinel, number;
    integer_outcome *outcome_slots; /* outcome.c fills this in. */
} device_epoch;

/* The device must be current. */
gemm_status current_epoch(int device, device_epoch **epoch);
bool epoch_is_over(const device_epoch *epoch);

/* Registers `release`, from a constructor, to run for each used device when the library is unloaded. It is
 * not run at exit, when other threads may still be multiplying and the runtime may be gone. */
void release_at_unloading(void (*release)(int device));

#endif
