#include "staged.h"

#include "core/error.h"
#include "core/triangle.h"
#include "host/buffer.h"
#include "host/copy_threads.h"
#include "host/dispatch.h"
#include "steps.h"

/* A routine with a square factor, and its place in a buffer. */
typedef struct {
    const routine_problem *routine;
    transfer transfers[OPERAND_COUNT];
    bool is_staged[OPERAND_COUNT];
    bool is_on_host; /* No staged array is on another device. */
    int64_t offsets[OPERAND_COUNT], array_bytes;
    routine_plan plan;
} staged_routine;

static int square_operand(const structured_problem *x) {
    return x->is_left ? OPERAND_A : OPERAND_B;
}

static int vector_operand(const structured_problem *x) {
    return x->is_left ? OPERAND_B : OPERAND_A;
}

static bool overwrites_vectors(const structured_problem *x) {
    return (x->is_left ? x->p.b : x->p.a).data == x->p.c.data;
}

static staged_routine lay_out(const call_environment *env, const routine_problem *routine) {
    const structured_problem *x = &routine->x;
    staged_routine job = {.routine = routine, .is_on_host = true};
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        transfer *t = &job.transfers[operand];
        *t = operand_transfer(&x->p, operand);
        const memory_kind kind = backend_locate(env->device->index, t->host);
        job.is_staged[operand] = is_host_memory(kind) || kind == MEMORY_OTHER_DEVICE;
        job.is_on_host = job.is_on_host && kind != MEMORY_OTHER_DEVICE;
        if (operand == OPERAND_C && overwrites_vectors(x)) {
            job.offsets[operand] = job.offsets[vector_operand(x)];
        } else if (job.is_staged[operand]) {
            job.offsets[operand] = job.array_bytes;
            job.array_bytes += round_up64(transfer_bytes(t), WORKSPACE_ALIGNMENT);
        }
    }
    job.transfers[square_operand(x)].fill = x->is_lower != square_of(x)->transposed ? GEMM_LOWER : GEMM_UPPER;
    return job;
}

/* The planner reads only the alignment of an address, so any that is aligned stands for the buffer. */
static routine_problem in_buffer(const staged_routine *job, const char *buffer) {
    routine_problem moved = *job->routine;
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        gemm_matrix *matrix = operand_of(&moved.x.p, operand);
        if (job->is_staged[operand]) {
            matrix->data = buffer != NULL ? buffer + job->offsets[operand] : NULL;
            matrix->ld = job->transfers[operand].line_bytes / element_size(moved.x.p.type);
        }
    }
    return moved;
}

static int64_t plan_in_buffer(const call_environment *env, void *opaque, int64_t limit, bool is_pinned) {
    staged_routine *job = opaque;
    /* The products keep half of the buffer. */
    if (job->array_bytes > limit / 2) {
        return 0;
    }
    const routine_problem moved = in_buffer(job, NULL);
    const bool needs_workspace = !is_pinned || env->settings.math == GEMM_MATH_REPRODUCIBLE;
    job->plan = plan_routine(env, &moved, needs_workspace ? limit - job->array_bytes : 0);
    return job->plan.longest.method == GEMM_METHOD_NONE ? 0 : job->array_bytes + job->plan.workspace_bytes;
}

static gemm_status move(const call_environment *env, copy_threads *copiers, const transfer *t) {
    TRY(backend_synchronize(env->stream));
    TRY(copiers != NULL ? copy_threads_transfer(copiers, t, 1) : transfer_directly(t, env->stream));
    return backend_synchronize(env->stream);
}

static gemm_status copy_and_run(const call_environment *env, staged_routine *job, char *buffer,
                                copy_threads *copiers) {
    const structured_problem *x = &job->routine->x;
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        job->transfers[operand].device = buffer + job->offsets[operand];
        if (job->is_staged[operand] && (operand != OPERAND_C || problem_may_read_c(&x->p))) {
            TRY(move(env, copiers, &job->transfers[operand]));
        }
    }
    const routine_problem moved = in_buffer(job, buffer);
    const bool had_changed_c = env->record->changed_c;
    gemm_status status = run_routine(env, &moved, &job->plan, buffer + job->array_bytes);
    if (!job->is_staged[OPERAND_C]) {
        return status;
    }
    status = first_failure(status, backend_synchronize(env->stream));
    /* A kernel that wrote only to the buffer has not changed the caller's C. */
    env->record->changed_c = had_changed_c || status == GEMM_SUCCESS;
    job->transfers[OPERAND_C].kind = DOWNLOAD;
    return status == GEMM_SUCCESS ? move(env, copiers, &job->transfers[OPERAND_C]) : status;
}

