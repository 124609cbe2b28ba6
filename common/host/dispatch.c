#include "dispatch.h"

#include "entries.h"
#include "run/run.h"
#include "run/wait.h"
#include "staging.h"
#include "tables.h"

#include <stdio.h>

/* Kernels read arrays in pinned host memory too slowly, but one scalar may be there. */
static bool reaches_scalar(const gemm_device *device, const gemm_scalar *scalar) {
    return scalar->address == NULL || device_addresses(device, scalar->address) ||
           backend_locate(device->index, scalar->address) == MEMORY_PINNED;
}

bool runs_in_place(const gemm_device *device, const gemm_problem *p) {
    return uses_arrays_in_place(device, p) && reaches_scalar(device, &p->alpha) &&
           reaches_scalar(device, &p->beta);
}

static gemm_status fetch_scalar(const call_environment *env, gemm_type type, gemm_scalar *scalar) {
    if (scalar->address != NULL) {
        const int64_t bytes =
            scalar->form == SCALAR_REAL ? scalar_size(result_type(type)) : element_size(result_type(type));
        union {
            double f64[2];
            float f32[2];
        } value;
        TRY(wait_for_stream(
            env->stream, "a call with an array or a stream-ordered scalar that the device cannot address"));
        TRY(backend_copy(&value, bytes, scalar->address, bytes, bytes, 1, env->stream));
        TRY(backend_synchronize(env->stream));
        *scalar = scalar_at(type, &value, scalar->form);
    }
    return GEMM_SUCCESS;
}

gemm_status fetch_scalars(const call_environment *env, gemm_problem *p) {
    TRY(fetch_scalar(env, p->type, &p->alpha));
    TRY(fetch_scalar(env, p->type, &p->beta));
    if (scalar_is_known_to_be(&p->alpha, 0)) {
        p->k = 0;
        p->a = p->b = (gemm_matrix){0};
    }
    return GEMM_SUCCESS;
}

gemm_status wait_for_host_arrays(const call_environment *env, const gemm_problem *p) {
    if (!env->device->shares_host_memory || reaches_arrays(env->device, p)) {
        return GEMM_SUCCESS;
    }
    bool capturing;
    TRY(backend_is_capturing(env->stream, &capturing));
    return capturing ? GEMM_SUCCESS : backend_synchronize(env->stream);
}

static gemm_status fail_part_way(void) {
    char cause[384];
    snprintf(cause, sizeof cause, "%s", gemm_last_error());
    return FAIL(GEMM_DEVICE_ERROR, "%s; part of C may have been updated", cause);
}

gemm_status status_of_steps(const call_environment *env, gemm_status status) {
    const bool invites_retry = status != GEMM_SUCCESS && status != GEMM_DEVICE_ERROR;
    return invites_retry && env->record->changed_c ? fail_part_way() : status;
}

gemm_status dispatch_problem(const call_environment *env, const gemm_problem *problem, bool swapped) {
    if (env->device->is_host && problem->c.is_table) {
        TRY(check_host_tables(problem, swapped));
    }
    if (runs_in_place(env->device, problem)) {
        return plan_and_run(env, problem);
    }
    gemm_problem known = *problem;
    TRY(fetch_scalars(env, &known));
    if (!problem_changes_c(&known)) {
        return GEMM_SUCCESS;
    }
    if (uses_arrays_in_place(env->device, &known)) {
        return plan_and_run(env, &known);
    }
    env->record->staged = true;
    const gemm_status status =
        known.c.is_table ? run_host_tables(env, &known, swapped) : run_staged(env, &known);
    return status != GEMM_SUCCESS && env->record->changed_c ? fail_part_way() : status;
}

gemm_prediction predict_problem(const call_environment *env, const gemm_problem *problem) {
    const bool copies_arrays = !uses_arrays_in_place(env->device, problem);
    if (copies_arrays && !problem->c.is_table) {
        return predict_staged(env, problem);
    }
    const gemm_plan *plan = cached_plan(env->plans, problem, env->device, &env->settings);
    return (gemm_prediction){.method = plan->method,
                             .staged = copies_arrays,
                             .workspace_bytes = (size_t)plan->workspace_bytes,
                             .seconds = plan->seconds,
                             .rejected_seconds = plan->seconds + plan->rejection_seconds};
}
