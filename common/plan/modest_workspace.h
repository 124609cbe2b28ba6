/* A call keeps its workspace within the size of its own matrices, wherever that costs little time. */
#ifndef CROSSGEMM_MODEST_WORKSPACE_H
#define CROSSGEMM_MODEST_WORKSPACE_H

#include "core/problem.h"

#include <math.h>

/* A plan within the modest workspace is taken if it needs less than this many times the fastest plan's time.
 * That is the time with a survey. Encoding in one read holds all of a chunk's planes at once, and serves only
 * some data, so it is no reason to take more memory. */
#define MODEST_SLOWDOWN 1.03

/* Gives the size of a batch's factors. They may all be one matrix. */
static inline double bytes_of_factor(const gemm_matrix *x, gemm_type type, int64_t rows, int64_t cols,
                                     int64_t batch) {
    const int64_t count = x->stride == 0 && !x->is_table ? 1 : batch;
    return (double)rows * (double)cols * (double)count * (double)element_size(type);
}

static inline double bytes_of_result(const gemm_problem *p) {
    return (double)p->m * (double)p->n * (double)p->batch * (double)element_size(result_type(p->type));
}

/* Up to 512 MiB is modest for any call. The upper bound keeps the conversion in range. */
static inline int64_t modest_workspace(double bytes_of_matrices) {
    return (int64_t)fmin(fmax(bytes_of_matrices, 0x1p29), 0x1p62);
}

#endif
