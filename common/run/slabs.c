#include "slabs.h"

#include "core/error.h"
#include "core/sizes.h"
#include "plain_memory.h"

enum { LEAST_PLAIN_BYTES = 1 << 20 };

static bool is_idle(const workspace_slab *slab) {
    return !slab->is_taken && mark_is_reached(&slab->last_use);
}

static bool is_own(const workspace_slab *slab, const pool_request *request) {
    return slab->stream == request->stream && pthread_equal(slab->thread, pthread_self());
}

/* A plain allocation can be used only in the runtime context that made it. */
static bool can_serve(const workspace_slab *slab, const pool_request *request) {
    return !slab->is_taken && (slab->plain_memory == NULL || slab->last_use.epoch == request->epoch);
}

static bool is_ready(const workspace_slab *slab, const pool_request *request) {
    return can_serve(slab, request) && (is_own(slab, request) || is_idle(slab));
}

/* A slab in a runtime pool must be idle. Freeing a plain one waits until it is. */
static void release(workspace_slab *slab) {
    if (slab->runtime_pool != NULL) {
        /* The wait returns at once, but the runtime counts the memory as idle only after it. */
        mark_await(&slab->last_use);
        backend_pool_trim(slab->runtime_pool);
    } else if (slab->plain_memory != NULL && !epoch_is_over(slab->last_use.epoch)) {
        free_plain(slab->plain_memory);
    }
    slab->plain_memory = NULL;
    slab->bytes = slab->held = 0;
}

static int64_t held_by(const slab_set *set) {
    int64_t held = 0;
    for (int i = 0; i < set->count; ++i) {
        held += set->slabs[i].held;
    }
    return held;
}

int64_t recount_slabs(slab_set *set) {
    for (workspace_slab *slab = set->slabs; slab < set->slabs + set->count; ++slab) {
        int64_t reserved;
        if (slab->held > 0 && slab->runtime_pool != NULL &&
            backend_pool_bytes(slab->runtime_pool, &reserved) == GEMM_SUCCESS && reserved < slab->held &&
            is_idle(slab)) {
            release(slab);
        }
    }
    return held_by(set);
}

static void release_idle_except(slab_set *set, const workspace_slab *kept, int64_t cap) {
    for (workspace_slab *slab = set->slabs; slab < set->slabs + set->count; ++slab) {
        if (slab != kept && slab->held > 0 && held_by(set) > cap && is_idle(slab)) {
            release(slab);
        }
    }
}

void release_idle_slabs(slab_set *set, int64_t cap) {
    release_idle_except(set, NULL, cap);
}

static gemm_status prepare(const slab_set *set, workspace_slab *slab, const pool_request *request) {
    if (set->has_pools && slab->runtime_pool == NULL) {
        TRY(backend_pool_create(request->device, &slab->runtime_pool));
    }
    if (set->has_pools && !slab->keeps_memory) {
        TRY(backend_pool_keep(slab->runtime_pool, INT64_MAX));
        slab->keeps_memory = true;
    }
    /* Wait even on the same handle, which may now name another stream. A stream's own event costs nothing. */
    return slab->held > 0 ? mark_await_on(&slab->last_use, request->stream) : GEMM_SUCCESS;
}

static void give_to(slab_set *set, workspace_slab *slab, const pool_request *request) {
    slab->stream = request->stream;
    slab->thread = pthread_self();
    slab->last_turn = ++set->turns;
}

/* Takes the whole slab for the request. `bytes` is the size to give a slab that is still empty. */
static gemm_status hand_out(slab_set *set, workspace_slab *slab, const pool_request *request, int64_t bytes,
                            pool_block *block) {
    TRY(prepare(set, slab, request));
    bytes = slab->bytes > 0 ? slab->bytes : bytes;
    block->memory = slab->plain_memory;
    if (set->has_pools) {
        TRY(backend_pool_allocate(slab->runtime_pool, &block->memory, (size_t)bytes, request->stream));
    } else if (slab->plain_memory == NULL) {
        TRY(allocate_plain(&block->memory, bytes));
        slab->plain_memory = block->memory;
        mark_clear(&slab->last_use);
        slab->last_use.epoch = request->epoch;
    }
    give_to(set, slab, request);
    slab->bytes = bytes;
    slab->held = max64(slab->held, bytes);
    slab->is_taken = true;
    slab->is_synchronous = request->is_synchronous;
    block->slab = slab;
    return GEMM_SUCCESS;
}

