#include "outcome.h"

#include "backend.h"
#include "core/error.h"
#include "lifetime.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint tickets;

static gemm_status prepare_slots(device_epoch *epoch) {
    if (epoch->outcome_slots == NULL) {
        void *fresh;
        TRY(backend_allocate_pinned(&fresh, OUTCOME_SLOTS * sizeof(integer_outcome)));
        epoch->outcome_slots = memset(fresh, 0, OUTCOME_SLOTS * sizeof(integer_outcome));
    }
    return GEMM_SUCCESS;
}

gemm_status issue_receipt(int device, outcome_receipt *receipt) {
    device_epoch *epoch;
    TRY(current_epoch(device, &epoch));
    pthread_mutex_lock(&lock);
    const gemm_status status = prepare_slots(epoch);
    if (status == GEMM_SUCCESS) {
        const uint32_t ticket = ++tickets;
        *receipt = (outcome_receipt){epoch->outcome_slots + ticket % OUTCOME_SLOTS, ticket, 0};
    }
    pthread_mutex_unlock(&lock);
    return status;
}

outcome_state read_outcome(const outcome_receipt *receipt, integer_outcome *outcome) {
    const volatile integer_outcome *slot = receipt->slot;
    const uint64_t stamp = slot->stamp;
    atomic_thread_fence(memory_order_acquire);
    *outcome = *slot;
    atomic_thread_fence(memory_order_acquire);
    if (stamp == outcome_stamp(receipt) && slot->stamp == stamp) {
        return OUTCOME_KNOWN;
    }
    *outcome = (integer_outcome){0};
    return atomic_load(&tickets) - receipt->ticket >= OUTCOME_SLOTS ? OUTCOME_REPLACED : OUTCOME_PENDING;
}

void collect_outcomes(outcome_totals *totals) {
    int64_t left = 0;
    for (int64_t i = 0; i < totals->pending_count; ++i) {
        integer_outcome outcome;
        if (read_outcome(&totals->pending[i], &outcome) == OUTCOME_PENDING) {
            totals->pending[left++] = totals->pending[i];
        }
        totals->tiles += outcome.tiles;
        totals->native_tiles += outcome.native_tiles;
        totals->few_term_tiles += outcome.few_term_tiles;
        totals->shortened_tiles += outcome.shortened_tiles;
    }
    totals->pending_count = left;
}

void expect_outcome(outcome_totals *totals, const outcome_receipt *receipt) {
    collect_outcomes(totals);
    if (totals->pending_count == totals->capacity) {
        const int64_t capacity = 2 * totals->capacity + 8;
        outcome_receipt *larger = realloc(totals->pending, (size_t)capacity * sizeof *larger);
        /* The product is already enqueued, so a gap in the totals is better than reporting a failure. */
        if (larger == NULL) {
            return;
        }
        totals->pending = larger;
        totals->capacity = capacity;
    }
    totals->pending[totals->pending_count++] = *receipt;
}

void discard_outcomes(outcome_totals *totals) {
    free(totals->pending);
    *totals = (outcome_totals){0};
}
