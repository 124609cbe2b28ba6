/* Products of arrays that the device cannot address: chunks of them pass through a buffer.
 *
 * Round r waits for step r - 2, fetches the chunk of C that it completed, sends the chunks of step r and
 * enqueues it. Step r - 1 computes meanwhile. An entry of a staged C is written once, with its final value.
 */
#include "staging.h"

#include "bounce.h"
#include "buffer.h"
#include "copy_threads.h"
#include "run/run.h"
#include "run/wait.h"
#include "schedule.h"

enum { MOST_PINNED_MULTIPLY_ADDS = 64 * 64 * 64 };

typedef struct {
    staging_job job;
    staging_schedule schedule;
    char *buffer;
    copy_threads *copiers; /* Without them, the runtime copies, on the call's stream. */
    void *computed[2];     /* These are the events of the even and the odd steps. */
    int64_t loaded[OPERAND_COUNT];
    bool changed_c;
} pipeline;

static transfer transfer_of(const staging_step *step, int operand, transfer_kind kind) {
    transfer t = operand_transfer(&step->host, operand);
    gemm_problem device = step->device;
    t.kind = kind;
    t.device = (char *)operand_of(&device, operand)->data;
    return t;
}

static bool is_uploaded(const pipeline *line, int operand) {
    return operand == OPERAND_C ? line->schedule.uploads_c : line->job.staged[operand];
}

static transfer_kind download_kind(const pipeline *line) {
    const transfer_kind adding =
        scalar_size(line->job.problem->type) == 8 ? DOWNLOAD_ADDING_F64 : DOWNLOAD_ADDING_F32;
    return line->schedule.adds_on_host ? adding : DOWNLOAD;
}

static gemm_status move(const call_environment *env, const pipeline *line, const transfer *transfers,
                        int count) {
    if (line->copiers != NULL) {
        return count > 0 ? copy_threads_transfer(line->copiers, transfers, count) : GEMM_SUCCESS;
    }
    for (int i = 0; i < count; ++i) {
        TRY(transfer_directly(&transfers[i], env->stream));
    }
    return GEMM_SUCCESS;
}

static gemm_status run_round(const call_environment *env, pipeline *line, int64_t round) {
    const staging_schedule *s = &line->schedule;
    transfer transfers[MOST_TRANSFERS];
    int count = 0;
    if (round >= 2) {
        TRY(round > s->steps ? backend_synchronize(env->stream)
                             : backend_synchronize_event(line->computed[round % 2]));
        const staging_step done = schedule_step(&line->job, s, line->buffer, round - 2);
        if (line->job.staged[OPERAND_C] && done.completes_c) {
            transfers[count++] = transfer_of(&done, OPERAND_C, download_kind(line));
            line->changed_c = true;
        }
    }
    if (round >= s->steps) {
        return move(env, line, transfers, count);
    }
    const staging_step next = schedule_step(&line->job, s, line->buffer, round);
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        if (is_uploaded(line, operand) && next.load[operand] == line->loaded[operand]) {
            transfers[count++] = transfer_of(&next, operand, UPLOAD);
            ++line->loaded[operand];
        }
    }
    TRY(move(env, line, transfers, count));
    line->changed_c = line->changed_c || !line->job.staged[OPERAND_C];
    TRY(plan_and_run_within(env, &next.device, line->buffer + s->workspace_offset, s->workspace_bytes));
    /* The runtime may copy between host arrays without regard to the stream. */
    if (line->copiers == NULL && round + 1 < s->steps) {
        TRY(backend_synchronize(env->stream));
    }
    return round + 1 < s->steps ? backend_record_event(&line->computed[round % 2], env->stream)
                                : GEMM_SUCCESS;
}

static gemm_status run_rounds(const call_environment *env, pipeline *line) {
    if (line->schedule.streamed) {
        /* The buffer is ours only in the order of the call's stream, and the copy threads use others. */
        TRY(backend_synchronize(env->stream));
        TRY(copy_threads_create(env->device->index, line->schedule.bytes_moved, &line->copiers));
    }
    for (int64_t round = 0; round < line->schedule.steps + 2; ++round) {
        TRY(run_round(env, line, round));
    }
    return GEMM_SUCCESS;
}

static int64_t schedule_line(const call_environment *env, void *opaque, int64_t limit, bool is_pinned) {
    pipeline *line = opaque;
    plan_settings settings = env->settings;
    settings.workspace_limit = limit;
    line->job.buffer_is_pinned = is_pinned;
    line->schedule = schedule_staging(&line->job, env->device, &settings);
    return line->schedule.method == GEMM_METHOD_NONE
               ? 0
               : line->schedule.workspace_offset + line->schedule.workspace_bytes;
}

