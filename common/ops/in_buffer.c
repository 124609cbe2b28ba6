#include "in_buffer.h"

#include "host/buffer.h"
#include "host/copy_threads.h"
#include "on_device.h"

typedef struct {
    const normalised_call *call;
    /* These three are indexed by operand. An array that the device can address stays where it is. */
    transfer transfers[OPERAND_COUNT];
    bool is_staged[OPERAND_COUNT];
    int64_t offsets[OPERAND_COUNT];
    int64_t array_bytes; /* The workspace follows the arrays in the buffer. */
    bool is_on_host;     /* No staged array is on another device. */
    routine_plan plan;
} buffered_call;

static buffered_call lay_out(const call_environment *env, const normalised_call *call) {
    const matrix_view *views[OPERAND_COUNT] = {&call->a, &call->b, &call->c};
    buffered_call job = {.call = call, .is_on_host = true};
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        job.transfers[operand] = view_transfer(*views[operand]);
        const memory_kind kind = backend_locate(env->device->index, views[operand]->array.data);
        job.is_staged[operand] = is_host_memory(kind) || kind == MEMORY_OTHER_DEVICE;
        job.is_on_host = job.is_on_host && kind != MEMORY_OTHER_DEVICE;
        if (operand == OPERAND_C && call->c.array.data == call->b.array.data) {
            job.offsets[OPERAND_C] = job.offsets[OPERAND_B];
        } else if (job.is_staged[operand]) {
            job.offsets[operand] = job.array_bytes;
            job.array_bytes += round_up64(transfer_bytes(&job.transfers[operand]), WORKSPACE_ALIGNMENT);
        }
    }
    return job;
}

/* The planner reads only the alignment of an address, so NULL can stand for a buffer that is not there yet.
 */
static normalised_call call_on_copies(const buffered_call *job, const char *buffer) {
    normalised_call moved = *job->call;
    matrix_view *views[OPERAND_COUNT] = {&moved.a, &moved.b, &moved.c};
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        if (job->is_staged[operand]) {
            gemm_matrix *array = &views[operand]->array;
            const int64_t length = job->transfers[operand].line_bytes / element_size(moved.a.type);
            array->data = buffer != NULL ? buffer + job->offsets[operand] : NULL;
            array->ld = array->ld != 0 ? length : 0;
            array->stride = array->stride != 0 ? length * job->transfers[operand].lines : 0;
        }
    }
    return moved;
}

/* Gives the bytes of buffer that the call takes, or 0 if it does not fit. */
static int64_t plan_in_buffer(const call_environment *env, void *opaque, int64_t limit, bool is_pinned) {
    buffered_call *job = opaque;
    /* Half of the buffer is kept for the products' workspace. */
    if (job->array_bytes > limit / 2) {
        return 0;
    }
    const normalised_call moved = call_on_copies(job, NULL);
    /* Pinned host memory is too slow as workspace, but a reproducible product cannot run without any. */
    const bool may_use_workspace = !is_pinned || env->settings.math == GEMM_MATH_REPRODUCIBLE;
    job->plan = plan_routine(env, &moved, may_use_workspace ? limit - job->array_bytes : 0);
    return job->plan.longest_step.method == GEMM_METHOD_NONE ? 0
                                                             : job->array_bytes + job->plan.workspace_bytes;
}

static gemm_status transfer_and_wait(const call_environment *env, copy_threads *copiers, const transfer *t) {
    TRY(backend_synchronize(env->stream));
    TRY(copiers != NULL ? copy_threads_transfer(copiers, t, 1) : transfer_directly(t, env->stream));
    return backend_synchronize(env->stream);
}

static gemm_status copy_and_run(const call_environment *env, buffered_call *job, char *buffer,
                                copy_threads *copiers) {
    const bool reads_c = !scalar_is_known_to_be(&job->call->beta, 0);
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        job->transfers[operand].device = buffer + job->offsets[operand];
        if (job->is_staged[operand] && (operand != OPERAND_C || reads_c)) {
            TRY(transfer_and_wait(env, copiers, &job->transfers[operand]));
        }
    }
    const normalised_call moved = call_on_copies(job, buffer);
    const bool had_changed_c = env->record->changed_c;
    gemm_status status = run_routine(env, &moved, job->plan, buffer + job->array_bytes);
    if (!job->is_staged[OPERAND_C]) {
        return status;
    }
    status = first_failure(status, backend_synchronize(env->stream));
    /* The kernels wrote only to the buffer, so the caller's C changes only if the download below begins. */
    env->record->changed_c = had_changed_c || status == GEMM_SUCCESS;
    job->transfers[OPERAND_C].kind = DOWNLOAD;
    return status == GEMM_SUCCESS ? transfer_and_wait(env, copiers, &job->transfers[OPERAND_C]) : status;
}

static gemm_status run_in_buffer(const call_environment *env, buffered_call *job, bool *fits) {
    staging_buffer buffer;
    gemm_status status = staging_buffer_open(env, plan_in_buffer, job, &buffer);
    *fits = status != GEMM_OUT_OF_MEMORY;
    TRY(status);
    copy_threads *copiers = NULL;
    const bool buffer_is_on_device = buffer.workspace.memory != NULL;
    if (job->is_on_host && buffer_is_on_device) {
        status = copy_threads_create(env->device->index, (double)job->array_bytes, &copiers);
    }
    status = status == GEMM_SUCCESS ? copy_and_run(env, job, buffer.memory, copiers) : status;
    copy_threads_destroy(copiers);
    return staging_buffer_close(env, buffer, status);
}

gemm_status execute_in_buffer(const executor *ex, const normalised_call *call, bool *fits) {
    buffered_call job = lay_out(ex->env, call);
    if (!ex->is_dry_run) {
        return run_in_buffer(ex->env, &job, fits);
    }
    const int64_t bytes = plan_in_buffer(ex->env, &job, ex->env->settings.workspace_limit, false);
    *fits = bytes > 0 || plan_in_buffer(ex->env, &job, PINNED_STAGING_BYTES, true) > 0;
    if (!*fits) {
        return GEMM_OUT_OF_MEMORY;
    }
    const int64_t moved_bytes = job.array_bytes + transfer_bytes(&job.transfers[OPERAND_C]);
    add_step(ex, &(gemm_plan){.method = job.plan.longest_step.method,
                              .workspace_bytes = bytes,
                              .seconds = job.plan.seconds + (double)moved_bytes / LINK_RATE});
    return GEMM_SUCCESS;
}
