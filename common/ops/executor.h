/* What an algorithm is written against. An algorithm only names its steps. The executor runs them on the
 * device (on_device.c) or through buffers (staged.c), and in a dry run it only adds up their plans. So
 * planning and running cannot disagree. */
#ifndef CROSSGEMM_OPS_EXECUTOR_H
#define CROSSGEMM_OPS_EXECUTOR_H

#include "call.h"
#include "core/error.h"
#include "run/environment.h"

struct executor {
    gemm_status (*product)(const executor *ex, const gemm_problem *problem);
    gemm_status (*kernel)(const executor *ex, structured_step step, const structured_problem *problem);
    /* An algorithm recurses, or calls another routine, through this function. */
    routine_algorithm *routine;

    const call_environment *env;
    routine_plan *plan; /* A dry run fills it, and a real run follows it. */
    bool is_dry_run, stages_arrays;
    /* Algorithms keep the workspace's first `reserved_bytes`. The steps may use the next `workspace_bytes`.
     */
    char *workspace;
    int64_t reserved_bytes, workspace_bytes;
};

/* C = alpha A B + beta C, for a general A and B. */
gemm_status multiply(const executor *ex, gemm_scalar alpha, matrix_view a, matrix_view b, gemm_scalar beta,
                     matrix_view c);
/* C = alpha A B + beta C, for a triangular A. C may be B. */
gemm_status multiply_triangle(const executor *ex, gemm_scalar alpha, matrix_view a, matrix_view b,
                              gemm_scalar beta, matrix_view c);
/* B = alpha A^-1 B, for a triangular A. */
gemm_status solve(const executor *ex, gemm_scalar alpha, matrix_view a, matrix_view b);

/* Runs one of the kernels of core/structured.h on the call's matrices. */
gemm_status apply_kernel(const executor *ex, structured_step step, const normalised_call *call);
/* Rounding can leave imaginary parts on the diagonal of a Hermitian C. Any other C is left alone. */
gemm_status make_diagonal_real(const executor *ex, const normalised_call *call);

/* Sets aside room in the executor's workspace for a general matrix that has the size and the layout of
 * `like`. Only a dry run can fail for lack of room. */
gemm_status reserve_matrix(executor *ex, matrix_view like, matrix_view *reserved);
/* Runs the first algorithm, which writes A out in the workspace, if it is predicted to beat the second. */
gemm_status expand_if_faster(const executor *ex, const normalised_call *call, routine_algorithm *by_expansion,
                             routine_algorithm *otherwise);

/* Says where to cut a triangle that is larger than a leaf. */
static inline int64_t cutting_point(int64_t order) {
    /* Large halves are made of the int8 kernels' whole tiles. */
    return round_up64(order / 2, order > (int64_t)16 * LEAF_ORDER ? 4 * LEAF_ORDER : LEAF_ORDER);
}

/* The remaining functions are for executors. */

/* Gives the part of the workspace that a step may use. */
static inline char *free_workspace(const executor *ex) {
    return ex->workspace != NULL ? ex->workspace + ex->reserved_bytes : NULL;
}

/* Adds the plan of one step to the plan of a dry run. */
void add_step(const executor *ex, const gemm_plan *step);
/* Gives the plan of the call. If the workspace is too small, its longest step has GEMM_METHOD_NONE. */
routine_plan dry_run(executor ex, routine_algorithm *algorithm, const normalised_call *call);

#endif
