/* Enforces the cap on a device's workspace among the threads that share it. slabs.c holds the memory. */
#include "pool.h"

#include "backend.h"
#include "core/error.h"
#include "core/sizes.h"
#include "graph_memory.h"
#include "slabs.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <time.h>

enum {
    /* HEADROOM bytes of the device are left free, since loading a kernel takes memory too. */
    HEADROOM = 16 << 20,
    /* A product with so little workspace is so short that recording a slab's event would slow it measurably.
     * Its block comes from the small pool instead. */
    SMALL_BLOCK = 8 << 20,
    /* The small pool does not count towards the cap, so it is used only where the cap is far larger. */
    LEAST_CAP_FOR_SMALL_BLOCKS = 32 * POOL_GRANULE,
    /* How long to wait for another thread to enqueue its call. Only a full launch queue takes longer. */
    ENQUEUE_NANOSECONDS = 100 * 1000 * 1000
};

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t returned;
    device_epoch *epoch;
    int64_t cap;
    slab_set slabs;
    /* A runtime pool for small blocks and graphs' allocation nodes, or NULL if the device has no pools. */
    void *small_pool;
    graph_block *graph_blocks;
    int64_t small_bytes, graph_bytes;
    _Atomic int64_t held;
} device_pool;

static device_pool pools[MAX_DEVICES];

static void create_locks(void) {
    for (int device = 0; device < MAX_DEVICES; ++device) {
        pthread_mutex_init(&pools[device].lock, NULL);
        pthread_cond_init(&pools[device].returned, NULL);
    }
}

static void reset_pool(device_pool *pool, bool has_live_pools) {
    destroy_slabs(&pool->slabs, has_live_pools);
    destroy_graph_blocks(&pool->graph_blocks, has_live_pools);
    if (pool->small_pool != NULL && has_live_pools) {
        backend_pool_destroy(pool->small_pool);
    }
    pool->small_pool = NULL;
    pool->epoch = NULL;
    pool->held = pool->small_bytes = pool->graph_bytes = pool->cap = 0;
}

static const workspace_slab *find_taken_slab(const device_pool *pool, bool may_be_synchronous) {
    for (int i = 0; i < pool->slabs.count; ++i) {
        const workspace_slab *slab = &pool->slabs.slabs[i];
        if (slab->is_taken && (may_be_synchronous || !slab->is_synchronous)) {
            return slab;
        }
    }
    return NULL;
}

static device_pool *lock_pool(int device) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_locks);
    device_pool *pool = &pools[device];
    pthread_mutex_lock(&pool->lock);
    /* If a thread in another runtime context is using a slab, the pools have outlived this epoch. */
    if (pool->epoch != NULL && epoch_is_over(pool->epoch) && find_taken_slab(pool, true) == NULL) {
        reset_pool(pool, backend_pools_survive_reset());
    }
    return pool;
}

static gemm_status prepare(device_pool *pool, pool_request *request) {
    TRY(current_epoch(request->device, &request->epoch));
    if (pool->epoch == NULL) {
        const gemm_status status = backend_pool_create(request->device, &pool->small_pool);
        TRY(status == GEMM_NOT_SUPPORTED ? GEMM_SUCCESS : status);
        pool->slabs.has_pools = status == GEMM_SUCCESS;
        pool->epoch = request->epoch;
    }
    if (pool->cap == 0 && pool->small_pool != NULL) {
        TRY(backend_pool_keep(pool->small_pool, POOL_GRANULE));
    }
    pool->cap = max64(pool->cap, round_up64(min64(request->limit, INT64_MAX - POOL_GRANULE), POOL_GRANULE));
    return GEMM_SUCCESS;
}

/* The runtime's pools also shrink by themselves, when another allocation would fail. */
static void update_held(device_pool *pool) {
    if (pool->small_pool != NULL) {
        backend_pool_bytes(pool->small_pool, &pool->small_bytes);
    }
    /* Blocks that never go would shrink the cap for good, so, like allocation nodes, they do not count. */
    pool->graph_bytes = backend_can_follow_graphs() ? collect_graph_blocks(&pool->graph_blocks) : 0;
    pool->held = pool->small_bytes + pool->graph_bytes + recount_slabs(&pool->slabs);
}

static int64_t guest_share(const device_pool *pool, int64_t free_bytes) {
    return max64(0, (pool->held + free_bytes) / 10 / POOL_GRANULE * POOL_GRANULE - pool->small_bytes -
                        pool->graph_bytes);
}

