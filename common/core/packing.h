/* The sizes of packed operands: aligned copies of A and B in the workspace, made by kernels/pack.h. */
#ifndef CROSSGEMM_PACKING_H
#define CROSSGEMM_PACKING_H

#include "problem.h"
#include "sizes.h"
#include "types.h"

/* k is padded so that each row of A and column of B starts on a multiple of 128 bytes. */
static inline int64_t packed_k(const gemm_problem *problem) {
    return round_up64(problem->k, 128 / element_size(problem->type));
}

/* Side 0 is A, and side 1 is B. */
static inline int64_t packed_matrices(const gemm_problem *problem, int side) {
    const gemm_matrix *x = side == 0 ? &problem->a : &problem->b;
    return x->is_table || x->stride != 0 ? problem->batch : 1;
}

static inline double packed_bytes(const gemm_problem *problem, int side) {
    const int64_t lines = side == 0 ? problem->m * type_parts(problem->type) : problem->n;
    return (double)lines * (double)packed_matrices(problem, side) * (double)packed_k(problem) *
           (double)element_size(problem->type);
}

#endif
