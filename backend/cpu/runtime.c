/* The host as a device: one memory, and every call complete when it returns. */
#include "core/error.h"
#include "run/backend.h"

#include <stdio.h>
#include <stdlib.h>

const char *gemm_backend(void) {
    return "cpu";
}

gemm_status backend_device_count(int *count) {
    *count = 1;
    return GEMM_SUCCESS;
}

gemm_status backend_current_binding(thread_binding *binding) {
    *binding = (thread_binding){0};
    return GEMM_SUCCESS;
}

gemm_status backend_bind(thread_binding binding) {
    return GEMM_SUCCESS;
}

gemm_status backend_open_device(int index, thread_binding *binding) {
    return backend_current_binding(binding);
}

bool backend_device_is_open(int index) {
    return true;
}

uint64_t backend_context_id(void) {
    return 1;
}

gemm_status backend_describe(int index, gemm_device *device) {
    device->is_host = true;
    /* Rough rates for one core are enough, since only gemm_query uses them. */
    device->rates = (device_rates){.f64 = 3e9, .f32 = 5e9, .bytes = 10e9};
    snprintf(device->description, sizeof device->description, "CPU (one thread)");
    return GEMM_SUCCESS;
}

memory_kind backend_locate(int index, const void *pointer) {
    return MEMORY_HOST;
}

memory_range backend_locate_range(int index, const void *pointer) {
    return (memory_range){0, SIZE_MAX, MEMORY_HOST};
}

gemm_status backend_allocate(void **memory, size_t bytes) {
    const size_t alignment = 256;
    if (bytes > PTRDIFF_MAX || posix_memalign(memory, alignment, bytes) != 0) {
        return FAIL(GEMM_OUT_OF_MEMORY, "bytes = %zu: the host has not that much memory free", bytes);
    }
    return GEMM_SUCCESS;
}

gemm_status backend_free(void *memory) {
    free(memory);
    return GEMM_SUCCESS;
}

gemm_status backend_allocate_pinned(void **memory, size_t bytes) {
    return backend_allocate(memory, bytes);
}

gemm_status backend_free_pinned(void *memory) {
    return backend_free(memory);
}

bool backend_is_pinned(const void *memory) {
    return true;
}

/* The host's free memory is unknown until an allocation fails. */
gemm_status backend_free_bytes(int64_t *bytes) {
    *bytes = PTRDIFF_MAX / 2;
    return GEMM_SUCCESS;
}

gemm_status backend_pool_create(int index, void **pool) {
    return GEMM_NOT_SUPPORTED;
}

void backend_pool_destroy(void *pool) {}

bool backend_pools_survive_reset(void) {
    return false;
}

bool backend_pools_merge_blocks(void) {
    return false;
}

gemm_status backend_pool_keep(void *pool, int64_t bytes) {
    return GEMM_NOT_SUPPORTED;
}

gemm_status backend_pool_bytes(void *pool, int64_t *bytes) {
    return GEMM_NOT_SUPPORTED;
}

gemm_status backend_pool_allocate(void *pool, void **memory, size_t bytes, void *stream) {
    return GEMM_NOT_SUPPORTED;
}

gemm_status backend_pool_free(void *memory, void *stream) {
    return GEMM_NOT_SUPPORTED;
}

void backend_pool_trim(void *pool) {}

gemm_status backend_copy(void *to, int64_t to_pitch, const void *from, int64_t from_pitch, int64_t bytes,
                         int64_t lines, void *stream) {
    for (int64_t line = 0; line < lines; ++line) {
        memmove((char *)to + line * to_pitch, (const char *)from + line * from_pitch, (size_t)bytes);
    }
    return GEMM_SUCCESS;
}

gemm_status backend_clear(void *memory, int64_t bytes, void *stream) {
    memset(memory, 0, (size_t)bytes);
    return GEMM_SUCCESS;
}

gemm_status backend_create_stream(void **stream) {
    *stream = NULL;
    return GEMM_SUCCESS;
}

void backend_destroy_stream(void *stream) {}

gemm_status backend_call_back(void (*function)(void *data), void *data, void *stream) {
    function(data);
    return GEMM_SUCCESS;
}

gemm_status backend_synchronize(void *stream) {
    return GEMM_SUCCESS;
}

gemm_status backend_is_capturing(void *stream, bool *capturing) {
    *capturing = false;
    return GEMM_SUCCESS;
}

int backend_relax_capture(void) {
    return 0;
}

void backend_restore_capture(int mode) {}

gemm_status backend_record_event(void **event, void *stream) {
    return GEMM_SUCCESS;
}

gemm_status backend_wait_event(void *event, void *stream) {
    return GEMM_SUCCESS;
}

gemm_status backend_synchronize_event(void *event) {
    return GEMM_SUCCESS;
}

bool backend_event_is_pending(void *event) {
    return false;
}

void backend_destroy_event(void *event) {}

bool backend_can_follow_graphs(void) {
    return false;
}

gemm_status backend_post_when_graph_ends(void *stream, sem_t *semaphore, uint64_t *capture_id) {
    return GEMM_NOT_SUPPORTED;
}

gemm_status backend_take_lock(uint32_t *lock, void *stream) {
    return GEMM_NOT_SUPPORTED;
}

gemm_status backend_release_lock(uint32_t *lock, void *stream) {
    return GEMM_NOT_SUPPORTED;
}
