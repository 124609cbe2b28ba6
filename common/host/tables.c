/* Batches of which a table of pointers is on the host. Such a call waits anyway, so it looks at every entry,
 * and each may be in any memory. */
#include "tables.h"

#include "core/pointer.h"

#include "gather.h"
#include "run/run.h"
#include "run/wait.h"
#include "staging.h"

#include <stdio.h>
#include <stdlib.h>

enum { ENTRY_BYTES = sizeof(void *), KNOWN_RANGES = 8 };

static gemm_status check_entries(const char *name, const void *const *entries, int64_t batch,
                                 gemm_type type) {
    const uintptr_t misalignment = (uintptr_t)scalar_size(type) - 1;
    /* Without a branch, this is as fast as the memory. Only NULL sets the top bit of one less than an
     * address. */
    uintptr_t faults = 0;
    for (int64_t i = 0; i < batch; ++i) {
        faults |= ((uintptr_t)entries[i] & misalignment) | ((uintptr_t)entries[i] - 1) >> 63;
    }
    for (int64_t i = 0; faults != 0 && i < batch; ++i) {
        if (entries[i] == NULL || ((uintptr_t)entries[i] & misalignment) != 0) {
            char entry[32];
            snprintf(entry, sizeof entry, "%s[%" PRId64 "]", name, i);
            return check_pointer(entry, entries[i], scalar_size(type));
        }
    }
    return GEMM_SUCCESS;
}

gemm_status check_host_tables(const gemm_problem *problem, bool swapped) {
    if (problem->k > 0) {
        TRY(check_entries(swapped ? "b" : "a", problem->a.data, problem->batch, problem->type));
        TRY(check_entries(swapped ? "a" : "b", problem->b.data, problem->batch, problem->type));
    }
    return check_entries("c", problem->c.data, problem->batch, result_type(problem->type));
}

/* Asking the runtime about every entry would take far longer than the products. */
typedef struct {
    memory_range ranges[KNOWN_RANGES];
    int latest;
} range_cache;

static bool holds(const memory_range *range, const void *pointer) {
    return (uintptr_t)pointer - range->start < range->bytes;
}

static memory_range range_of(int device, range_cache *known, const void *entry) {
    for (int slot = 0; slot < KNOWN_RANGES; ++slot) {
        if (holds(&known->ranges[slot], entry)) {
            return known->ranges[slot];
        }
    }
    known->latest = (known->latest + 1) % KNOWN_RANGES;
    return known->ranges[known->latest] = backend_locate_range(device, entry);
}

static entry_place place_of(memory_kind kind) {
    return is_host_memory(kind)          ? ENTRIES_ON_HOST
           : kind == MEMORY_OTHER_DEVICE ? ENTRIES_ELSEWHERE
                                         : ENTRIES_ON_DEVICE;
}

/* Counts the entries that are in the same place as the first, and gives that place. */
static int64_t run_length(int device, range_cache *known, const void *const *entries, int64_t most,
                          entry_place *place) {
    *place = place_of(range_of(device, known, entries[0]).kind);
    int64_t length = 0;
    while (length < most) {
        const memory_range range = range_of(device, known, entries[length]);
        if (place_of(range.kind) != *place) {
            break;
        }
        do {
            ++length;
        } while (length < most && holds(&range, entries[length]));
    }
    return length;
}

static gemm_status run_one_by_one(const call_environment *env, const gemm_problem *whole) {
    for (int64_t i = 0; i < whole->batch; ++i) {
        gemm_problem one = *whole;
        one.batch = 1;
        for (int operand = first_operand(whole); operand < OPERAND_COUNT; ++operand) {
            gemm_matrix *x = operand_of(&one, operand);
            x->data = ((const void *const *)x->data)[i];
            x->is_table = false;
        }
        TRY(reaches_arrays(env->device, &one) ? plan_and_run(env, &one) : run_staged(env, &one));
    }
    return backend_synchronize(env->stream);
}

/* The batch runs in stretches, within which each operand's entries are all in one place. */
static gemm_status run_stretches(const call_environment *env, gemm_problem rest) {
    range_cache known[OPERAND_COUNT] = {0};
    int64_t alike[OPERAND_COUNT] = {0};
    entry_place places[OPERAND_COUNT] = {0};
    while (rest.batch > 0) {
        gemm_problem stretch = rest;
        for (int operand = first_operand(&rest); operand < OPERAND_COUNT; ++operand) {
            if (alike[operand] == 0) {
                alike[operand] = run_length(env->device->index, &known[operand],
                                            operand_of(&rest, operand)->data, rest.batch, &places[operand]);
            }
            stretch.batch = min64(stretch.batch, alike[operand]);
        }
        /* A gathered group has no workspace, and so no reproducible method. */
        TRY(env->settings.math != GEMM_MATH_REPRODUCIBLE && suits_gathering(&stretch, places)
                ? run_gathered(env, &stretch, places)
                : run_one_by_one(env, &stretch));
        rest.batch -= stretch.batch;
        for (int operand = first_operand(&rest); operand < OPERAND_COUNT; ++operand) {
            gemm_matrix *x = operand_of(&rest, operand);
            x->data = (const char *)x->data + stretch.batch * ENTRY_BYTES;
            alike[operand] -= stretch.batch;
        }
    }
    return GEMM_SUCCESS;
}

/* Replaces each table that is not on the host by a copy that is. */
static gemm_status fetch_tables(const call_environment *env, gemm_problem *problem,
                                void *copies[OPERAND_COUNT]) {
    const int64_t bytes = problem->batch * ENTRY_BYTES;
    for (int operand = first_operand(problem); operand < OPERAND_COUNT; ++operand) {
        gemm_matrix *x = operand_of(problem, operand);
        if (!is_host_memory(backend_locate(env->device->index, x->data))) {
            copies[operand] = malloc((size_t)bytes);
            if (copies[operand] == NULL) {
                return FAIL(GEMM_OUT_OF_MEMORY, "no host memory for a copy of a table");
            }
            TRY(backend_copy(copies[operand], bytes, x->data, bytes, bytes, 1, env->stream));
            TRY(backend_synchronize(env->stream));
            x->data = copies[operand];
        }
    }
    return GEMM_SUCCESS;
}

gemm_status run_host_tables(const call_environment *env, const gemm_problem *problem, bool swapped) {
    TRY(wait_for_stream(env->stream, "a call with a table in host memory"));
    gemm_problem readable = *problem;
    void *copies[OPERAND_COUNT] = {NULL};
    gemm_status status = fetch_tables(env, &readable, copies);
    status = status == GEMM_SUCCESS ? check_host_tables(&readable, swapped) : status;
    status = status == GEMM_SUCCESS ? run_stretches(env, readable) : status;
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        free(copies[operand]);
    }
    return status;
}