/* Gives what graphs leave of the cap, lowered to what the device can give, so that no allocation is tried
 * that would fail. A failing allocation is slow, and in a graph fails only at the launch. */
static gemm_status find_cap(const device_pool *pool, const pool_request *request, int64_t *cap) {
    int64_t free_bytes;
    TRY(backend_free_bytes(&free_bytes));
    const int64_t growth = max64(0, free_bytes - HEADROOM) / POOL_GRANULE * POOL_GRANULE;
    const bool adds_nodes = request->is_captured && !request->avoids_allocation_nodes;
    const int64_t reusable = adds_nodes ? 0 : pool->held - pool->small_bytes - pool->graph_bytes;
    *cap = min64(max64(0, pool->cap - pool->graph_bytes), growth + reusable);
    *cap = request->is_guest ? min64(*cap, guest_share(pool, free_bytes)) : *cap;
    return GEMM_SUCCESS;
}

/* A stream can wait only for work that has been enqueued, so a call that needs another thread's slab waits
 * until that thread has enqueued its work. An asynchronous call waits for no more than that. */
static gemm_status take_or_wait(device_pool *pool, const pool_request *request, int64_t cap,
                                pool_block *block) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + ENQUEUE_NANOSECONDS) / 1000000000;
    deadline.tv_nsec = (deadline.tv_nsec + ENQUEUE_NANOSECONDS) % 1000000000;
    gemm_status status;
    do {
        status = take_slab(&pool->slabs, request, cap, block);
    } while (status == GEMM_OUT_OF_MEMORY && find_taken_slab(pool, request->is_synchronous) != NULL &&
             (request->is_synchronous
                  ? pthread_cond_wait(&pool->returned, &pool->lock)
                  : pthread_cond_timedwait(&pool->returned, &pool->lock, &deadline)) == 0);
    return status;
}

static bool suits_small_pool(const device_pool *pool, int64_t cap, int64_t bytes) {
    return pool->small_pool != NULL && bytes <= SMALL_BLOCK && cap >= LEAST_CAP_FOR_SMALL_BLOCKS &&
           pool->small_bytes <= POOL_GRANULE;
}

static gemm_status take_without_slab(const device_pool *pool, const pool_request *request,
                                     pool_block *block) {
    return backend_pool_allocate(pool->small_pool, &block->memory, (size_t)block->bytes, request->stream);
}

static gemm_status take_for_graph(device_pool *pool, const pool_request *request, pool_block *block) {
    bool fits = request->epoch == pool->epoch && backend_can_follow_graphs();
    if (fits && block->bytes > largest_graph_block(pool->graph_blocks)) {
        int64_t cap;
        TRY(find_cap(pool, request, &cap));
        const int64_t left_for_slabs = cap - graph_block_bytes(block->bytes);
        if (left_for_slabs >= 0) {
            release_idle_slabs(&pool->slabs, left_for_slabs);
        }
        fits = recount_slabs(&pool->slabs) <= left_for_slabs;
    }
    const gemm_status status =
        fits ? take_graph_block(&pool->graph_blocks, request, block->bytes, block) : GEMM_OUT_OF_MEMORY;
    return status != GEMM_OUT_OF_MEMORY
               ? status
               : FAIL(GEMM_NOT_SUPPORTED,
                      "flags has GEMM_NO_ALLOCATION_NODES, but the graph cannot otherwise have %" PRId64
                      " bytes of workspace",
                      block->bytes);
}

/* A device without pools has no allocation nodes, so a graph's block stands in for them. */
static gemm_status take_in_place_of_nodes(device_pool *pool, const pool_request *request, pool_block *block,
                                          int64_t *available) {
    if (request->epoch != pool->epoch) {
        *available = 0;
        return GEMM_OUT_OF_MEMORY;
    }
    int64_t cap;
    TRY(find_cap(pool, request, &cap));
    const int64_t largest = largest_graph_block(pool->graph_blocks);
    *available = max64(cap, largest);
    if (block->bytes > *available) {
        return GEMM_OUT_OF_MEMORY;
    }
    /* The blocks may stay for good, so each doubles the last, and a few serve every size. */
    return take_graph_block(&pool->graph_blocks, request, max64(block->bytes, min64(2 * largest, cap)),
                            block);
}

