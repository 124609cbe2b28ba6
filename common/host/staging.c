/* Products of arrays that the device cannot address: chunks of them pass through a buffer.
 *
 * Round r waits for step r - 2, fetches the tile of C that it completed, sends the chunks of step r and
 * enqueues it. Step r - 1 computes meanwhile. An entry of a staged C is written once, with its final value.
 */
#include "bounce.h"
#include "copy_threads.h"
#include "core/error.h"
#include "run/run.h"
#include "run/workspace.h"
#include "schedule.h"

#include <stdio.h>

enum { MOST_PINNED_MULTIPLY_ADDS = 64 * 64 * 64 };

typedef struct {
    staging_job job;
    staging_schedule schedule;
    char *buffer;
    copy_threads *copiers; /* NULL: the runtime copies, on the context's stream */
    void *computed[2];     /* events, of the even and the odd steps */
    int64_t loaded[STAGED_OPERANDS];
    bool changed_c;
} pipeline;

static transfer transfer_of(const staging_step *step, int operand, transfer_kind kind) {
    const gemm_problem *p = &step->host;
    const gemm_matrix host[] = {p->a, p->b, p->c};
    const gemm_matrix device[] = {step->device.a, step->device.b, step->device.c};
    const gemm_matrix x = host[operand];
    const int64_t rows = operand == STAGED_B ? p->k : p->m;
    const int64_t cols = operand == STAGED_A ? p->k : p->n;
    const int64_t size = element_size(operand == STAGED_C ? result_type(p->type) : p->type);
    return (transfer){kind,
                      (char *)x.data,
                      (char *)device[operand].data,
                      (x.transposed ? cols : rows) * size,
                      x.transposed ? rows : cols,
                      x.stride != 0 ? p->batch : 1,
                      x.ld * size,
                      x.stride * size};
}

static bool is_uploaded(const pipeline *line, int operand) {
    return operand == STAGED_C ? line->schedule.uploads_c : line->job.staged[operand];
}

static gemm_status move(const gemm_context *ctx, const pipeline *line, const transfer *transfers, int count) {
    if (line->copiers != NULL) {
        return count > 0 ? copy_threads_transfer(line->copiers, transfers, count) : GEMM_SUCCESS;
    }
    for (int i = 0; i < count; ++i) {
        TRY(transfer_directly(&transfers[i], ctx->stream));
    }
    return GEMM_SUCCESS;
}

static gemm_status run_round(gemm_context *ctx, pipeline *line, int64_t round) {
    const staging_schedule *s = &line->schedule;
    transfer transfers[MOST_TRANSFERS];
    int count = 0;
    if (round >= 2) {
        TRY(round > s->steps ? backend_synchronize(ctx->stream)
                             : backend_synchronize_event(line->computed[round % 2]));
        const staging_step done = schedule_step(&line->job, s, line->buffer, round - 2);
        if (line->job.staged[STAGED_C] && done.completes_c) {
            const transfer_kind adding =
                scalar_size(done.host.type) == 8 ? DOWNLOAD_ADDING_F64 : DOWNLOAD_ADDING_F32;
            transfers[count++] = transfer_of(&done, STAGED_C, s->adds_on_host ? adding : DOWNLOAD);
            line->changed_c = true;
        }
    }
    if (round >= s->steps) {
        return move(ctx, line, transfers, count);
    }
    const staging_step next = schedule_step(&line->job, s, line->buffer, round);
    for (int operand = 0; operand < STAGED_OPERANDS; ++operand) {
        if (is_uploaded(line, operand) && next.load[operand] == line->loaded[operand]) {
            transfers[count++] = transfer_of(&next, operand, UPLOAD);
            ++line->loaded[operand];
        }
    }
    TRY(move(ctx, line, transfers, count));
    line->changed_c = line->changed_c || !line->job.staged[STAGED_C];
    TRY(run_in_workspace(ctx, &next.device, line->buffer + s->workspace_offset, s->workspace_bytes));
    /* The runtime may copy between host arrays without regard to the stream. */
    if (line->copiers == NULL && round + 1 < s->steps) {
        TRY(backend_synchronize(ctx->stream));
    }
    return round + 1 < s->steps ? backend_record_event(&line->computed[round % 2], ctx->stream)
                                : GEMM_SUCCESS;
}

static gemm_status run_rounds(gemm_context *ctx, pipeline *line) {
    if (line->schedule.streamed) {
        /* The buffer is ours only in the order of the context's stream, and the copiers uses others. */
        TRY(backend_synchronize(ctx->stream));
        TRY(copy_threads_create(ctx->index, line->schedule.bytes_moved, &line->copiers));
    }
    for (int64_t round = 0; round < line->schedule.steps + 2; ++round) {
        TRY(run_round(ctx, line, round));
    }
    return GEMM_SUCCESS;
}

