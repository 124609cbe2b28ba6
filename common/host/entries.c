#include "entries.h"

#include "core/pointer.h"

#include <pthread.h>
#include <stdio.h>

enum { ENTRIES_WORTH_A_THREAD = 1 << 17 };

typedef struct {
    const char *name;
    const void *const *entries;
    int64_t count, alignment;
    memory_range range;
    bool has_bad_entry, is_within;
} table_scan;

/* The loop has no branch, so it runs as fast as memory. An entry outside the range makes a difference
 * negative, which sets the top bit of `outside`. Only NULL sets the top bit of entry - 1. */
static void *scan_table(void *opaque) {
    table_scan *scan = opaque;
    const uintptr_t last = scan->range.start + scan->range.bytes - 1;
    uintptr_t bits = 0;
    uintptr_t nulls = 0;
    uintptr_t outside = 0;
    for (int64_t i = 0; i < scan->count; ++i) {
        const uintptr_t entry = (uintptr_t)scan->entries[i];
        bits |= entry;
        nulls |= entry - 1;
        outside |= (entry - scan->range.start) | (last - entry);
    }
    scan->has_bad_entry = nulls >> 63 != 0 || bits % (uintptr_t)scan->alignment != 0;
    scan->is_within = outside >> 63 == 0;
    return NULL;
}

static void scan_tables(table_scan scans[OPERAND_COUNT]) {
    pthread_t helpers[OPERAND_COUNT];
    int helper_count = 0;
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        if (operand != OPERAND_C && scans[operand].count >= ENTRIES_WORTH_A_THREAD &&
            pthread_create(&helpers[helper_count], NULL, scan_table, &scans[operand]) == 0) {
            ++helper_count;
        } else {
            scan_table(&scans[operand]);
        }
    }
    for (int i = 0; i < helper_count; ++i) {
        pthread_join(helpers[i], NULL);
    }
}

static gemm_status report_first_bad_entry(const table_scan *scan) {
    for (int64_t i = 0; scan->has_bad_entry && i < scan->count; ++i) {
        if (scan->entries[i] == NULL || (uintptr_t)scan->entries[i] % (uintptr_t)scan->alignment != 0) {
            char entry[32];
            snprintf(entry, sizeof entry, "%s[%" PRId64 "]", scan->name, i);
            return check_pointer(entry, scan->entries[i], scan->alignment);
        }
    }
    return GEMM_SUCCESS;
}

gemm_status check_and_bound_tables(const gemm_problem *problem, bool swapped,
                                   const memory_range ranges[OPERAND_COUNT], bool is_within[OPERAND_COUNT]) {
    const char *const names[] = {swapped ? "b" : "a", swapped ? "a" : "b", "c"};
    const void *const tables[] = {problem->a.data, problem->b.data, problem->c.data};
    table_scan scans[OPERAND_COUNT];
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        scans[operand] = (table_scan){
            .name = names[operand],
            .entries = tables[operand],
            .count = operand >= first_operand(problem) ? problem->batch : 0,
            .alignment = scalar_size(operand == OPERAND_C ? result_type(problem->type) : problem->type),
            .range = ranges[operand]};
    }
    scan_tables(scans);
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        TRY(report_first_bad_entry(&scans[operand]));
        is_within[operand] = scans[operand].is_within;
    }
    return GEMM_SUCCESS;
}

gemm_status check_host_tables(const gemm_problem *problem, bool swapped) {
    const memory_range none[OPERAND_COUNT] = {0};
    bool is_within[OPERAND_COUNT];
    return check_and_bound_tables(problem, swapped, none, is_within);
}