static bool can_extend(const slab_set *set) {
    return set->has_pools && backend_pools_merge_blocks();
}

static bool is_extensible(const slab_set *set, const workspace_slab *slab) {
    return can_extend(set) && !slab->is_taken && slab->bytes > 0 && slab->held == slab->bytes;
}

/* The runtime puts a second block right after the first, and joins the two when one stream frees both. So a
 * slab can grow while it is in flight. */
static gemm_status extend(slab_set *set, workspace_slab *slab, const pool_request *request, int64_t bytes) {
    void *first;
    void *second;
    const int64_t more = bytes - slab->bytes;
    TRY(prepare(set, slab, request));
    TRY(backend_pool_allocate(slab->runtime_pool, &first, (size_t)slab->bytes, request->stream));
    gemm_status status = backend_pool_allocate(slab->runtime_pool, &second, (size_t)more, request->stream);
    if (status == GEMM_SUCCESS) {
        slab->held += more;
        slab->bytes += (char *)second == (char *)first + slab->bytes ? more : 0;
        status = backend_pool_free(second, request->stream);
    }
    status = first_failure(status, backend_pool_free(first, request->stream));
    give_to(set, slab, request);
    TRY(first_failure(status, mark_set(&slab->last_use, request->device, request->stream)));
    return slab->bytes == bytes ? GEMM_SUCCESS : GEMM_OUT_OF_MEMORY;
}

/* A stream reuses the slab that it has in flight. If it held two, neither might have room to grow. */
static workspace_slab *own_slab_in_flight(slab_set *set, const pool_request *request) {
    for (workspace_slab *slab = set->slabs; slab < set->slabs + set->count; ++slab) {
        if (is_extensible(set, slab) && is_own(slab, request) && !is_idle(slab)) {
            return slab;
        }
    }
    return NULL;
}

static workspace_slab *smallest_ready_slab(slab_set *set, const pool_request *request, int64_t bytes) {
    workspace_slab *smallest = NULL;
    for (workspace_slab *slab = set->slabs; slab < set->slabs + set->count; ++slab) {
        if (slab->bytes >= bytes && (smallest == NULL || slab->bytes < smallest->bytes) &&
            is_ready(slab, request)) {
            smallest = slab;
        }
    }
    return smallest;
}

bool take_ready_slab(slab_set *set, const pool_request *request, pool_block *block) {
    workspace_slab *slab = own_slab_in_flight(set, request);
    slab = slab != NULL ? slab : smallest_ready_slab(set, request, block->bytes);
    return slab != NULL && slab->bytes >= block->bytes &&
           hand_out(set, slab, request, 0, block) == GEMM_SUCCESS;
}

/* A slab that cannot be extended grows by being freed and allocated again, for which it must be idle. */
static bool can_grow_without_waiting(const slab_set *set, const workspace_slab *slab,
                                     const pool_request *request) {
    return slab->held == 0 ||
           (is_extensible(set, slab) ? is_ready(slab, request) : set->has_pools && is_idle(slab));
}

/* Gives the largest slab that can grow, or NULL. Without `may_wait`, that may be a new, empty slab. */
static workspace_slab *slab_to_grow(slab_set *set, const pool_request *request, bool may_wait) {
    workspace_slab *largest = NULL;
    for (workspace_slab *slab = set->slabs; slab < set->slabs + set->count; ++slab) {
        const bool can_grow =
            may_wait ? is_extensible(set, slab) : can_grow_without_waiting(set, slab, request);
        largest = can_grow && (largest == NULL || slab->held > largest->held) ? slab : largest;
    }
    return largest != NULL || may_wait || set->count == MOST_SLABS ? largest : &set->slabs[set->count++];
}

static int64_t slab_size_for(const slab_set *set, int64_t bytes, int64_t cap) {
    if (set->has_pools) {
        return can_extend(set) ? round_up64(bytes, POOL_GRANULE) : bytes;
    }
    /* Plain slabs cannot grow, so their sizes are powers of two, and a few serve every size. */
    int64_t doubled = LEAST_PLAIN_BYTES;
    while (doubled < bytes) {
        doubled *= 2;
    }
    return max64(bytes, min64(doubled, cap - held_by(set)));
}

