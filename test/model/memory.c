/* The runtime's calls that allocate, free and copy. */
#include "allocations.h"
#include "fault.h"
#include "queue.h"

#include <string.h>

bool model_has_pools = true;
int model_failed_pool_requests;
size_t model_overstated_bytes;

static modelError_t allocate(allocation_kind kind, void **memory, size_t bytes) {
    lock_device();
    if (breaks_capture()) {
        return unlock_device(modelErrorStreamCaptureUnsupported);
    }
    *memory = bytes == 0 ? NULL : allocation_create(kind, bytes);
    return unlock_device(bytes > 0 && *memory == NULL ? modelErrorMemoryAllocation : modelSuccess);
}

modelError_t modelMalloc(void **memory, size_t bytes) {
    return allocate(ALLOCATION_DEVICE, memory, bytes);
}

modelError_t modelMallocManaged(void **memory, size_t bytes, unsigned flags) {
    return allocate(ALLOCATION_MANAGED, memory, bytes);
}

modelError_t modelHostAlloc(void **memory, size_t bytes) {
    return allocate(ALLOCATION_PINNED, memory, bytes);
}

/* Waits for the whole device, as the real ones do. */
modelError_t modelFree(void *memory) {
    lock_device();
    modelError_t result = breaks_capture() ? modelErrorStreamCaptureUnsupported : modelSuccess;
    for (modelStream_t stream = all_streams; stream != NULL && result == modelSuccess;
         stream = stream->next) {
        result = stream_finish(stream);
    }
    if (result == modelSuccess && memory != NULL && !allocation_destroy(memory)) {
        result = modelErrorInvalidValue;
    }
    return unlock_device(result);
}

modelError_t modelHostRegister(void *memory, size_t bytes, unsigned flags) {
    lock_device();
    return unlock_device(allocation_register(memory, bytes) ? modelSuccess : modelErrorMemoryAllocation);
}

modelError_t modelHostUnregister(void *memory) {
    return modelFree(memory);
}

modelError_t modelMemGetInfo(size_t *free_bytes, size_t *total) {
    lock_device();
    *free_bytes = allocation_free_bytes() + model_overstated_bytes;
    *total = (size_t)MODEL_MEMORY_GIB << 30;
    return unlock_device(modelSuccess);
}

modelError_t modelDeviceReset(void) {
    const modelError_t result = modelFree(NULL);
    lock_device();
    allocation_destroy_all();
    destroy_all_events();
    return unlock_device(result);
}

/* A pool keeps nothing back, so that every use after a release is caught. Only its calls' rules remain. */
static modelError_t manage_pool(void) {
    lock_device();
    return unlock_device(breaks_capture() ? modelErrorStreamCaptureUnsupported : modelSuccess);
}

modelError_t modelMemPoolCreate(modelMemPool_t *pool, const struct modelMemPoolProps *properties) {
    static char only;
    if (!model_has_pools) {
        return modelErrorNotSupported;
    }
    *pool = &only;
    return properties->location.id == 0 ? manage_pool() : modelErrorInvalidValue;
}

modelError_t modelMemPoolSetAttribute(modelMemPool_t pool, int attribute, void *value) {
    return manage_pool();
}

modelError_t modelMemPoolGetAttribute(modelMemPool_t pool, int attribute, void *value) {
    *(uint64_t *)value = 0;
    return manage_pool();
}

modelError_t modelMemPoolTrimTo(modelMemPool_t pool, size_t bytes) {
    return manage_pool();
}

modelError_t modelMemPoolDestroy(modelMemPool_t pool) {
    return manage_pool();
}

static void poison(const void *data) {
    allocation_poison(*(void *const *)data);
}

static void destroy(const void *data) {
    if (!allocation_destroy(*(void *const *)data)) {
        model_fault("a stream freed memory that was not allocated");
    }
}

/* A graph keeps its memory for as long as it lives, and poisons it where a replay would gain and lose it. */
modelError_t modelMallocFromPoolAsync(void **memory, size_t bytes, modelMemPool_t pool,
                                      modelStream_t stream) {
    lock_device();
    *memory = allocation_create(ALLOCATION_DEVICE, bytes > 0 ? bytes : 1);
    if (*memory == NULL) {
        ++model_failed_pool_requests;
        return unlock_device(modelErrorMemoryAllocation);
    }
    *(void **)stream_add(stream, poison, sizeof *memory) = *memory;
    struct model_graph *graph = resolve_stream(stream)->capture;
    if (graph != NULL) {
        *(void **)queue_add(&graph->cleanup, destroy, sizeof *memory) = *memory;
    }
    return unlock_device(modelSuccess);
}

modelError_t modelFreeAsync(void *memory, modelStream_t stream) {
    lock_device();
    work_function *release = resolve_stream(stream)->capture != NULL ? poison : destroy;
    *(void **)stream_add(stream, release, sizeof memory) = memory;
    return unlock_device(modelSuccess);
}

typedef struct {
    void *to;
    int value;
    size_t bytes;
} fill_work;

static void run_fill(const void *data) {
    const fill_work *fill = data;
    memset(fill->to, fill->value, fill->bytes);
}

modelError_t modelMemsetAsync(void *to, int value, size_t bytes, modelStream_t stream) {
    lock_device();
    if (allocation_kind_of(to) == ALLOCATION_NONE || allocation_overrun(to, bytes)) {
        return unlock_device(modelErrorInvalidValue);
    }
    *(fill_work *)stream_add(stream, run_fill, sizeof(fill_work)) = (fill_work){to, value, bytes};
    return unlock_device(modelSuccess);
}

typedef struct {
    char *to;
    const char *from;
    size_t to_pitch, from_pitch, bytes, lines;
} copy_work;

static void run_copy(const void *data) {
    const copy_work *copy = data;
    if (!model_device_works()) {
        return;
    }
    for (size_t line = 0; line < copy->lines; ++line) {
        memmove(copy->to + line * copy->to_pitch, copy->from + line * copy->from_pitch, copy->bytes);
    }
}

/* Deferred even for pageable memory, which neither runtime promises to finish with before it returns. */
static modelError_t enqueue_copy(copy_work copy, modelStream_t stream) {
    if (copy.bytes == 0 || copy.lines == 0) {
        return modelSuccess;
    }
    lock_device();
    if (allocation_overrun(copy.to, (copy.lines - 1) * copy.to_pitch + copy.bytes) ||
        allocation_overrun(copy.from, (copy.lines - 1) * copy.from_pitch + copy.bytes)) {
        return unlock_device(modelErrorInvalidValue);
    }
    *(copy_work *)stream_add(stream, run_copy, sizeof copy) = copy;
    return unlock_device(modelSuccess);
}

modelError_t modelMemcpyAsync(void *to, const void *from, size_t bytes, int kind, modelStream_t stream) {
    return enqueue_copy((copy_work){to, from, bytes, bytes, bytes, 1}, stream);
}

modelError_t modelMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t bytes,
                                size_t lines, int kind, modelStream_t stream) {
    if (to_pitch < bytes || from_pitch < bytes || to_pitch > INT32_MAX || from_pitch > INT32_MAX) {
        return modelErrorInvalidValue;
    }
    return enqueue_copy((copy_work){to, from, to_pitch, from_pitch, bytes, lines}, stream);
}
