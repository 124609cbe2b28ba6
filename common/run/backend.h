/* What a backend provides. Calls act on the current device, and a call that fails sets the last error. */
#ifndef CROSSGEMM_BACKEND_H
#define CROSSGEMM_BACKEND_H

/* This include is outside the extern "C" block, because under HIP it brings in C++ headers. */
#include <crossgemm.h>
#include <semaphore.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "core/factor.h"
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

/* Returns GEMM_NO_DEVICE, with the cause, unless there is at least one device. */
gemm_status backend_device_count(int *count);
gemm_status backend_describe(int index, gemm_device *device);

/* A thread's current device and, under CUDA, its current context. A thread without a context has device 0. */
typedef struct {
    int device;
    void *context;
    bool lacks_context;
} thread_binding;

/* The four functions after this one may be called only once it has succeeded in the process. */
gemm_status backend_current_binding(thread_binding *binding);
gemm_status backend_bind(thread_binding binding);
/* Starts the device's primary context, which takes hundreds of MiB, unless it is active already. */
gemm_status backend_open_device(int index, thread_binding *binding);
bool backend_device_is_open(int index);
/* Identifies the thread's context, or is 0 if it has no active one. A device never reuses an id. */
uint64_t backend_context_id(void);

memory_kind backend_locate(int index, const void *pointer);
/* Gives a range of addresses around the pointer that is all the same kind of memory. */
memory_range backend_locate_range(int index, const void *pointer);
gemm_status backend_allocate(void **memory, size_t bytes);
gemm_status backend_free(void *memory);
/* Allocates host memory that kernels can address. */
gemm_status backend_allocate_pinned(void **memory, size_t bytes);
gemm_status backend_free_pinned(void *memory);
/* Whether memory from backend_allocate_pinned still exists. A reset of the device frees it. */
bool backend_is_pinned(const void *memory);
gemm_status backend_free_bytes(int64_t *bytes);

/* The runtime's stream-ordered pools. A device that has none, or none that can be trusted, gives
 * GEMM_NOT_SUPPORTED. */
gemm_status backend_pool_create(int index, void **pool);
void backend_pool_destroy(void *pool);
bool backend_pools_survive_reset(void);
/* Whether neighbouring blocks that one stream has freed can serve it as a larger one. */
bool backend_pools_merge_blocks(void);
/* Sets the release threshold: when the host waits for the device, the pool frees what it holds beyond it. */
gemm_status backend_pool_keep(void *pool, int64_t bytes);
/* Gives what the pool holds, in use or idle. */
gemm_status backend_pool_bytes(void *pool, int64_t *bytes);
/* Under stream capture these two add nodes to the graph, whose memory does not come from the pool. */
gemm_status backend_pool_allocate(void *pool, void **memory, size_t bytes, void *stream);
gemm_status backend_pool_free(void *memory, void *stream);
void backend_pool_trim(void *pool);

/* Enqueues a copy of `lines` runs of `bytes`, between any two kinds of memory. */
gemm_status backend_copy(void *to, int64_t to_pitch, const void *from, int64_t from_pitch, int64_t bytes,
                         int64_t lines, void *stream);
/* Enqueues the writing of zeros to memory that the device can address. */
gemm_status backend_clear(void *memory, int64_t bytes, void *stream);
/* Creates a stream that does not synchronise with the default stream. */
gemm_status backend_create_stream(void **stream);
void backend_destroy_stream(void *stream);
/* Calls function(data) in stream order, on a runtime thread. The function must not call the runtime. */
gemm_status backend_call_back(void (*function)(void *data), void *data, void *stream);
gemm_status backend_synchronize(void *stream);
gemm_status backend_is_capturing(void *stream, bool *capturing);
/* Between these two, the thread may allocate, free and wait for other streams without invalidating a capture.
 */
int backend_relax_capture(void);
void backend_restore_capture(int mode);
/* Creates *event if it is NULL. */
gemm_status backend_record_event(void **event, void *stream);
gemm_status backend_wait_event(void *event, void *stream);
gemm_status backend_synchronize_event(void *event);
bool backend_event_is_pending(void *event);
void backend_destroy_event(void *event);

/* Has the semaphore posted once the graph that the stream is capturing, and every copy of it, has gone. No
 * other capture has the same id. Unless backend_can_follow_graphs, the semaphore is never posted. */
gemm_status backend_post_when_graph_ends(void *stream, sem_t *semaphore, uint64_t *capture_id);
bool backend_can_follow_graphs(void);
/* Enqueue a kernel that waits for a lock in device memory and takes it, or one that releases it. */
gemm_status backend_take_lock(uint32_t *lock, void *stream);
gemm_status backend_release_lock(uint32_t *lock, void *stream);

/* Enqueues a product whose arrays the device can address. `workspace` has the plan's size. Only the integer
 * method uses the receipt, and it counts its chunks there. After GEMM_OUT_OF_MEMORY, C is as it was. */
gemm_status backend_multiply(const gemm_problem *problem, const gemm_plan *plan, void *workspace,
                             void *stream, outcome_receipt *receipt);
/* Enqueues the making of an encoding that plan_encoding has laid out, from the problem's A. */
gemm_status backend_encode(const gemm_problem *problem, const prepared_encoding *encoding, void *stream);
/* Enqueues single products of one type, which suit a group's kernel, in their order. `workspace` has
 * GROUP_MEMBER_BYTES for each. After GEMM_OUT_OF_MEMORY, no C has changed. */
gemm_status backend_multiply_group(const gemm_problem *const *problems, int64_t count,
                                   const gemm_device *device, void *workspace, void *stream);
/* Enqueues a step on arrays that the device can address. After GEMM_OUT_OF_MEMORY, C is as it was. */
gemm_status backend_structured(structured_step step, const structured_problem *problem,
                               const gemm_device *device, void *stream);
/* The same for a step of LU or Cholesky. `workspace` has the plan's size. */
gemm_status backend_factor(factor_step step, const factor_problem *problem, const gemm_plan *plan,
                           void *workspace, void *stream);
/* Enqueues a checked conversion of at least one element, between arrays that the device can address. */
gemm_status backend_convert(gemm_type to_type, void *to, gemm_type from_type, const void *from, int64_t count,
                            gemm_rounding rounding, void *stream);

#ifdef __cplusplus
}
#endif

#endif
