#include "prepared_memory.h"

#include "core/error.h"
#include "devices.h"
#include "pool.h"

#include <pthread.h>
#include <stdlib.h>

/* These have been released, but graphs may still use them. */
static prepared_memory *released;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_in_graphs(prepared_memory *memory) {
    while (sem_trywait(&memory->ended) == 0) {
        --memory->graph_uses;
    }
    return memory->graph_uses > 0;
}

/* Freeing device memory waits for the work that is in flight, on every stream. */
static void destroy(prepared_memory *memory) {
    device_visit visit;
    if (device_is_in_use(memory->epoch->device) &&
        begin_visit(memory->epoch->device, &visit) == GEMM_SUCCESS) {
        const gemm_status status = epoch_is_over(memory->epoch) ? GEMM_SUCCESS : backend_free(memory->data);
        mark_clear(&memory->filled);
        end_visit(visit, status);
    }
    sem_destroy(&memory->ended);
    free(memory);
}

/* Takes from the list one that no graph uses, if there is one. */
static prepared_memory *take_unused(void) {
    pthread_mutex_lock(&lock);
    prepared_memory **link = &released;
    while (*link != NULL && is_in_graphs(*link)) {
        link = &(*link)->next;
    }
    prepared_memory *unused = *link;
    *link = unused != NULL ? unused->next : NULL;
    pthread_mutex_unlock(&lock);
    return unused;
}

static void destroy_unused(void) {
    for (prepared_memory *unused = take_unused(); unused != NULL; unused = take_unused()) {
        destroy(unused);
    }
}

gemm_status prepared_memory_create(int device, int64_t bytes, prepared_memory **memory) {
    destroy_unused();
    device_epoch *epoch;
    TRY(current_epoch(device, &epoch));
    void *data;
    TRY(allocate_outside_pool(device, &data, (size_t)bytes));
    prepared_memory *fresh = calloc(1, sizeof *fresh);
    if (fresh == NULL) {
        backend_free(data);
        return FAIL(GEMM_OUT_OF_MEMORY, "no host memory for a prepared operand");
    }
    fresh->data = data;
    fresh->epoch = epoch;
    sem_init(&fresh->ended, 0, 0);
    *memory = fresh;
    return GEMM_SUCCESS;
}

void prepared_memory_release(prepared_memory *memory) {
    pthread_mutex_lock(&lock);
    memory->next = released;
    released = memory;
    pthread_mutex_unlock(&lock);
    destroy_unused();
}

gemm_status prepared_memory_is_usable(const call_environment *env, const prepared_memory *memory,
                                      bool *is_usable) {
    device_epoch *epoch;
    TRY(current_epoch(env->device->index, &epoch));
    bool capturing;
    TRY(backend_is_capturing(env->stream, &capturing));
    *is_usable = epoch == memory->epoch && (!capturing || backend_can_follow_graphs());
    return GEMM_SUCCESS;
}

gemm_status prepared_memory_use(const call_environment *env, prepared_memory *memory) {
    bool capturing;
    TRY(backend_is_capturing(env->stream, &capturing));
    if (!capturing) {
        return mark_is_reached(&memory->filled) ? GEMM_SUCCESS : mark_await_on(&memory->filled, env->stream);
    }
    /* A graph cannot depend on work outside it, so the host waits instead. */
    TRY(mark_await(&memory->filled));
    uint64_t capture_id;
    TRY(backend_post_when_graph_ends(env->stream, &memory->ended, &capture_id));
    ++memory->graph_uses;
    return GEMM_SUCCESS;
}
