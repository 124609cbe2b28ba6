#include "shared.h"

#include "banks.h"
#include "chip.h"
#include "fault.h"
#include "lanes.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_COPIES = 256 };

extern char model_static_shared[], model_static_shared_end[];

static void *dynamic;
static size_t dynamic_size;

/* Each thread's ring of copies in flight. */
static struct {
    unsigned issued, landed;
    int committed_groups;
    struct copy {
        void *to;
        unsigned bytes;
        int group;
        char data[16];
    } ring[MAX_COPIES];
} copies[MODEL_MAX_THREADS];

/* Not memset, which ASan would stop at the red zones between the variables. */
static void poison_static_shared(void) {
    char *at = model_static_shared;
    size_t bytes = (uintptr_t)model_static_shared_end - (uintptr_t)at;
    __asm__ volatile("rep stosb" : "+D"(at), "+c"(bytes) : "a"(MODEL_POISON) : "memory");
}

void *shared_begin_block(size_t dynamic_bytes) {
    /* An allocation of its own, so that ASan guards both ends. */
    if (posix_memalign(&dynamic, 256, dynamic_bytes) != 0) {
        abort();
    }
    dynamic_size = dynamic_bytes;
    memset(dynamic, MODEL_POISON, dynamic_bytes);
    poison_static_shared();
    for (unsigned i = 0; i < blockDim.x; ++i) {
        copies[i].issued = copies[i].landed = 0;
    }
    return dynamic;
}

void shared_resume_block(void *memory) {
    dynamic = memory;
}

void shared_end_block(void *memory) {
    free(memory);
}

void *model_dynamic_shared(void) {
    return dynamic;
}

static bool within(uintptr_t at, size_t bytes, uintptr_t begin, uintptr_t end) {
    return begin <= at && at < end && bytes <= end - at;
}

bool model_shared_access(const void *address, size_t bytes, bool store) {
    const uintptr_t at = (uintptr_t)address;
    const bool inside = within(at, bytes, (uintptr_t)dynamic, (uintptr_t)dynamic + dynamic_size) ||
                        within(at, bytes, (uintptr_t)model_static_shared, (uintptr_t)model_static_shared_end);
    if (!inside || (at & (bytes - 1)) != 0) {
        model_fault("%s of %zu bytes %s shared memory", store ? "store" : "load", bytes,
                    inside ? "misaligned in" : "outside");
        return false;
    }
    banks_note(at, bytes, store);
    return true;
}

void model_copy_async(void *to, const void *data, size_t bytes) {
    const unsigned thread = threadIdx.x;
    if (copies[thread].issued - copies[thread].landed == MAX_COPIES) {
        model_fault("more than %d asynchronous copies in flight", MAX_COPIES);
    } else if (model_shared_access(to, bytes, true)) {
        struct copy *copy = &copies[thread].ring[copies[thread].issued++ % MAX_COPIES];
        *copy = (struct copy){.to = to, .bytes = (unsigned)bytes, .group = copies[thread].committed_groups};
        memcpy(copy->data, data, bytes);
        memset(to, MODEL_POISON, bytes);
    }
}

void model_commit_async(void) {
    ++copies[threadIdx.x].committed_groups;
}

void model_wait_async(int pending_groups) {
    const unsigned thread = threadIdx.x;
    for (; copies[thread].landed != copies[thread].issued; ++copies[thread].landed) {
        const struct copy *copy = &copies[thread].ring[copies[thread].landed % MAX_COPIES];
        if (copy->group >= copies[thread].committed_groups - pending_groups) {
            break;
        }
        memcpy(copy->to, copy->data, copy->bytes);
    }
}