static gemm_status grow_and_take(slab_set *set, workspace_slab *slab, const pool_request *request,
                                 int64_t cap, pool_block *block) {
    if (slab == NULL) {
        return GEMM_OUT_OF_MEMORY;
    }
    const int64_t bytes = slab_size_for(set, block->bytes, cap);
    /* Freeing a plain slab makes the host wait, so that is left until nothing else serves. */
    if (set->has_pools) {
        release_idle_except(set, slab, cap - bytes + slab->held);
    }
    if (held_by(set) - slab->held + bytes > cap) {
        return GEMM_OUT_OF_MEMORY;
    }
    if (is_extensible(set, slab)) {
        TRY(bytes > slab->bytes ? extend(set, slab, request, bytes) : GEMM_SUCCESS);
    } else if (slab->held > 0) {
        release(slab);
    }
    return hand_out(set, slab, request, bytes, block);
}

/* Smaller plain slabs may fill the cap. Working in less memory would change the result's bits, so they are
 * freed. */
static gemm_status replace_plain_slabs(slab_set *set, const pool_request *request, int64_t cap,
                                       pool_block *block) {
    workspace_slab *freed = NULL;
    for (workspace_slab *slab = set->slabs; slab < set->slabs + set->count; ++slab) {
        if (can_serve(slab, request)) {
            release(slab);
            freed = slab;
        }
    }
    return grow_and_take(set, freed, request, cap, block);
}

gemm_status take_slab(slab_set *set, const pool_request *request, int64_t cap, pool_block *block) {
    if (take_ready_slab(set, request, block)) {
        return GEMM_SUCCESS;
    }
    workspace_slab *own = own_slab_in_flight(set, request);
    const gemm_status status =
        grow_and_take(set, own != NULL ? own : slab_to_grow(set, request, false), request, cap, block);
    if (status != GEMM_OUT_OF_MEMORY) {
        return status;
    }
    workspace_slab *oldest = NULL;
    for (workspace_slab *slab = set->slabs; slab < set->slabs + set->count; ++slab) {
        if (slab->bytes >= block->bytes && can_serve(slab, request) &&
            (oldest == NULL || slab->last_turn < oldest->last_turn)) {
            oldest = slab;
        }
    }
    if (oldest != NULL) {
        return hand_out(set, oldest, request, 0, block);
    }
    return set->has_pools ? grow_and_take(set, slab_to_grow(set, request, true), request, cap, block)
                          : replace_plain_slabs(set, request, cap, block);
}

int64_t largest_block(const slab_set *set, int64_t cap) {
    int64_t largest = 0;
    for (int i = 0; i < set->count; ++i) {
        largest = max64(largest, set->slabs[i].is_taken ? 0 : set->slabs[i].bytes);
    }
    const int64_t room = max64(0, cap - held_by(set));
    return min64(cap, can_extend(set) ? largest + room : max64(largest, room));
}

gemm_status return_slab(int device, pool_block block) {
    workspace_slab *slab = block.slab;
    slab->is_taken = false;
    /* The mark comes after the free, so the runtime lets a stream that waits for it reuse the memory. */
    const gemm_status status =
        slab->plain_memory == NULL ? backend_pool_free(block.memory, slab->stream) : GEMM_SUCCESS;
    return first_failure(status, mark_set(&slab->last_use, device, slab->stream));
}

void trim_slabs(slab_set *set) {
    for (workspace_slab *slab = set->slabs; slab < set->slabs + set->count; ++slab) {
        if (slab->held > 0 && is_idle(slab)) {
            release(slab);
        } else if (slab->held > 0 && slab->runtime_pool != NULL) {
            backend_pool_keep(slab->runtime_pool, 0);
            slab->keeps_memory = false;
        }
    }
}

void destroy_slabs(slab_set *set, bool has_live_pools) {
    for (workspace_slab *slab = set->slabs; slab < set->slabs + set->count; ++slab) {
        if (slab->runtime_pool == NULL) {
            release(slab);
        } else if (has_live_pools) {
            backend_pool_destroy(slab->runtime_pool);
        }
        mark_clear(&slab->last_use);
    }
    *set = (slab_set){0};
}
