#include "in_buffer.h"

#include "host/buffer.h"
#include "host/copy_threads.h"
#include "on_device.h"
#include "run/wait.h"

/* A call's arrays are its three matrices, and then these. */
enum { ARRAY_PIVOTS = OPERAND_COUNT, ARRAY_INFO, ARRAY_COUNT };

typedef struct {
    transfer transfer;
    /* An array that the device can address stays where it is. */
    bool is_staged, is_read, is_written;
    int64_t offset;
} buffered_array;

typedef struct {
    const normalised_call *call;
    buffered_array arrays[ARRAY_COUNT];
    int64_t array_bytes; /* The workspace follows the arrays in the buffer. */
    bool is_on_host;     /* No staged array is on another device. */
    /* The buffer holds only the arrays, and is no part of the workspace, which is then taken as for any call.
     */
    bool is_beyond_limit;
    bool lacks_room; /* The last buffer that was offered is too small for the arrays. */
    routine_plan plan;
} buffered_call;

static transfer list_transfer(void *first, gemm_type type, int64_t count) {
    return view_transfer((matrix_view){{first, .ld = count}, type, count, 1, .batch = 1});
}

static buffered_call lay_out(const call_environment *env, const normalised_call *call) {
    const pivot_list *list = &call->pivots;
    const bool a_is_c = call->a.array.data == call->c.array.data;
    const bool b_is_c = call->b.array.data == call->c.array.data;
    const bool reads_c = b_is_c || !scalar_is_known_to_be(&call->beta, 0);
    const bool factors = is_factorisation_call(call);
    buffered_call job = {
        call,
        {{view_transfer(call->a), .is_read = !a_is_c},
         {view_transfer(call->b), .is_read = !b_is_c},
         {view_transfer(call->c), .is_read = reads_c, .is_written = true},
         {list_transfer(list->pivots, list->is_wide ? GEMM_TYPE_I64 : GEMM_TYPE_I32, list->count),
          .is_read = !factors, .is_written = factors},
         {list_transfer(list->info, GEMM_TYPE_I32, 1), .is_read = factors, .is_written = factors}},
        .is_on_host = true};
    for (buffered_array *x = job.arrays; x < job.arrays + ARRAY_COUNT; ++x) {
        const bool is_used = x->transfer.host != NULL && (x->is_read || x->is_written);
        const memory_kind kind =
            is_used ? backend_locate(env->device->index, x->transfer.host) : MEMORY_DEVICE;
        x->is_staged = !reaches_kind(env->device, kind);
        job.is_on_host = job.is_on_host && kind != MEMORY_OTHER_DEVICE;
        x->offset = job.array_bytes;
        job.array_bytes += x->is_staged ? round_up64(transfer_bytes(&x->transfer), WORKSPACE_ALIGNMENT) : 0;
    }
    return job;
}

/* The planner reads only the alignment of an address, so NULL can stand for a buffer that is not there yet.
 */
static normalised_call call_on_copies(const buffered_call *job, char *buffer) {
    normalised_call moved = *job->call;
    matrix_view *views[OPERAND_COUNT] = {&moved.a, &moved.b, &moved.c};
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        gemm_matrix *array = &views[operand]->array;
        const buffered_array *x = &job->arrays[array->data == job->call->c.array.data ? OPERAND_C : operand];
        if (x->is_staged) {
            const int64_t length = x->transfer.line_bytes / element_size(views[operand]->type);
            array->data = buffer != NULL ? buffer + x->offset : NULL;
            array->ld = array->ld != 0 ? length : 0;
            array->stride = array->stride != 0 ? length * x->transfer.lines : 0;
        }
    }
    if (buffer != NULL && job->arrays[ARRAY_PIVOTS].is_staged) {
        moved.pivots.pivots = buffer + job->arrays[ARRAY_PIVOTS].offset;
    }
    if (buffer != NULL && job->arrays[ARRAY_INFO].is_staged) {
        moved.pivots.info = (void *)(buffer + job->arrays[ARRAY_INFO].offset);
    }
    return moved;
}

/* Half of a buffer is kept for the products' workspace. */
static bool leaves_room(const buffered_call *job, int64_t buffer_bytes) {
    return job->array_bytes <= buffer_bytes / 2;
}