static gemm_status run_in_buffer(const call_environment *env, staged_routine *job, staging_buffer buffer) {
    copy_threads *copiers = NULL;
    gemm_status status = job->is_on_host && buffer.workspace.memory != NULL
                             ? copy_threads_create(env->device->index, (double)job->array_bytes, &copiers)
                             : GEMM_SUCCESS;
    status = status == GEMM_SUCCESS ? copy_and_run(env, job, buffer.memory, copiers) : status;
    copy_threads_destroy(copiers);
    return staging_buffer_close(env, buffer, status);
}

/* Gives no pieces if the routine cannot be made smaller. */
static routine_pieces smaller_pieces(const call_environment *env, const routine_problem *routine) {
    const structured_problem *x = &routine->x;
    const bool keeps_k = x->p.k <= LEAF_ORDER || env->settings.math == GEMM_MATH_REPRODUCIBLE;
    if (vectors_of(x) > (keeps_k ? LEAF_ORDER : x->p.k)) {
        return halve_vectors(routine);
    }
    return keeps_k ? (routine_pieces){0} : split_routine(routine);
}

static gemm_status make_diagonal_real(const call_environment *env, const gemm_problem *p) {
    if (device_reaches(env->device, p->c.data)) {
        TRY(backend_structured(MAKE_DIAGONAL_REAL, &(structured_problem){.p = *p}, env->device, env->stream));
        return backend_synchronize(env->stream);
    }
    enum { AT_ONCE = 512 };
    static const double zeros[AT_ONCE];
    const int64_t size = scalar_size(p->type);
    const int64_t pitch = (p->c.ld + 1) * 2 * size;
    for (int64_t i = 0; i < p->n; i += AT_ONCE) {
        TRY(backend_copy((char *)p->c.data + i * pitch + size, pitch, zeros, size, size,
                         min64(AT_ONCE, p->n - i), env->stream));
    }
    return backend_synchronize(env->stream);
}

static bool is_only_products(const routine_problem *routine) {
    return !has_square_factor(routine->routine) || routine->x.p.k == 0;
}

// NOLINTNEXTLINE(misc-no-recursion): each piece is smaller than its routine.
gemm_status run_staged_routine(const call_environment *env, const routine_problem *routine) {
    if (routine->routine == GEMM_ROUTINE_GEMM) {
        return dispatch_problem(env, &routine->x.p, false);
    }
    routine_pieces split;
    if (is_only_products(routine)) {
        split = split_routine(routine);
    } else {
        staged_routine job = lay_out(env, routine);
        staging_buffer buffer;
        const gemm_status status = staging_buffer_open(env, plan_in_buffer, &job, &buffer);
        if (status == GEMM_SUCCESS) {
            return run_in_buffer(env, &job, buffer);
        }
        split = smaller_pieces(env, routine);
        TRY(status == GEMM_OUT_OF_MEMORY && split.count > 0 ? GEMM_SUCCESS : status);
    }
    for (int i = 0; i < split.count; ++i) {
        TRY(run_staged_routine(env, &split.pieces[i]));
    }
    return has_real_diagonal(routine->routine) && type_parts(routine->x.p.type) == 2
               ? make_diagonal_real(env, &routine->x.p)
               : GEMM_SUCCESS;
}

static gemm_prediction predict_whole(const call_environment *env, const routine_problem *routine) {
    staged_routine job = lay_out(env, routine);
    const int64_t bytes = plan_in_buffer(env, &job, env->settings.workspace_limit, false);
    if (bytes == 0 && plan_in_buffer(env, &job, PINNED_STAGING_BYTES, true) == 0) {
        return (gemm_prediction){0};
    }
    const int64_t moved = job.array_bytes + transfer_bytes(&job.transfers[OPERAND_C]);
    return (gemm_prediction){.method = job.plan.longest.method,
                             .staged = true,
                             .workspace_bytes = (size_t)bytes,
                             .seconds = job.plan.seconds + (double)moved / LINK_RATE};
}

// NOLINTNEXTLINE(misc-no-recursion): each piece is smaller than its routine.
gemm_prediction predict_staged_routine(const call_environment *env, const routine_problem *routine) {
    if (routine->routine == GEMM_ROUTINE_GEMM) {
        return predict_problem(env, &routine->x.p);
    }
    gemm_prediction total = is_only_products(routine) ? (gemm_prediction){0} : predict_whole(env, routine);
    if (total.method != GEMM_METHOD_NONE) {
        return total;
    }
    const routine_pieces split =
        is_only_products(routine) ? split_routine(routine) : smaller_pieces(env, routine);
    double longest = 0;
    for (int i = 0; i < split.count; ++i) {
        const gemm_prediction piece = predict_staged_routine(env, &split.pieces[i]);
        total.method = piece.seconds > longest ? piece.method : total.method;
        longest = piece.seconds > longest ? piece.seconds : longest;
        total.workspace_bytes =
            piece.workspace_bytes > total.workspace_bytes ? piece.workspace_bytes : total.workspace_bytes;
        total.seconds += piece.seconds;
    }
    total.staged = true;
    return total;
}