/* After GEMM_OUT_OF_MEMORY, `available` is the largest block that seemed to be free. */
static gemm_status take(device_pool *pool, const pool_request *request, pool_block *block,
                        int64_t *available) {
    if (request->is_captured && request->avoids_allocation_nodes) {
        return take_for_graph(pool, request, block);
    }
    if (request->is_captured && pool->small_pool == NULL) {
        return take_in_place_of_nodes(pool, request, block, available);
    }
    const bool is_small = suits_small_pool(pool, pool->cap, block->bytes);
    /* Asking how much memory is free takes longer than a small product, so the usual cases skip it. */
    if (!request->is_captured && is_small && pool->small_bytes > 0) {
        return take_without_slab(pool, request, block);
    }
    if (!request->is_captured && !is_small && !request->is_guest &&
        take_ready_slab(&pool->slabs, request, block)) {
        return GEMM_SUCCESS;
    }
    int64_t cap;
    TRY(find_cap(pool, request, &cap));
    if (block->bytes > cap) {
        *available = cap;
        return GEMM_OUT_OF_MEMORY;
    }
    const bool may_start_small_pool =
        suits_small_pool(pool, request->is_guest ? cap : pool->cap, block->bytes) &&
        cap >= pool->held + POOL_GRANULE;
    if (request->is_captured || may_start_small_pool) {
        return take_without_slab(pool, request, block);
    }
    /* With GEMM_GUEST, the cap shrinks as the program allocates more. */
    release_idle_slabs(&pool->slabs, cap);
    const gemm_status status = take_or_wait(pool, request, cap, block);
    *available = largest_block(&pool->slabs, cap);
    return status;
}

gemm_status pool_take(pool_request request, pool_block *block) {
    int64_t available = block->bytes;
    device_pool *pool = lock_pool(request.device);
    gemm_status status = prepare(pool, &request);
    if (status == GEMM_SUCCESS) {
        update_held(pool);
        status = take(pool, &request, block, &available);
    }
    if (block->slab != NULL || block->of_graphs != NULL) {
        update_held(pool);
    }
    pthread_mutex_unlock(&pool->lock);
    if (status == GEMM_OUT_OF_MEMORY) {
        /* If there seemed to be enough, someone else has taken it meanwhile. */
        *block = (pool_block){.bytes = available < block->bytes ? available : block->bytes / 2};
    }
    return status;
}

gemm_status pool_return(int device, void *stream, pool_block block) {
    if (block.slab == NULL && block.of_graphs == NULL) {
        return backend_pool_free(block.memory, stream);
    }
    device_pool *pool = lock_pool(device);
    const gemm_status status =
        block.slab != NULL ? return_slab(device, block) : return_graph_block(device, stream, block);
    pthread_cond_broadcast(&pool->returned);
    pthread_mutex_unlock(&pool->lock);
    return status;
}

gemm_status pool_guest_share(int device, void *stream, int64_t *bytes) {
    device_pool *pool = lock_pool(device);
    update_held(pool);
    int64_t free_bytes = 0;
    const gemm_status status = backend_free_bytes(&free_bytes);
    *bytes = guest_share(pool, free_bytes);
    bool is_captured = false;
    if (largest_graph_block(pool->graph_blocks) > *bytes &&
        backend_is_capturing(stream, &is_captured) == GEMM_SUCCESS && is_captured) {
        *bytes = largest_graph_block(pool->graph_blocks);
    }
    pthread_mutex_unlock(&pool->lock);
    return status;
}

void pool_trim(int device) {
    device_pool *pool = lock_pool(device);
    pool->cap = 0;
    trim_slabs(&pool->slabs);
    if (pool->small_pool != NULL) {
        backend_pool_trim(pool->small_pool);
        backend_pool_keep(pool->small_pool, 0);
    }
    update_held(pool);
    pthread_mutex_unlock(&pool->lock);
}

int64_t pool_held_bytes(int device) {
    return pools[device].held;
}

static void destroy_pool(int device) {
    pool_trim(device);
    reset_pool(&pools[device], true);
}

__attribute__((constructor)) static void register_release(void) {
    release_at_unloading(destroy_pool);
}

gemm_status allocate_outside_pool(int device, void **memory, size_t bytes) {
    const gemm_status status = backend_allocate(memory, bytes);
    if (status != GEMM_OUT_OF_MEMORY) {
        return status;
    }
    pool_trim(device);
    return backend_allocate(memory, bytes);
}
