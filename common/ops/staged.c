#include "staged.h"

#include "host/dispatch.h"
#include "in_buffer.h"

static gemm_status execute_product(const executor *ex, const gemm_problem *problem) {
    if (!ex->is_dry_run) {
        return dispatch_problem(ex->env, problem, false);
    }
    const gemm_prediction step = predict_problem(ex->env, problem);
    add_step(ex, &(gemm_plan){.method = step.method,
                              .workspace_bytes = (int64_t)step.workspace_bytes,
                              .seconds = step.seconds});
    return GEMM_SUCCESS;
}

/* The only kernel that does not run within a buffer is MAKE_DIAGONAL_REAL. Copies of zeros can do its work.
 */
static gemm_status execute_kernel(const executor *ex, structured_step step,
                                  const structured_problem *problem) {
    const call_environment *env = ex->env;
    const gemm_problem *p = &problem->p;
    if (ex->is_dry_run) {
        return GEMM_SUCCESS;
    }
    if (device_reaches(env->device, p->c.data)) {
        TRY(backend_structured(step, problem, env->device, env->stream));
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

/* The columns of B and C are independent of one another. */
static gemm_status execute_columns(const executor *ex, normalised_call call, int64_t first, int64_t end) {
    call.b = column_block(call.b, first, end);
    call.c = column_block(call.c, first, end);
    return ex->routine(ex, &call);
}

static gemm_status execute_members(const executor *ex, normalised_call call, int64_t first, int64_t end) {
    call.a = batch_part(call.a, first, end);
    call.b = batch_part(call.b, first, end);
    call.c = batch_part(call.c, first, end);
    return ex->routine(ex, &call);
}

static gemm_status execute_routine(const executor *ex, const normalised_call *call) {
    /* Rank updates are made of products, which stage their own arrays, and GEADD cuts its own. */
    if (call->a.structure == GENERAL && call->pivots.count == 0) {
        return call->algorithm(ex, call);
    }
    bool fits;
    const gemm_status status = execute_in_buffer(ex, call, &fits);
    if (fits) {
        return status;
    }
    if (is_factorisation_call(call)) {
        return call->algorithm(ex, call);
    }
    if (call->c.batch > 1) {
        TRY(execute_members(ex, *call, 0, call->c.batch / 2));
        return execute_members(ex, *call, call->c.batch / 2, call->c.batch);
    }
    /* A leaf cannot be cut, and a reproducible result needs the whole of k in one product. */
    const bool can_cut_a = call->a.rows > LEAF_ORDER && ex->env->settings.math != GEMM_MATH_REPRODUCIBLE;
    const int64_t n = call->b.cols;
    /* B is cut until it is as narrow as A. Row swaps have no A. */
    if (n > max64(call->a.rows, 1) || (!can_cut_a && n > LEAF_ORDER)) {
        TRY(execute_columns(ex, *call, 0, ceil_div(n, 2)));
        return execute_columns(ex, *call, ceil_div(n, 2), n);
    }
    return can_cut_a ? call->algorithm(ex, call) : status;
}

static executor staged_executor(const call_environment *env) {
    return (executor){execute_product, execute_kernel, execute_routine, .env = env, .stages_arrays = true};
}

routine_plan plan_staged_routine(const call_environment *env, const normalised_call *call) {
    return dry_run(staged_executor(env), execute_routine, call);
}

gemm_status run_staged_routine(const call_environment *env, const normalised_call *call) {
    /* The executor has no workspace of its own, so its plan has nothing to choose. */
    routine_plan plan = {0};
    executor ex = staged_executor(env);
    ex.plan = &plan;
    return execute_routine(&ex, call);
}
