#include "allocations.h"

#include "chip.h"
#include "fault.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Anything larger is a sparse mapping, poisoned only this far. The rest come from the heap, which ASan
 * guards. */
enum { DENSE_BYTES = 32 << 20 };

typedef struct allocation {
    struct allocation *next;
    allocation_kind kind;
    void *memory;
    size_t bytes;
} allocation;

static allocation *allocations;
static size_t free_bytes = (size_t)MODEL_MEMORY_GIB << 30;

/* Moves it to the front of the list, where a kernel's next access finds it at once. */
static allocation *find(uintptr_t address) {
    for (allocation **link = &allocations; *link != NULL; link = &(*link)->next) {
        allocation *found = *link;
        if (address - (uintptr_t)found->memory < found->bytes) {
            *link = found->next;
            found->next = allocations;
            allocations = found;
            return found;
        }
    }
    return NULL;
}

static size_t charge(allocation_kind kind, size_t bytes) {
    return kind == ALLOCATION_DEVICE ? bytes : 0;
}

static void *obtain(size_t bytes) {
    void *memory;
    if (bytes <= DENSE_BYTES) {
        return posix_memalign(&memory, 256, bytes) == 0 ? memory : NULL;
    }
    memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void *allocation_create(allocation_kind kind, size_t bytes) {
    allocation *fresh = malloc(sizeof *fresh);
    void *memory = fresh != NULL && charge(kind, bytes) <= free_bytes ? obtain(bytes) : NULL;
    if (memory == NULL) {
        free(fresh);
        return NULL;
    }
    *fresh = (allocation){allocations, kind, memory, bytes};
    allocations = fresh;
    free_bytes -= charge(kind, bytes);
    allocation_poison(memory);
    return memory;
}

bool allocation_destroy(void *memory) {
    allocation *found = find((uintptr_t)memory);
    if (found == NULL || found->memory != memory) {
        return false;
    }
    if (found->kind != ALLOCATION_REGISTERED && found->bytes <= DENSE_BYTES) {
        free(memory);
    } else if (found->kind != ALLOCATION_REGISTERED) {
        munmap(memory, found->bytes);
    }
    free_bytes += charge(found->kind, found->bytes);
    allocations = found->next;
    free(found);
    return true;
}

bool allocation_register(void *memory, size_t bytes) {
    allocation *fresh = malloc(sizeof *fresh);
    if (fresh != NULL) {
        *fresh = (allocation){allocations, ALLOCATION_REGISTERED, memory, bytes};
        allocations = fresh;
    }
    return fresh != NULL;
}

void allocation_destroy_all(void) {
    while (allocations != NULL && allocation_destroy(allocations->memory)) {
    }
}

size_t allocation_free_bytes(void) {
    return free_bytes;
}

void allocation_poison(void *memory) {
    const allocation *found = find((uintptr_t)memory);
    if (found != NULL) {
        memset(memory, MODEL_POISON, found->bytes < DENSE_BYTES ? found->bytes : DENSE_BYTES);
    }
}

allocation_kind allocation_kind_of(const void *pointer) {
    const allocation *found = find((uintptr_t)pointer);
    return found == NULL ? ALLOCATION_NONE : found->kind;
}

void allocation_extent(uintptr_t *address, size_t *bytes) {
    const allocation *found = find(*address);
    if (found != NULL) {
        *address = (uintptr_t)found->memory;
        *bytes = found->bytes;
    }
}

static bool overruns(const allocation *found, uintptr_t address, size_t bytes) {
    return bytes > (uintptr_t)found->memory + found->bytes - address;
}

bool allocation_overrun(const void *pointer, size_t bytes) {
    const allocation *found = find((uintptr_t)pointer);
    return found != NULL && overruns(found, (uintptr_t)pointer, bytes);
}

bool model_global_access(uintptr_t address, size_t bytes, size_t alignment, bool store) {
    const allocation *found = find(address);
    const bool inside = found != NULL && !overruns(found, address, bytes);
    if (!inside || (address & (alignment - 1)) != 0) {
        model_fault("%s of %zu bytes %s device memory", store ? "store" : "load", bytes,
                    inside ? "misaligned in" : "outside");
        return false;
    }
    return true;
}
