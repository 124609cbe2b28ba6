#include "graph_memory.h"

#include "core/error.h"
#include "core/sizes.h"
#include "plain_memory.h"
#include "slabs.h"

#include <stdlib.h>

/* The lock comes first in a block, and the workspace after it keeps the allocation's alignment. */
enum { LOCK_BYTES = 1024 };

struct graph_block {
    graph_block *next;
    /* On a device without pools, the memory is a plain allocation. */
    void *runtime_pool, *memory;
    int64_t bytes;
    /* The block is allocated and freed on a stream of its own, which is no part of any capture. */
    void *own_stream;
    stream_mark on_own_stream;
    /* Each captured call adds a use. When its graph and all copies of that are gone, the runtime posts
     * `ended`. */
    int64_t uses;
    sem_t ended;
    /* The end of the latest call in the capture that has this id. */
    stream_mark last_turn;
    uint64_t capture_id;
};

static gemm_status wait_for_own_stream(graph_block *block, int device) {
    TRY(mark_set(&block->on_own_stream, device, block->own_stream));
    return mark_await(&block->on_own_stream);
}

static bool is_in_use(graph_block *block) {
    while (sem_trywait(&block->ended) == 0) {
        --block->uses;
    }
    return block->uses > 0;
}

static void destroy_block(graph_block *block, bool has_live_pools) {
    const device_epoch *epoch = block->on_own_stream.epoch;
    const bool has_live_stream = block->own_stream != NULL && (epoch == NULL || !epoch_is_over(epoch));
    if (block->memory != NULL && block->runtime_pool != NULL && has_live_pools) {
        backend_pool_free(block->memory, has_live_stream ? block->own_stream : NULL);
    } else if (block->memory != NULL && block->runtime_pool == NULL && has_live_stream) {
        free_plain(block->memory);
    }
    if (has_live_stream) {
        /* A pool gives its memory back at once only if the host has seen the last free complete. */
        if (epoch != NULL &&
            backend_record_event(&block->on_own_stream.event, block->own_stream) == GEMM_SUCCESS) {
            mark_await(&block->on_own_stream);
        }
        backend_destroy_stream(block->own_stream);
    }
    if (block->runtime_pool != NULL && has_live_pools) {
        backend_pool_destroy(block->runtime_pool);
    }
    mark_clear(&block->on_own_stream);
    mark_clear(&block->last_turn);
    /* Otherwise the runtime may still post the semaphore. */
    if (!is_in_use(block) || !backend_can_follow_graphs()) {
        free(block);
    }
}

int64_t collect_graph_blocks(graph_block **blocks) {
    int64_t held = 0;
    while (*blocks != NULL) {
        graph_block *block = *blocks;
        if (is_in_use(block)) {
            held += block->bytes;
            blocks = &block->next;
        } else {
            *blocks = block->next;
            destroy_block(block, true);
        }
    }
    return held;
}

/* A block is added only if it is the largest, so the list is in descending order. */
int64_t largest_graph_block(const graph_block *blocks) {
    return blocks != NULL ? blocks->bytes - LOCK_BYTES : 0;
}

int64_t graph_block_bytes(int64_t workspace_bytes) {
    return round_up64(LOCK_BYTES + workspace_bytes, POOL_GRANULE);
}

static gemm_status allocate(graph_block *block, int device) {
    TRY(backend_create_stream(&block->own_stream));
    const gemm_status status = backend_pool_create(device, &block->runtime_pool);
    if (status == GEMM_NOT_SUPPORTED) {
        TRY(allocate_plain(&block->memory, block->bytes));
    } else {
        TRY(status);
        TRY(backend_pool_allocate(block->runtime_pool, &block->memory, (size_t)block->bytes,
                                  block->own_stream));
    }
    TRY(backend_release_lock(block->memory, block->own_stream));
    return wait_for_own_stream(block, device);
}

static gemm_status add_block(graph_block **blocks, int device, int64_t workspace_bytes) {
    graph_block *block = calloc(1, sizeof *block);
    if (block == NULL) {
        return FAIL(GEMM_OUT_OF_MEMORY, "no host memory for a graph's workspace");
    }
    sem_init(&block->ended, 0, 0);
    block->bytes = graph_block_bytes(workspace_bytes);
    const gemm_status status = allocate(block, device);
    if (status != GEMM_SUCCESS) {
        destroy_block(block, true);
        return status;
    }
    block->next = *blocks;
    *blocks = block;
    return GEMM_SUCCESS;
}

gemm_status take_graph_block(graph_block **blocks, const pool_request *request, int64_t new_bytes,
                             pool_block *taken) {
    if (*blocks == NULL || taken->bytes > largest_graph_block(*blocks)) {
        TRY(add_block(blocks, request->device, new_bytes));
    }
    /* The smallest block that fits lets a large one go when its own graphs do. */
    graph_block *block = *blocks;
    while (block->next != NULL && taken->bytes <= largest_graph_block(block->next)) {
        block = block->next;
    }
    uint64_t capture_id;
    TRY(backend_post_when_graph_ends(request->stream, &block->ended, &capture_id));
    ++block->uses;
    /* Branches of one graph get an edge between their turns, so that they never have to spin on the lock. */
    if (capture_id == block->capture_id) {
        TRY(mark_await_on(&block->last_turn, request->stream));
    } else {
        mark_clear(&block->last_turn);
        block->capture_id = capture_id;
    }
    TRY(backend_take_lock(block->memory, request->stream));
    taken->memory = (char *)block->memory + LOCK_BYTES;
    taken->of_graphs = block;
    taken->capture_id = capture_id;
    return GEMM_SUCCESS;
}

gemm_status return_graph_block(int device, void *stream, pool_block taken) {
    graph_block *block = taken.of_graphs;
    TRY(backend_release_lock(block->memory, stream));
    /* Another thread may have begun a turn in another capture meanwhile. */
    return taken.capture_id == block->capture_id ? mark_set(&block->last_turn, device, stream) : GEMM_SUCCESS;
}

void destroy_graph_blocks(graph_block **blocks, bool has_live_pools) {
    while (*blocks != NULL) {
        graph_block *block = *blocks;
        *blocks = block->next;
        destroy_block(block, has_live_pools);
    }
}
