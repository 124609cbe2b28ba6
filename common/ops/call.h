/* A call of any routine, as the algorithms take it, and its form for the planner and the kernels. */
#ifndef CROSSGEMM_OPS_CALL_H
#define CROSSGEMM_OPS_CALL_H

#include "core/factor.h"
#include "core/view.h"

typedef struct executor executor;
typedef struct normalised_call normalised_call;

/* Takes a call apart into steps, and hands each to the executor. */
typedef gemm_status routine_algorithm(const executor *ex, const normalised_call *call);

/* The table of routines names each one's algorithm. */
#define DECLARE_ALGORITHM(routine, algorithm, ...) routine_algorithm algorithm;
FOR_EACH_ROUTINE(DECLARE_ALGORITHM)

/* A is m x k, B is k x n and C is m x n. A square factor is always A: a call that has it on the right is
 * transposed. The B of a solve is its C, and so is GEADD's. In a factorisation all three are the same. */
struct normalised_call {
    routine_algorithm *algorithm;
    gemm_scalar alpha;
    matrix_view a, b;
    gemm_scalar beta;
    matrix_view c;
    pivot_list pivots;
};

static inline bool is_factorisation_call(const normalised_call *call) {
    return call->algorithm == getrf_algorithm || call->algorithm == potrf_algorithm;
}

/* With an alpha or a k of 0, every routine is C = beta C, and A and B must not be read. */
static inline normalised_call scaling_of_c(const normalised_call *call) {
    const matrix_view none = {.type = call->a.type};
    return (normalised_call){product_algorithm, real_scalar(0), none, none, call->beta, .c = call->c};
}

/* Gives the call whose EXPAND_SQUARE or EXPAND_TRIANGLE step writes all of A to `expanded`. */
static inline normalised_call expansion_of(const normalised_call *call, matrix_view expanded) {
    normalised_call expansion = *call;
    expansion.c = expanded;
    return expansion;
}

static inline bool is_plain_product(const normalised_call *call) {
    return call->algorithm == product_algorithm && call->c.structure != HERMITIAN;
}

/* Gives the call as if it were a product of general matrices. The kernels write C by columns, so a C that
 * lies by rows is computed as C^T = B^T A^T. */
static inline gemm_problem problem_of(const normalised_call *call) {
    const bool by_rows = call->c.array.transposed;
    const matrix_view c = by_rows ? transposed(call->c) : call->c;
    /* The A of a mixed product may be real. */
    gemm_problem problem = {.type = type_parts(c.type) == 2 ? c.type : call->a.type,
                            .fill = c.fill,
                            .m = c.rows,
                            .n = c.cols,
                            .k = call->a.cols,
                            .batch = c.batch,
                            .c = c.array,
                            .slices = 1,
                            .alpha = call->alpha,
                            .beta = call->beta};
    if (problem.k > 0) {
        problem.a = (by_rows ? transposed(call->b) : call->a).array;
        problem.b = (by_rows ? transposed(call->a) : call->b).array;
    }
    return problem;
}

static inline structured_problem structured_problem_of(const normalised_call *call) {
    const bool by_rows = call->c.array.transposed;
    return (structured_problem){.p = problem_of(call),
                                .is_left = !by_rows,
                                .is_lower = (call->a.fill == GEMM_LOWER) != by_rows,
                                .diagonal = call->a.diagonal};
}

#endif
