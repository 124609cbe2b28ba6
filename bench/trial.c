#include "trial.h"

#include "core/error.h"
#include "peer.h"
#include "run/backend.h"
#include "run/context.h"

#include <stdio.h>
#include <stdlib.h>

gemm_status create_trial_context(trial *t) {
    const bench_row *row = t->row;
    TRY(gemm_create(&t->ctx, -1));
    const gemm_device *device = t->ctx->device;
    if (row->tiling >= device->tiling_count ||
        (row->tiling >= 0 &&
         !tiling_serves(&device->tilings[row->tiling], row->work.type, row->math, device))) {
        return INVALID("tiling = %d is not a row of the tile table for this call and device",
                       (int)row->tiling);
    }
    t->ctx->settings.forced_method = row->method;
    t->ctx->settings.forced_tiling = row->tiling >= 0 ? &device->tilings[row->tiling] : NULL;
    t->ctx->settings.forced_slices = row->slices;
    if (row->workspace_mib >= 0) {
        TRY(gemm_set_workspace_limit(t->ctx, (size_t)min64(row->workspace_mib, INT32_MAX) << 20));
    }
    TRY(gemm_set_tolerance(t->ctx, row->tolerance));
    return gemm_set_math(t->ctx, row->math);
}

gemm_status expect_result(const trial *t, const gemm_product *plain, double seconds, sample *expected) {
    return expect_sample(plain, bound_of_mode(plain->type, t->row->math, t->row->tolerance), seconds,
                         expected);
}

gemm_status prepare_product(trial *t) {
    TRY(create_operands(&t->row->work, &t->x));
    TRY(reset_c(&t->x));
    t->our_call = t->peer_call = t->x.call;
    if (t->row->only_peer) {
        return GEMM_SUCCESS;
    }
    TRY(t->x.overwritten_input == NULL ? expect_result(t, &t->x.plain, t->seconds, &t->expected)
                                       : GEMM_SUCCESS);
    if (t->row->free_mib >= 0) {
        take_memory_but(min64(t->row->free_mib, INT32_MAX) << 20, &t->taken);
    }
    return GEMM_SUCCESS;
}

gemm_status use_host_tables(trial *t) {
    gemm_product *call = &t->our_call;
    if (!t->row->tables) {
        return GEMM_SUCCESS;
    }
    const char **entries = t->tables = malloc((size_t)(OPERANDS * call->batch) * sizeof *entries);
    if (entries == NULL) {
        return FAIL(GEMM_OUT_OF_MEMORY, "no host memory for the tables");
    }
    for (int operand = A; operand < OPERANDS; ++operand, entries += call->batch) {
        const call_array array = array_of(call, operand);
        for (int64_t i = 0; i < call->batch; ++i) {
            entries[i] =
                (const char *)array.data + i * array.stride * element_size(array_type(call, operand));
        }
        set_array(call, operand, (call_array){entries, array.ld, 0});
    }
    call->flags = GEMM_POINTER_TABLES;
    return GEMM_SUCCESS;
}

gemm_status time_first_call(timed_work *work, const trial *t, double start, double *seconds) {
    TRY(work(t));
    TRY(backend_synchronize(NULL));
    *seconds = wall_seconds() - start;
    return GEMM_SUCCESS;
}

gemm_status describe_method(trial *t) {
    const workload *work = &t->row->work;
    int moduli;
    int64_t native_tiles;
    int64_t tiles;
    TRY(gemm_last_integer_report(t->ctx, &moduli, &native_tiles, &tiles));
    char outcome[64];
    snprintf(outcome, sizeof outcome, " moduli=%d native=%d", moduli, (int)native_tiles);
    snprintf(t->ran_as, sizeof t->ran_as, "%s%s%s%s%s%s%s", gemm_last_method(t->ctx),
             tiles > 0 ? outcome : "", work->is_right ? " right" : "",
             work->fill == GEMM_UPPER ? " upper" : "", work->fill == GEMM_LOWER ? " lower" : "",
             work->permuted ? " permuted" : "", t->row->prepares_a ? " prepare=a" : "");
    return GEMM_SUCCESS;
}

bool blas_competes(const bench_row *row) {
    /* BLAS has no conjugation without transposition. */
    return row->peer == PEER_BLAS && peer_name(row->work.routine) != NULL && row->work.op_a != GEMM_CONJ &&
           row->work.op_b != GEMM_CONJ;
}

enum { COPY_BYTES = 1 << 30 };

static gemm_status copy_first_half(const void *memory) {
    return backend_copy((char *)memory + COPY_BYTES, COPY_BYTES, memory, COPY_BYTES, COPY_BYTES, 1, NULL);
}

gemm_status compare_with_copy(trial *t, double bytes) {
    static double copy_seconds;
    if (copy_seconds == 0) {
        void *memory;
        TRY(gemm_malloc(NULL, &memory, 2 * (size_t)COPY_BYTES));
        const gemm_status status = time_work(copy_first_half, memory, t->seconds, &copy_seconds);
        TRY(first_failure(status, gemm_free(NULL, memory)));
    }
    t->peer_name = "copy";
    t->peer.seconds = copy_seconds * bytes / (2.0 * COPY_BYTES);
    return GEMM_SUCCESS;
}

void end_trial(trial *t) {
    gemm_release(t->prepared_a);
    release_operands(&t->x);
    return_memory(&t->taken);
    for (int operand = A; operand < OPERANDS; ++operand) {
        free(t->host_arrays[operand]);
    }
    free(t->tables);
    free(t->members);
    gemm_destroy(t->ctx);
}
