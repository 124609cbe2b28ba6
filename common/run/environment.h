/* What a call takes down with it from its context, and the record that it brings back. Nothing below the API
 * sees the context itself, so a routine that is made of many products decides what its caller is told. */
#ifndef CROSSGEMM_ENVIRONMENT_H
#define CROSSGEMM_ENVIRONMENT_H

#include "backend.h"
#include "mark.h"
#include "plan/cache.h"

typedef struct {
    gemm_plan plan; /* If the call ran in parts, this is the last one's. */
    outcome_receipt receipt;
    int64_t workspace_bytes;
    bool staged, allocation_failed, changed_c;
} call_record;

typedef struct {
    void *memory;
    int64_t bytes;
    device_epoch *epoch;
    stream_mark last_use; /* This keeps two streams from using the memory at once. */
} lent_memory;

/* The device is current. */
typedef struct {
    const gemm_device *device;
    void *stream;
    plan_settings settings; /* The limit is no more than lent memory holds. */
    lent_memory *lent;
    plan_cache *plans;
    call_record *record;
    uint32_t flags;      /* These are the caller's, from gemm_product. */
    bool is_synchronous; /* The host waits for this step, so it may wait for its workspace too. */
} call_environment;

/* Whether the device's kernels may use an array where it is. */
static inline bool device_reaches(const gemm_device *device, const void *array) {
    const memory_kind kind = backend_locate(device->index, array);
    return device->is_host || kind == MEMORY_DEVICE || kind == MEMORY_MANAGED;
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
