/* Products of arrays that the device cannot address: chunks of them pass through a staging buffer.
 *
 * Round r waits for step r - 2, downloads the chunk of C that it completed, uploads the chunks of step r and
 * enqueues that step. Step r - 1 computes meanwhile. Each entry of a staged C is written only once. */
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
    copy_threads *copiers; /* If this is NULL, the runtime copies, on the call's stream. */
    void *computed[2];     /* The events that follow the latest even step and the latest odd step. */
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

static bool is_uploaded(const pipeline *pipe, int operand) {
    return operand == OPERAND_C ? pipe->schedule.uploads_c : pipe->job.staged[operand];
}

static transfer_kind download_kind(const pipeline *pipe) {
    const transfer_kind adding =
        scalar_size(pipe->job.problem->type) == 8 ? DOWNLOAD_ADDING_F64 : DOWNLOAD_ADDING_F32;
    return pipe->schedule.adds_on_host ? adding : DOWNLOAD;
}

static gemm_status run_transfers(const call_environment *env, const pipeline *pipe, const transfer *transfers,
                                 int count) {
    if (pipe->copiers != NULL) {
        return count > 0 ? copy_threads_transfer(pipe->copiers, transfers, count) : GEMM_SUCCESS;
    }
    for (int i = 0; i < count; ++i) {
        TRY(transfer_directly(&transfers[i], env->stream));
    }
    return GEMM_SUCCESS;
}

static gemm_status run_round(const call_environment *env, pipeline *pipe, int64_t round) {
    const staging_schedule *s = &pipe->schedule;
    transfer transfers[MOST_TRANSFERS];
    int count = 0;
    if (round >= 2) {
        TRY(round > s->steps ? backend_synchronize(env->stream)
                             : backend_synchronize_event(pipe->computed[round % 2]));
        const staging_step done = schedule_step(&pipe->job, s, pipe->buffer, round - 2);
        if (pipe->job.staged[OPERAND_C] && done.completes_c) {
            transfers[count++] = transfer_of(&done, OPERAND_C, download_kind(pipe));
            pipe->changed_c = true;
        }
    }
    if (round >= s->steps) {
        return run_transfers(env, pipe, transfers, count);
    }
    const staging_step next = schedule_step(&pipe->job, s, pipe->buffer, round);
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        if (is_uploaded(pipe, operand) && next.load[operand] == pipe->loaded[operand]) {
            transfers[count++] = transfer_of(&next, operand, UPLOAD);
            ++pipe->loaded[operand];
        }
    }
    TRY(run_transfers(env, pipe, transfers, count));
    pipe->changed_c = pipe->changed_c || !pipe->job.staged[OPERAND_C];
    TRY(plan_and_run_within(env, &next.device, pipe->buffer + s->workspace_offset, s->workspace_bytes));
    /* The runtime may copy between host arrays without regard to the stream. */
    if (pipe->copiers == NULL && round + 1 < s->steps) {
        TRY(backend_synchronize(env->stream));
    }
    return round + 1 < s->steps ? backend_record_event(&pipe->computed[round % 2], env->stream)
                                : GEMM_SUCCESS;
}

static gemm_status run_rounds(const call_environment *env, pipeline *pipe) {
    if (pipe->schedule.uses_copy_threads) {
        /* The buffer was allocated in stream order, but the copy threads use other streams. */
        TRY(backend_synchronize(env->stream));
        TRY(copy_threads_create(env->device->index, pipe->schedule.bytes_moved, &pipe->copiers));
    }
    for (int64_t round = 0; round < pipe->schedule.steps + 2; ++round) {
        TRY(run_round(env, pipe, round));
    }
    return GEMM_SUCCESS;
}

static int64_t schedule_pipeline(const call_environment *env, void *opaque, int64_t limit, bool is_pinned) {
    pipeline *pipe = opaque;
    plan_settings settings = env->settings;
    settings.workspace_limit = limit;
    pipe->job.buffer_is_pinned = is_pinned;
    pipe->schedule = schedule_staging(&pipe->job, env->device, &settings);
    return pipe->schedule.method == GEMM_METHOD_NONE
               ? 0
               : pipe->schedule.workspace_offset + pipe->schedule.workspace_bytes;
}

