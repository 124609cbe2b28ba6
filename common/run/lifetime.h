/* The two ways in which what the library keeps between calls can end: with its runtime context, and by
 * unloading. */
#ifndef CROSSGEMM_LIFETIME_H
#define CROSSGEMM_LIFETIME_H

#include "core/integer_layout.h"

/* An epoch is the life of one of the runtime's contexts, which is usually a device's primary one. It ends
 * with a reset of the device, or when the program destroys a context of its own. That takes the context's
 * streams, events and memory without notice, and to use one afterwards would crash. So whoever keeps any also
 * keeps their epoch, and drops them unused once it is over. The struct lasts as long as the library. */
typedef struct device_epoch {
    struct device_epoch *next;
    int device;
    uint64_t context_id;
    /* The epoch lasts as long as this word of pinned memory holds this number. Its address alone might be
     * handed out again. */
    uint64_t *witness, number;
    integer_outcome *outcome_slots; /* outcome.c fills this in. */
} device_epoch;

/* The device must be current. */
gemm_status current_epoch(int device, device_epoch **epoch);
bool epoch_is_over(const device_epoch *epoch);

/* A constructor calls this. When the library is unloaded, `release` runs for each device that was used. It
 * does not at exit, when other threads may still be multiplying and the runtime may be gone. */
void release_at_unloading(void (*release)(int device));

#endif
