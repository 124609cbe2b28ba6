/* The one struct that goes down from the API to the kernels. */
#ifndef CROSSGEMM_PROBLEM_H
#define CROSSGEMM_PROBLEM_H

#include <crossgemm.h>

/* Column-major. `data` is the first matrix, or a table of pointers; NULL for an operand that is not read. */
typedef struct {
    const void *data;
    int64_t ld, stride;
    bool transposed, conjugated, is_table;
} gemm_matrix;

/* Squares of C, in units of INTEGER_TILE, that the integer path leaves to the native kernel. */
typedef struct {
    int32_t row, col;
} tile_index;

typedef struct {
    int32_t count;
    const tile_index *tiles;
} tile_list;

/* C = alpha A B + beta C, with m, n and batch at least 1. k is 0 exactly when alpha is. */
typedef struct {
    gemm_type type;
    int64_t m, n, k, batch;
    gemm_matrix a, b, c;
    double alpha[2], beta[2];
    /* With several slices, each `slice_k` of k has a C of its own; they follow one another, as in a batch. */
    int64_t slices, slice_k;
    const tile_list *only; /* on the device; NULL for all of C */
} gemm_problem;

#endif