static gemm_status run_through_buffer(const call_environment *env, pipeline *pipe) {
    staging_buffer buffer;
    TRY(staging_buffer_open(env, schedule_pipeline, pipe, &buffer));
    pipe->buffer = buffer.memory;
    const gemm_status status = run_rounds(env, pipe);
    copy_threads_destroy(pipe->copiers);
    backend_destroy_event(pipe->computed[0]);
    backend_destroy_event(pipe->computed[1]);
    return staging_buffer_close(env, buffer, status);
}

/* Whether the product is so small that a kernel on pinned host memory beats copying it to the device. */
static bool suits_pinned_memory(const call_environment *env, pipeline *pipe) {
    const gemm_problem *p = pipe->job.problem;
    const bool *staged = pipe->job.staged;

    const double multiply_adds = (double)p->m * (double)p->n * (double)max64(p->k, 1) * (double)p->batch;
    if (multiply_adds > MOST_PINNED_MULTIPLY_ADDS || !pipe->job.host_only || !staged[OPERAND_C] ||
        (p->k > 0 && !(staged[OPERAND_A] && staged[OPERAND_B])) || env->lent->memory != NULL ||
        env->settings.workspace_limit < LEAST_STAGING_BYTES) {
        return false;
    }
    schedule_pipeline(env, pipe, env->settings.workspace_limit, false);
    return pipe->schedule.method != GEMM_METHOD_NONE && pipe->schedule.is_small &&
           pipe->schedule.workspace_bytes == 0 && pipe->schedule.workspace_offset <= BOUNCE_BYTES;
}

static void copy_on_host(const staging_step *step, int operand, transfer_kind kind) {
    const transfer whole = transfer_of(step, operand, kind);
    transfer_piece(&whole, 0, transfer_bytes(&whole), whole.device);
}

static gemm_status run_in_pinned_memory(const call_environment *env, pipeline *pipe) {
    TRY(wait_for_stream(env->stream, "a call on host memory"));
    bounce_buffer *buffer;
    int count;
    TRY(bounce_take(env->device->index, 1, &buffer, &count));
    const staging_step step = schedule_step(&pipe->job, &pipe->schedule, buffer->memory, 0);
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        if (is_uploaded(pipe, operand)) {
            copy_on_host(&step, operand, UPLOAD);
        }
    }
    gemm_status status = plan_and_run_within(env, &step.device, NULL, 0);
    status = first_failure(status, backend_synchronize(env->stream));
    if (status == GEMM_SUCCESS) {
        copy_on_host(&step, OPERAND_C, download_kind(pipe));
        pipe->changed_c = true;
    }
    bounce_return(env->device->index, &buffer, count);
    return status;
}

static pipeline pipeline_for(const call_environment *env, const gemm_problem *problem) {
    pipeline pipe = {.job = {.problem = problem,
                             .host_only = true,
                             .is_reproducible = env->settings.math == GEMM_MATH_REPRODUCIBLE}};
    const void *arrays[] = {problem->a.data, problem->b.data, problem->c.data};
    for (int operand = first_operand(problem); operand < OPERAND_COUNT; ++operand) {
        const memory_kind kind = backend_locate(env->device->index, arrays[operand]);
        pipe.job.staged[operand] = !reaches_kind(env->device, kind);
        pipe.job.host_only = pipe.job.host_only && kind != MEMORY_OTHER_DEVICE;
    }
    return pipe;
}

gemm_status run_staged(const call_environment *env, const gemm_problem *problem) {
    pipeline pipe = pipeline_for(env, problem);
    pipe.changed_c = env->record->changed_c;
    const gemm_status status =
        suits_pinned_memory(env, &pipe) ? run_in_pinned_memory(env, &pipe) : run_through_buffer(env, &pipe);
    /* A kernel that wrote only to the buffer has not changed the caller's C. */
    env->record->changed_c = pipe.changed_c;
    return status;
}

gemm_prediction predict_staged(const call_environment *env, const gemm_problem *problem) {
    pipeline pipe = pipeline_for(env, problem);
    const bool is_pinned = env->settings.workspace_limit < LEAST_STAGING_BYTES;
    const int64_t bytes = schedule_pipeline(
        env, &pipe, is_pinned ? PINNED_STAGING_BYTES : env->settings.workspace_limit, is_pinned);
    return (gemm_prediction){.method = pipe.schedule.method,
                             .staged = true,
                             .workspace_bytes = is_pinned ? 0 : (size_t)bytes,
                             .seconds = pipe.schedule.seconds};
}
