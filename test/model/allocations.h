/* The memory that the device can address. It is finite, and starts poisoned. Callers hold the device's lock.
 */
#ifndef CROSSGEMM_MODEL_ALLOCATIONS_H
#define CROSSGEMM_MODEL_ALLOCATIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    ALLOCATION_NONE,
    ALLOCATION_DEVICE,
    ALLOCATION_MANAGED,
    ALLOCATION_PINNED,
    ALLOCATION_REGISTERED
} allocation_kind;

/* NULL when there is not enough. */
void *allocation_create(allocation_kind kind, size_t bytes);
/* False unless `memory` is the start of an allocation. */
bool allocation_destroy(void *memory);
/* The memory stays the caller's. */
bool allocation_register(void *memory, size_t bytes);
void allocation_destroy_all(void);
size_t allocation_free_bytes(void);
void allocation_poison(void *memory);
allocation_kind allocation_kind_of(const void *pointer);
/* Moves an address in an allocation to its start, and gives its size. */
void allocation_extent(uintptr_t *address, size_t *bytes);
/* Whether a range that starts in an allocation runs past its end. */
bool allocation_overrun(const void *pointer, size_t bytes);

/* For kernels: false, after a fault, unless the access is aligned and inside an allocation. */
bool model_global_access(uintptr_t address, size_t bytes, size_t alignment, bool store);

#ifdef __cplusplus
}
#endif

#endif