static gemm_status run_through_buffer(const call_environment *env, pipeline *line) {
    staging_buffer buffer;
    TRY(staging_buffer_open(env, schedule_line, line, &buffer));
    line->buffer = buffer.memory;
    const gemm_status status = run_rounds(env, line);
    copy_threads_destroy(line->copiers);
    backend_destroy_event(line->computed[0]);
    backend_destroy_event(line->computed[1]);
    return staging_buffer_close(env, buffer, status);
}

/* Whether the runtime's copies would take longer than a kernel does to reach across the link itself. */
static bool suits_pinned_memory(const call_environment *env, pipeline *line) {
    const gemm_problem *p = line->job.problem;
    const bool *staged = line->job.staged;

    const double multiply_adds = (double)p->m * (double)p->n * (double)max64(p->k, 1) * (double)p->batch;
    if (multiply_adds > MOST_PINNED_MULTIPLY_ADDS || !line->job.host_only || !staged[OPERAND_C] ||
        (p->k > 0 && !(staged[OPERAND_A] && staged[OPERAND_B])) || env->lent->memory != NULL ||
        env->settings.workspace_limit < LEAST_STAGING_BYTES) {
        return false;
    }
    schedule_line(env, line, env->settings.workspace_limit, false);
    return line->schedule.method != GEMM_METHOD_NONE && line->schedule.is_small &&
           line->schedule.workspace_bytes == 0 && line->schedule.workspace_offset <= BOUNCE_BYTES;
}

static void copy_on_host(const staging_step *step, int operand, transfer_kind kind) {
    const transfer whole = transfer_of(step, operand, kind);
    transfer_piece(&whole, 0, transfer_bytes(&whole), whole.device);
}

static gemm_status run_in_pinned_memory(const call_environment *env, pipeline *line) {
    TRY(wait_for_stream(env->stream, "a call on host memory"));
    bounce_buffer *buffer;
    int count;
    TRY(bounce_take(env->device->index, 1, &buffer, &count));
    const staging_step step = schedule_step(&line->job, &line->schedule, buffer->memory, 0);
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        if (is_uploaded(line, operand)) {
            copy_on_host(&step, operand, UPLOAD);
        }
    }
    gemm_status status = plan_and_run_within(env, &step.device, NULL, 0);
    status = first_failure(status, backend_synchronize(env->stream));
    if (status == GEMM_SUCCESS) {
        copy_on_host(&step, OPERAND_C, download_kind(line));
        line->changed_c = true;
    }
    bounce_return(env->device->index, &buffer, count);
    return status;
}

static pipeline pipeline_for(const call_environment *env, const gemm_problem *problem) {
    pipeline line = {.job = {.problem = problem,
                             .host_only = true,
                             .keeps_bits = env->settings.math == GEMM_MATH_REPRODUCIBLE}};
    const void *arrays[] = {problem->a.data, problem->b.data, problem->c.data};
    for (int operand = first_operand(problem); operand < OPERAND_COUNT; ++operand) {
        const memory_kind kind = backend_locate(env->device->index, arrays[operand]);
        line.job.staged[operand] = is_host_memory(kind) || kind == MEMORY_OTHER_DEVICE;
        line.job.host_only = line.job.host_only && kind != MEMORY_OTHER_DEVICE;
    }
    return line;
}

gemm_status run_staged(const call_environment *env, const gemm_problem *problem) {
    pipeline line = pipeline_for(env, problem);
    line.changed_c = env->record->changed_c;
    const gemm_status status =
        suits_pinned_memory(env, &line) ? run_in_pinned_memory(env, &line) : run_through_buffer(env, &line);
    /* A kernel that wrote only to the buffer has not changed the caller's C. */
    env->record->changed_c = line.changed_c;
    return status;
}

gemm_prediction predict_staged(const call_environment *env, const gemm_problem *problem) {
    pipeline line = pipeline_for(env, problem);
    const bool is_pinned = env->settings.workspace_limit < LEAST_STAGING_BYTES;
    const int64_t bytes = schedule_line(
        env, &line, is_pinned ? PINNED_STAGING_BYTES : env->settings.workspace_limit, is_pinned);
    return (gemm_prediction){.method = line.schedule.method,
                             .staged = true,
                             .workspace_bytes = is_pinned ? 0 : (size_t)bytes,
                             .seconds = line.schedule.seconds};
}