/* Gives the bytes of buffer that the call takes, or 0 if it does not fit. */
static int64_t plan_in_buffer(const call_environment *env, void *opaque, int64_t limit, bool is_pinned) {
    buffered_call *job = opaque;
    job->lacks_room = !leaves_room(job, limit);
    if (job->lacks_room) {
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

static gemm_status transfer_arrays(const call_environment *env, const buffered_call *job, transfer_kind kind,
                                   char *buffer, copy_threads *copiers) {
    for (const buffered_array *x = job->arrays; x < job->arrays + ARRAY_COUNT; ++x) {
        if (x->is_staged && (kind == UPLOAD ? x->is_read : x->is_written)) {
            transfer t = x->transfer;
            t.kind = kind;
            t.device = buffer + x->offset;
            TRY(transfer_and_wait(env, copiers, &t));
        }
    }
    return GEMM_SUCCESS;
}

static gemm_status copy_and_run(const call_environment *env, const buffered_call *job, char *buffer,
                                copy_threads *copiers) {
    TRY(transfer_arrays(env, job, UPLOAD, buffer, copiers));
    const normalised_call moved = call_on_copies(job, buffer);
    const bool had_changed_c = env->record->changed_c;
    gemm_status status = job->is_beyond_limit
                             ? plan_and_run_routine(env, &moved)
                             : run_routine(env, &moved, job->plan, buffer + job->array_bytes);
    status = first_failure(status, backend_synchronize(env->stream));
    if (job->arrays[OPERAND_C].is_staged) {
        /* The kernels wrote only to the buffer, so the caller's C changes only if the download below begins.
         */
        env->record->changed_c = had_changed_c || status == GEMM_SUCCESS;
    }
    return status == GEMM_SUCCESS ? transfer_arrays(env, job, DOWNLOAD, buffer, copiers) : status;
}

static gemm_status run_through(const call_environment *env, const buffered_call *job, char *buffer,
                               bool buffer_is_on_device) {
    copy_threads *copiers = NULL;
    if (job->is_on_host && buffer_is_on_device) {
        TRY(copy_threads_create(env->device->index, (double)job->array_bytes, &copiers));
    }
    const gemm_status status = copy_and_run(env, job, buffer, copiers);
    copy_threads_destroy(copiers);
    return status;
}

static gemm_status run_beyond_limit(const call_environment *env, buffered_call *job, bool *fits) {
    *fits = true;
    TRY(wait_for_stream(env->stream, "a call on host memory"));
    void *buffer;
    gemm_status status = allocate_outside_pool(env->device->index, &buffer, (size_t)job->array_bytes);
    *fits = status != GEMM_OUT_OF_MEMORY;
    TRY(status);
    status = run_through(env, job, buffer, true);
    return first_failure(status, backend_free(buffer));
}

static gemm_status run_in_buffer(const call_environment *env, buffered_call *job, bool *fits) {
    staging_buffer buffer;
    gemm_status status = staging_buffer_open(env, plan_in_buffer, job, &buffer);
    status = status == GEMM_NOT_SUPPORTED && job->lacks_room
                 ? FAIL(GEMM_OUT_OF_MEMORY, "no buffer can hold the call's host arrays")
                 : status;
    *fits = status != GEMM_OUT_OF_MEMORY;
    TRY(status);
    return staging_buffer_close(env, buffer,
                                run_through(env, job, buffer.memory, buffer.workspace.memory != NULL));
}

static gemm_status add_to_dry_run(const executor *ex, buffered_call *job, bool *fits) {
    const call_environment *env = ex->env;
    int64_t bytes;
    if (job->is_beyond_limit) {
        const normalised_call moved = call_on_copies(job, NULL);
        job->plan = plan_routine(env, &moved, env->settings.workspace_limit);
        bytes = job->plan.workspace_bytes;
    } else {
        bytes = plan_in_buffer(env, job, env->settings.workspace_limit, false);
    }
    *fits = job->is_beyond_limit || bytes > 0 || plan_in_buffer(env, job, PINNED_STAGING_BYTES, true) > 0;
    if (!*fits) {
        return GEMM_OUT_OF_MEMORY;
    }
    const buffered_array *c = &job->arrays[OPERAND_C];
    const int64_t moved_bytes = job->array_bytes + (c->is_staged ? transfer_bytes(&c->transfer) : 0);
    add_step(ex, &(gemm_plan){.method = job->plan.longest_step.method,
                              .workspace_bytes = bytes,
                              .seconds = job->plan.seconds + (double)moved_bytes / LINK_RATE});
    return GEMM_SUCCESS;
}

gemm_status execute_in_buffer(const executor *ex, const normalised_call *call, bool *fits) {
    buffered_call job = lay_out(ex->env, call);
    job.is_beyond_limit =
        ex->env->copies_beyond_limit && !leaves_room(&job, ex->env->settings.workspace_limit);
    if (ex->is_dry_run) {
        return add_to_dry_run(ex, &job, fits);
    }
    return job.is_beyond_limit ? run_beyond_limit(ex->env, &job, fits) : run_in_buffer(ex->env, &job, fits);
}
