/* The settings that a call gets from its context, and the record of how it ran. The layers below the API
 * never see the context, so the products within a routine cannot overwrite the routine's report. */
#ifndef CROSSGEMM_ENVIRONMENT_H
#define CROSSGEMM_ENVIRONMENT_H

#include "backend.h"
#include "mark.h"
#include "plan/cache.h"

typedef struct {
    gemm_plan plan; /* The plan of a product's last chunk, or of a routine's longest step. */
    outcome_receipt receipt;
    int64_t workspace_bytes;
    bool staged, allocation_failed, changed_c;
} call_record;

/* The workspace that gemm_set_workspace gave. */
typedef struct {
    void *memory;
    int64_t bytes;
    device_epoch *epoch;
    stream_mark last_use; /* Waiting for it keeps two streams from using the memory at once. */
} lent_memory;

/* Functions that take an environment expect its device to be the thread's current one. */
typedef struct {
    const gemm_device *device;
    void *stream;
    plan_settings settings; /* With lent memory, the workspace limit is at most its size. */
    lent_memory *lent;
    plan_cache *plans;
    call_record *record;
    uint32_t flags;      /* The flags of the caller's gemm_product. */
    bool is_synchronous; /* The host waits for this step, so it may wait for its workspace too. */
    /* Copies of host arrays that are too large for the workspace may get device memory of their own. */
    bool copies_beyond_limit;
} call_environment;

/* Whether kernels may use this memory where it is, if they pass over it only once. */
static inline bool device_addresses(const gemm_device *device, const void *memory) {
    const memory_kind kind = backend_locate(device->index, memory);
    return device->is_host || kind == MEMORY_DEVICE || kind == MEMORY_MANAGED;
}

/* Whether a product's kernels, which read a matrix many times, may use such memory where it is. */
static inline bool reaches_kind(const gemm_device *device, memory_kind kind) {
    return kind == MEMORY_DEVICE || (kind == MEMORY_MANAGED && !device->stages_managed_memory);
}

static inline bool device_reaches(const gemm_device *device, const void *array) {
    return device->is_host || reaches_kind(device, backend_locate(device->index, array));
}

/* A NULL array is one that the problem does not use. */
static inline bool reaches_arrays(const gemm_device *device, const gemm_problem *p) {
    return (p->c.data == NULL || device_reaches(device, p->c.data)) &&
           (p->a.data == NULL || device_reaches(device, p->a.data)) &&
           (p->b.data == NULL || device_reaches(device, p->b.data));
}

/* Tables in host memory are still checked on the host, even if the device could read them. */
static inline bool uses_arrays_in_place(const gemm_device *device, const gemm_problem *p) {
    if (!device->shares_host_memory || problem_has_tables(p)) {
        return reaches_arrays(device, p);
    }
    return backend_locate(device->index, p->a.data) != MEMORY_OTHER_DEVICE &&
           backend_locate(device->index, p->b.data) != MEMORY_OTHER_DEVICE &&
           backend_locate(device->index, p->c.data) != MEMORY_OTHER_DEVICE;
}

#endif
