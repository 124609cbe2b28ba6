/* The blocks of a device's workspace, which streams take in turn. The pool's lock guards them.
 *
 * A runtime's pool reuses memory that is still in flight only if a single freed block is large enough, and
 * otherwise grows by the whole request. So each slab has a runtime pool of its own, and is always taken
 * whole. Then we know what is held. Between calls it is freed in stream order, so that the runtime can
 * reclaim it for an allocation that would otherwise fail. On a device without pools, a slab is a plain
 * allocation. */
#ifndef CROSSGEMM_SLABS_H
#define CROSSGEMM_SLABS_H

#include "mark.h"
#include "pool.h"

#include <pthread.h>

enum {
    /* The runtime's pool grows and shrinks by this much. */
    GRANULE = 32 << 20,
    /* More streams than this have to take turns, even if there is room. */
    MOST_SLABS = 16
};

typedef struct workspace_slab {
    void *runtime_pool, *plain_memory;
    /* It holds more than it can hand out only if it failed to grow in one piece. */
    int64_t bytes, held;
    /* The thread matters because the handle of the per-thread default stream is the same in all of them. */
    void *stream;
    pthread_t thread;
    uint64_t turn;
    /* A call is still enqueuing its work, so the end of that is not marked yet. */
    bool is_taken, is_synchronous;
    bool keeps_memory; /* If not, its pool lets go whenever the host waits. */
    stream_mark last_use;
} workspace_slab;

typedef struct {
    workspace_slab slabs[MOST_SLABS];
    int count;
    uint64_t turns;
    bool has_pools;
} slab_set;

/* Notes what the runtime has reclaimed, and gives what is left. */
int64_t slab_bytes(slab_set *set);

/* Takes a slab that is large enough, and for which the stream need not wait. Gives false if there is none. */
bool take_ready_slab(slab_set *set, const pool_request *request, pool_block *block);
/* This may also grow one within the cap, or else make the stream wait for one. */
gemm_status take_slab(slab_set *set, const pool_request *request, int64_t cap, pool_block *block);
/* Gives the most that take_slab could find. */
int64_t largest_block(const slab_set *set, int64_t cap);
gemm_status return_slab(int device, pool_block block);

/* Gives the memory of idle slabs back, until no more than `cap` is held. */
void release_idle_slabs(slab_set *set, int64_t cap);
/* Gives back all that is idle, and has the runtime do the same with the rest when the host next waits. */
void trim_slabs(slab_set *set);
/* A reset may have destroyed the runtime's pools already. */
void destroy_slabs(slab_set *set, bool has_live_pools);

#endif
