/* Batches given as tables of pointers. A table on the device goes straight to the kernel; one on the host is
 * checked, and then treated like any host operand. */
#include "api/call.h"
#include "core/error.h"
#include "core/sizes.h"
#include "core/types.h"
#include "run/run.h"
#include "run/workspace.h"

#include <inttypes.h>
#include <stdio.h>

enum { ENTRY = sizeof(void *), TABLES = 3 };

static gemm_matrix *table(gemm_problem *problem, int which) {
    return which == 0 ? &problem->a : which == 1 ? &problem->b : &problem->c;
}

static gemm_status check_entries(const gemm_context *ctx, const char *name, const void *const *entries,
                                 int64_t batch, gemm_type type, bool *reachable) {
    for (int64_t i = 0; i < batch; ++i) {
        if (check_pointer(name, entries[i], scalar_size(type)) != GEMM_SUCCESS) {
            char entry[32];
            snprintf(entry, sizeof entry, "%s[%" PRId64 "]", name, i);
            return check_pointer(entry, entries[i], scalar_size(type));
        }
        *reachable = *reachable && context_reaches(ctx, entries[i]);
    }
    return GEMM_SUCCESS;
}

static gemm_status stage_tables(gemm_context *ctx, const void *job, void *buffer, int64_t *capacity) {
    const gemm_problem *whole = job;
    const int64_t most = min64(whole->batch, *capacity / TABLES / ENTRY);
    *capacity = most * TABLES * ENTRY;
    for (int64_t first = 0; buffer != NULL && first < whole->batch; first += most) {
        gemm_problem part = *whole;
        part.batch = min64(most, whole->batch - first);
        for (int which = whole->k > 0 ? 0 : 2; which < TABLES; ++which) {
            gemm_matrix *matrix = table(&part, which);
            char *copy = (char *)buffer + which * most * ENTRY;
            TRY(backend_copy(copy, ENTRY, (const char *)matrix->data + first * ENTRY, ENTRY, ENTRY,
                             part.batch, ctx->stream));
            matrix->data = copy;
        }
        TRY(run_in_workspace(ctx, &part, NULL, 0));
        TRY(backend_synchronize(ctx->stream));
    }
    return GEMM_SUCCESS;
}

static gemm_status run_one_by_one(gemm_context *ctx, const gemm_problem *whole) {
    for (int64_t i = 0; i < whole->batch; ++i) {
        gemm_problem one = *whole;
        one.a.is_table = one.b.is_table = one.c.is_table = false;
        one.batch = 1;
        for (int which = whole->k > 0 ? 0 : 2; which < TABLES; ++which) {
            const void **data = &table(&one, which)->data;
            TRY(backend_copy(data, ENTRY, (const char *)*data + i * ENTRY, ENTRY, ENTRY, 1, ctx->stream));
        }
        TRY(backend_synchronize(ctx->stream));
        TRY(run_problem(ctx, &one));
    }
    return backend_synchronize(ctx->stream);
}

gemm_status run_tables(gemm_context *ctx, const gemm_problem *problem, bool swapped) {
    const char *names[TABLES] = {swapped ? "b" : "a", swapped ? "a" : "b", "c"};
    const void *tables[TABLES] = {problem->a.data, problem->b.data, problem->c.data};
    bool tables_reachable = true;
    bool entries_reachable = true;
    for (int which = problem->k > 0 ? 0 : 2; which < TABLES; ++which) {
        tables_reachable = tables_reachable && context_reaches(ctx, tables[which]);
        if (backend_locate(ctx->index, tables[which]) == MEMORY_HOST) {
            TRY(context_refuse_capture(ctx, "a call with a table in host memory"));
            TRY(backend_synchronize(ctx->stream));
            const gemm_type type = which == 2 ? result_type(problem->type) : problem->type;
            TRY(check_entries(ctx, names[which], tables[which], problem->batch, type, &entries_reachable));
        }
    }
    if (tables_reachable) {
        return run_problem(ctx, problem);
    }
    ctx->last.staged = true;
    return entries_reachable ? workspace_stage(ctx, stage_tables, problem) : run_one_by_one(ctx, problem);
}
