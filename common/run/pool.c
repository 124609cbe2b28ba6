/* This is the runtime's stream-ordered pool, or, on a device that has none, one plain allocation that calls
 * take in turn. */
#include "pool.h"

#include "backend.h"
#include "core/error.h"
#include "core/sizes.h"
#include "lifetime.h"

#include <pthread.h>

enum {
    /* The runtime's pool grows and shrinks by this much. */
    GRANULE = 32 << 20,
    /* This much stays free, since loading a kernel takes device memory too. */
    HEADROOM = 16 << 20
};

typedef struct {
    pthread_mutex_t lock;
    uint64_t epoch;
    void *handle; /* It is NULL on a device without pools. */
    int64_t keeps, in_use;
    pool_block spare;
} device_pool;

static device_pool pools[MAX_DEVICES];

static void create_locks(void) {
    for (int device = 0; device < MAX_DEVICES; ++device) {
        pthread_mutex_init(&pools[device].lock, NULL);
    }
}

static device_pool *lock_pool(int device) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_locks);
    pthread_mutex_lock(&pools[device].lock);
    return &pools[device];
}

static void free_plain(pool_block *block) {
    if (block->memory != NULL) {
        /* Freeing waits for the work that uses it. */
        backend_free(block->memory);
        backend_destroy_event(block->last_use);
    }
    *block = (pool_block){0};
}

static void forget_what_a_reset_destroyed(device_pool *pool, int device) {
    if (pool->epoch != 0 && epoch_is_over(device, pool->epoch)) {
        if (pool->handle != NULL && backend_pools_survive_reset()) {
            backend_pool_destroy(pool->handle);
        }
        pool->handle = NULL;
        pool->spare = (pool_block){0};
        pool->keeps = pool->in_use = 0;
        pool->epoch = 0;
    }
}

static gemm_status prepare(device_pool *pool, int device, int64_t limit) {
    forget_what_a_reset_destroyed(pool, device);
    if (pool->epoch == 0) {
        uint64_t epoch;
        TRY(current_epoch(device, &epoch));
        const gemm_status status = backend_pool_create(device, &pool->handle);
        TRY(status == GEMM_NOT_SUPPORTED ? GEMM_SUCCESS : status);
        pool->epoch = epoch;
    }
    const int64_t keeps = round_up64(min64(limit, INT64_MAX - GRANULE), GRANULE);
    if (pool->handle != NULL && keeps > pool->keeps) {
        TRY(backend_pool_keep(pool->handle, keeps));
        pool->keeps = keeps;
    }
    return GEMM_SUCCESS;
}

/* A request that cannot be met is never made: it is slow, and under ROCm 7 it corrupts the heap. In a graph
 * it would fail only at the launch. */
static gemm_status check_available(int64_t idle, pool_block *block) {
    int64_t free_bytes;
    if (block->bytes <= idle) {
        return GEMM_SUCCESS;
    }
    TRY(backend_free_bytes(&free_bytes));
    const int64_t available = idle + max64(0, free_bytes - HEADROOM) / GRANULE * GRANULE;
    if (block->bytes <= available) {
        return GEMM_SUCCESS;
    }
    block->bytes = available;
    return GEMM_OUT_OF_MEMORY;
}

/* Someone else may have taken the memory meanwhile. */
static gemm_status halve_on_failure(gemm_status status, pool_block *block) {
    block->bytes /= status == GEMM_OUT_OF_MEMORY ? 2 : 1;
    return status;
}

static gemm_status take_pooled(device_pool *pool, void *stream, bool capturing, pool_block *block) {
    int64_t held = 0;
    if (!capturing) {
        TRY(backend_pool_bytes(pool->handle, &held));
    }
    TRY(check_available(max64(0, held - pool->in_use), block));
    TRY(halve_on_failure(backend_pool_allocate(pool->handle, &block->memory, (size_t)block->bytes, stream),
                         block));
    pool->in_use += block->bytes;
    return GEMM_SUCCESS;
}

static gemm_status take_plain(device_pool *pool, void *stream, bool capturing, pool_block *block) {
    /* A graph would need the memory for as long as it lives, and nothing tells how long that is. */
    if (capturing) {
        block->bytes = 0;
        return GEMM_OUT_OF_MEMORY;
    }
    if (block->bytes <= pool->spare.bytes) {
        TRY(backend_wait_event(pool->spare.last_use, stream));
        *block = pool->spare;
        pool->spare = (pool_block){0};
        return GEMM_SUCCESS;
    }
    TRY(check_available(pool->spare.bytes, block));
    free_plain(&pool->spare);
    block->is_plain = true;
    return halve_on_failure(backend_allocate(&block->memory, (size_t)block->bytes), block);
}

gemm_status pool_take(int device, int64_t limit, void *stream, bool capturing, pool_block *block) {
    device_pool *pool = lock_pool(device);
    gemm_status status = halve_on_failure(prepare(pool, device, limit), block);
    if (status == GEMM_SUCCESS) {
        status = (pool->handle != NULL ? take_pooled : take_plain)(pool, stream, capturing, block);
    }
    pthread_mutex_unlock(&pool->lock);
    return status;
}

gemm_status pool_return(int device, void *stream, pool_block block) {
    const gemm_status status = block.is_plain ? backend_record_event(&block.last_use, stream)
                                              : backend_pool_free(block.memory, stream);
    device_pool *pool = lock_pool(device);
    if (!block.is_plain) {
        pool->in_use -= block.bytes;
    } else if (status == GEMM_SUCCESS && block.bytes > pool->spare.bytes) {
        free_plain(&pool->spare);
        pool->spare = block;
    } else {
        free_plain(&block);
    }
    pthread_mutex_unlock(&pool->lock);
    return status;
}

void pool_trim(int device) {
    device_pool *pool = lock_pool(device);
    forget_what_a_reset_destroyed(pool, device);
    if (pool->handle != NULL) {
        backend_pool_trim(pool->handle);
        /* What is still in use goes back at the next wait, unless a call comes first. */
        backend_pool_keep(pool->handle, pool->keeps = 0);
    }
    free_plain(&pool->spare);
    pthread_mutex_unlock(&pool->lock);
}

static void destroy_pool(int device) {
    pool_trim(device);
    if (pools[device].handle != NULL) {
        backend_pool_destroy(pools[device].handle);
    }
}

__attribute__((constructor)) static void register_release(void) {
    release_at_unloading(destroy_pool);
}
