/* Batches with a pointer table in host memory. Such a call is synchronous anyway, so it looks up where every
 * entry points, and each matrix may be in any kind of memory. */
#include "tables.h"

#include "core/error.h"
#include "core/subproblem.h"
#include "entries.h"
#include "gather.h"
#include "run/run.h"
#include "run/wait.h"
#include "staging.h"

#include <stdlib.h>

enum { ENTRY_BYTES = sizeof(void *), KNOWN_RANGES = 8 };

/* The last few allocations that were looked up. Asking the runtime about every entry would be too slow. */
typedef struct {
    memory_range ranges[KNOWN_RANGES];
    int latest;
} range_cache;

static memory_range range_of(int device, range_cache *known, const void *entry) {
    for (int slot = 0; slot < KNOWN_RANGES; ++slot) {
        if (range_holds(&known->ranges[slot], entry)) {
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

/* Counts the leading entries that are in the same place as the first, and gives that place. */
static int64_t count_in_same_place(int device, range_cache *known, const void *const *entries, int64_t most,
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
        } while (length < most && range_holds(&range, entries[length]));
    }
    return length;
}

static gemm_status run_one_by_one(const call_environment *env, const gemm_problem *whole) {
    for (int64_t i = 0; i < whole->batch; ++i) {
        const gemm_problem one = batch_member(whole, i);
        TRY(reaches_arrays(env->device, &one) ? plan_and_run(env, &one) : run_staged(env, &one));
    }
    return backend_synchronize(env->stream);
}

/* The batch runs in stretches, within which each operand's entries are all in one place. */
static gemm_status run_stretches(const call_environment *env, gemm_problem rest, const void *is_swapped) {
    const bool swapped = *(const bool *)is_swapped;
    range_cache known[OPERAND_COUNT] = {0};
    memory_range first_ranges[OPERAND_COUNT] = {0};
    for (int operand = first_operand(&rest); operand < OPERAND_COUNT; ++operand) {
        const void *const *entries = operand_of(&rest, operand)->data;
        first_ranges[operand] = range_of(env->device->index, &known[operand], entries[0]);
    }
    bool is_within[OPERAND_COUNT];
    TRY(check_and_bound_tables(&rest, swapped, first_ranges, is_within));
    int64_t in_same_place[OPERAND_COUNT];
    entry_place places[OPERAND_COUNT];
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        in_same_place[operand] = is_within[operand] ? rest.batch : 0;
        places[operand] = place_of(first_ranges[operand].kind);
    }
    while (rest.batch > 0) {
        gemm_problem stretch = rest;
        for (int operand = first_operand(&rest); operand < OPERAND_COUNT; ++operand) {
            if (in_same_place[operand] == 0) {
                in_same_place[operand] =
                    count_in_same_place(env->device->index, &known[operand], operand_of(&rest, operand)->data,
                                        rest.batch, &places[operand]);
            }
            stretch.batch = min64(stretch.batch, in_same_place[operand]);
        }
        /* Gathered products get no workspace, which GEMM_MATH_REPRODUCIBLE needs. */
        TRY(env->settings.math != GEMM_MATH_REPRODUCIBLE && suits_gathering(&stretch, places)
                ? run_gathered(env, &stretch, places)
                : run_one_by_one(env, &stretch));
        rest.batch -= stretch.batch;
        for (int operand = first_operand(&rest); operand < OPERAND_COUNT; ++operand) {
            gemm_matrix *x = operand_of(&rest, operand);
            x->data = (const char *)x->data + stretch.batch * ENTRY_BYTES;
            in_same_place[operand] -= stretch.batch;
        }
    }
    return GEMM_SUCCESS;
}

/* Replaces each table that is in device memory by a copy on the host. */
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

gemm_status with_readable_tables(const call_environment *env, const gemm_problem *problem, table_user *use,
                                 const void *data) {
    TRY(wait_for_stream(env->stream, "a call with a table in host memory"));
    gemm_problem readable = *problem;
    void *copies[OPERAND_COUNT] = {NULL};
    gemm_status status = fetch_tables(env, &readable, copies);
    status = status == GEMM_SUCCESS ? use(env, readable, data) : status;
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        free(copies[operand]);
    }
    return status;
}

gemm_status run_host_tables(const call_environment *env, const gemm_problem *problem, bool swapped) {
    return with_readable_tables(env, problem, run_stretches, &swapped);
}