static gemm_status stage_product(gemm_context *ctx, const void *opaque, void *buffer, int64_t *capacity) {
    pipeline *line = *(pipeline *const *)opaque;
    if (buffer == NULL) {
        plan_settings settings = workspace_settings(ctx);
        line->job.buffer_is_pinned =
            ctx->last.allocation_failed || settings.workspace_limit < LEAST_STAGING_BYTES;
        settings.workspace_limit = *capacity;
        line->schedule = schedule_staging(&line->job, ctx->device, &settings);
        *capacity = line->schedule.workspace_offset + line->schedule.workspace_bytes;
        return GEMM_SUCCESS;
    }
    line->buffer = buffer;
    const gemm_status status = run_rounds(ctx, line);
    copy_threads_destroy(line->copiers);
    backend_destroy_event(line->computed[0]);
    backend_destroy_event(line->computed[1]);
    return status;
}

/* Whether the runtime's copies would take longer than a kernel does to reach across the link itself. */
static bool suits_pinned_memory(const gemm_context *ctx, pipeline *line) {
    const gemm_problem *p = line->job.problem;
    const bool *staged = line->job.staged;
    const plan_settings settings = workspace_settings(ctx);
    const double multiply_adds = (double)p->m * (double)p->n * (double)max64(p->k, 1) * (double)p->batch;
    if (multiply_adds > MOST_PINNED_MULTIPLY_ADDS || !line->job.host_only || !staged[STAGED_C] ||
        (p->k > 0 && !(staged[STAGED_A] && staged[STAGED_B])) || ctx->lent.memory != NULL ||
        settings.workspace_limit < LEAST_STAGING_BYTES) {
        return false;
    }
    line->schedule = schedule_staging(&line->job, ctx->device, &settings);
    return !line->schedule.streamed && line->schedule.workspace_bytes == 0 &&
           line->schedule.workspace_offset <= BOUNCE_BYTES;
}

static void copy_on_host(const staging_step *step, int operand, transfer_kind kind) {
    const transfer whole = transfer_of(step, operand, kind);
    transfer_piece(&whole, 0, transfer_bytes(&whole), whole.device);
}

static gemm_status run_in_pinned_memory(gemm_context *ctx, const pipeline *line) {
    TRY(context_refuse_capture(ctx, "a call on host memory"));
    TRY(backend_synchronize(ctx->stream));
    bounce_buffer *buffer;
    int count;
    TRY(bounce_take(ctx->index, 1, &buffer, &count));
    const staging_step step = schedule_step(&line->job, &line->schedule, buffer->memory, 0);
    for (int operand = 0; operand < STAGED_OPERANDS; ++operand) {
        if (is_uploaded(line, operand)) {
            copy_on_host(&step, operand, UPLOAD);
        }
    }
    gemm_status status = run_in_workspace(ctx, &step.device, NULL, 0);
    status = first_failure(status, backend_synchronize(ctx->stream));
    if (status == GEMM_SUCCESS) {
        copy_on_host(&step, STAGED_C, DOWNLOAD);
    }
    bounce_return(ctx->index, &buffer, count);
    return status;
}

gemm_status run_staged(gemm_context *ctx, const gemm_problem *problem) {
    pipeline *line = &(pipeline){.job = {.problem = problem, .host_only = true}};
    const void *arrays[] = {problem->a.data, problem->b.data, problem->c.data};
    for (int operand = problem->k > 0 ? STAGED_A : STAGED_C; operand < STAGED_OPERANDS; ++operand) {
        const memory_kind kind = backend_locate(ctx->index, arrays[operand]);
        line->job.staged[operand] = kind == MEMORY_HOST || kind == MEMORY_OTHER_DEVICE;
        line->job.host_only = line->job.host_only && kind != MEMORY_OTHER_DEVICE;
    }
    ctx->last.staged = true;
    if (suits_pinned_memory(ctx, line)) {
        return run_in_pinned_memory(ctx, line);
    }
    const gemm_status status = workspace_stage(ctx, stage_product, &line);
    if (status == GEMM_SUCCESS || !line->changed_c) {
        return status;
    }
    /* Any other status tells the caller that the product can be tried again. */
    char cause[384];
    snprintf(cause, sizeof cause, "%s", gemm_last_error());
    return FAIL(GEMM_DEVICE_ERROR, "%s; " PARTLY_UPDATED, cause);
}
