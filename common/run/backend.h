/* What a backend provides. Calls act on the current device, and one that fails has set the last error. */
#ifndef CROSSGEMM_BACKEND_H
#define CROSSGEMM_BACKEND_H

/* Outside the block below, because under HIP it brings in C++ headers. */
#include <crossgemm.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "core/structured.h"
#include "plan/plan.h"

typedef enum { MEMORY_HOST, MEMORY_PINNED, MEMORY_MANAGED, MEMORY_DEVICE, MEMORY_OTHER_DEVICE } memory_kind;

typedef struct {
    uintptr_t start;
    size_t bytes;
    memory_kind kind;
} memory_range;

static inline bool range_holds(const memory_range *range, const void *pointer) {
    return (uintptr_t)pointer - range->start < range->bytes;
}

static inline bool is_host_memory(memory_kind kind) {
    return kind == MEMORY_HOST || kind == MEMORY_PINNED;
}

/* GEMM_NO_DEVICE, with the cause, unless there is at least one. */
gemm_status backend_device_count(int *count);
gemm_status backend_describe(int index, gemm_device *device);

/* Where a thread's calls of the runtime go. Only CUDA has contexts, and a thread without one has device 0. */
typedef struct {
    int device;
    void *context;
    bool lacks_context;
} thread_binding;

/* The other four may be called only once this has succeeded in the process. */
gemm_status backend_current_binding(thread_binding *binding);
gemm_status backend_bind(thread_binding binding);
/* Starts the device's primary context, which takes hundreds of MiB, unless that is open already. */
gemm_status backend_open_device(int index, thread_binding *binding);
bool backend_device_is_open(int index);
/* No two contexts of a device ever have the same id. It is 0 if the thread has none that has started. */
uint64_t backend_context_id(void);

memory_kind backend_locate(int index, const void *pointer);
/* Gives a range around the pointer, all of which is in the same place. */
memory_range backend_locate_range(int index, const void *pointer);
gemm_status backend_allocate(void **memory, size_t bytes);
gemm_status backend_free(void *memory);
/* Host memory that kernels can address. */
gemm_status backend_allocate_pinned(void **memory, size_t bytes);
gemm_status backend_free_pinned(void *memory);
/* Whether memory that backend_allocate_pinned gave may still be read. */
bool backend_is_pinned(const void *memory);
/* Gives the bytes that are free on the device. */
gemm_status backend_free_bytes(int64_t *bytes);

/* The runtime's stream-ordered pools. A device that has none gives GEMM_NOT_SUPPORTED. */
gemm_status backend_pool_create(int index, void **pool);
void backend_pool_destroy(void *pool);
bool backend_pools_survive_reset(void);
/* Whether neighbouring blocks that one stream has freed can serve it as a larger one. */
bool backend_pools_merge_blocks(void);
/* Whenever the host waits for the device, the pool gives back what it holds beyond this. */
gemm_status backend_pool_keep(void *pool, int64_t bytes);
/* Gives what the pool holds, in use or idle. */
gemm_status backend_pool_bytes(void *pool, int64_t *bytes);
/* Under capture, these make nodes of the graph, whose memory is not the pool's. */
gemm_status backend_pool_allocate(void *pool, void **memory, size_t bytes, void *stream);
gemm_status backend_pool_free(void *memory, void *stream);
void backend_pool_trim(void *pool);

/* Enqueues a copy of `lines` runs of `bytes`, between any two kinds of memory. */
gemm_status backend_copy(void *to, int64_t to_pitch, const void *from, int64_t from_pitch, int64_t bytes,
                         int64_t lines, void *stream);
/* One that does not synchronise with the default stream. */
gemm_status backend_create_stream(void **stream);
void backend_destroy_stream(void *stream);
/* Calls function(data) in stream order, on a thread of the runtime's. It must make no runtime call. */
gemm_status backend_call_back(void (*function)(void *data), void *data, void *stream);
gemm_status backend_synchronize(void *stream);
gemm_status backend_is_capturing(void *stream, bool *capturing);
/* Creates *event if it is NULL. */
gemm_status backend_record_event(void **event, void *stream);
gemm_status backend_wait_event(void *event, void *stream);
gemm_status backend_synchronize_event(void *event);
bool backend_event_is_pending(void *event);
void backend_destroy_event(void *event);

/* Enqueues a product whose arrays the device can address. `workspace` has the plan's size. Only the integer
 * method uses the receipt, and it counts its chunks there. After GEMM_OUT_OF_MEMORY, C is as it was. */
gemm_status backend_multiply(const gemm_problem *problem, const gemm_plan *plan, void *workspace,
                             void *stream, outcome_receipt *receipt);
/* Enqueues single products of one type, which suit a group's kernel, in their order. `workspace` has
 * GROUP_MEMBER_BYTES for each. After GEMM_OUT_OF_MEMORY, no C has changed. */
gemm_status backend_multiply_group(const gemm_problem *const *problems, int64_t count,
                                   const gemm_device *device, void *workspace, void *stream);
/* Enqueues a step on arrays that the device can address. After GEMM_OUT_OF_MEMORY, C is as it was. */
gemm_status backend_structured(structured_step step, const structured_problem *problem,
                               const gemm_device *device, void *stream);
/* Enqueues a checked conversion of at least one element, between arrays that the device can address. */
gemm_status backend_convert(gemm_type to_type, void *to, gemm_type from_type, const void *from, int64_t count,
                            gemm_rounding rounding, void *stream);

#ifdef __cplusplus
}
#endif

#endif
