/* The two ways in which what the library keeps between calls can end: a reset of the device, and unloading.
 */
#ifndef CROSSGEMM_LIFETIME_H
#define CROSSGEMM_LIFETIME_H

#include <crossgemm.h>

/* A reset destroys a device's streams, events and memory without notice, and to use one after that would
 * crash. So whoever keeps any also keeps the device's epoch, which is never 0, and drops them unused once
 * that is over. The device must be current. */
gemm_status current_epoch(int device, uint64_t *epoch);
bool epoch_is_over(int device, uint64_t epoch);

/* A constructor calls this. When the library is unloaded, `release` runs for each device that was used, with
 * the device current. It does not at exit, when other threads may still be multiplying and the runtime may be
 * gone. */
void release_at_unloading(void (*release)(int device));

#endif
