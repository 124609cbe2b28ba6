/* A device's workspace is a few large blocks, or slabs, which streams take in turn under the pool's lock.
 *
 * A runtime's pool reuses memory that is still in flight only if a single freed block is large enough, and
 * otherwise grows by the whole request. So each slab has a runtime pool of its own and is always taken whole,
 * which tells us exactly how much is held. Between calls a slab is freed in stream order, so that the runtime
 * can reclaim it if memory runs out. Without pools, as under HIP, a slab is a plain allocation, and
 * only events order its reuse. */
#ifndef CROSSGEMM_SLABS_H
#define CROSSGEMM_SLABS_H

#include "mark.h"
#include "pool.h"

#include <pthread.h>

enum {
    /* The runtime's pool grows and shrinks by this much. */
    POOL_GRANULE = 32 << 20,
    /* More streams than this have to take turns, even if there is room. */
    MOST_SLABS = 16
};

typedef struct workspace_slab {
    void *runtime_pool, *plain_memory;
    /* `bytes` can be handed out as one block. `held` is more only if the slab failed to grow in one piece. */
    int64_t bytes, held;
    /* The last user. The thread matters, since all per-thread default streams have the same handle. */
    void *stream;
    pthread_t thread;
    uint64_t last_turn;
    /* A slab is taken while a call is enqueuing its work, and until then `last_use` is out of date. */
    bool is_taken, is_synchronous;
    bool keeps_memory; /* If false, the runtime pool frees its memory whenever the host waits. */
    stream_mark last_use;
} workspace_slab;

typedef struct {
    workspace_slab slabs[MOST_SLABS];
    int count;
    uint64_t turns;
    bool has_pools;
} slab_set;

/* Forgets the slabs that the runtime has reclaimed, and gives the bytes that are still held. */
int64_t recount_slabs(slab_set *set);

/* Takes a slab that is large enough, and for which the stream need not wait. Gives false if there is none. */
bool take_ready_slab(slab_set *set, const pool_request *request, pool_block *block);
/* Does the same, or else grows a slab within the cap, or else makes the stream wait for one. */
gemm_status take_slab(slab_set *set, const pool_request *request, int64_t cap, pool_block *block);
/* Gives the size of the largest block that take_slab could find. */
int64_t largest_block(const slab_set *set, int64_t cap);
gemm_status return_slab(int device, pool_block block);

/* Gives the memory of idle slabs back, until no more than `cap` is held. */
void release_idle_slabs(slab_set *set, int64_t cap);
/* Gives back all that is idle, and has the runtime do the same with the rest when the host next waits. */
void trim_slabs(slab_set *set);
/* `has_live_pools` is false if a reset of the device has destroyed the runtime's pools already. */
void destroy_slabs(slab_set *set, bool has_live_pools);

#endif
