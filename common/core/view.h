/* A matrix as an algorithm sees it: its sizes, its structure and the array behind it. A part of a view is a
 * view, and so is its transpose. No function here touches the entries. */
#ifndef CROSSGEMM_VIEW_H
#define CROSSGEMM_VIEW_H

#include "routines.h"
#include "structured.h"
#include "subproblem.h"

/* The sizes and the fill are those after the array's transposition. */
typedef struct {
    gemm_matrix array;
    gemm_type type;
    int64_t rows, cols, batch;
    matrix_structure structure;
    gemm_fill fill; /* Entries outside the fill are neither read nor written. */
    diagonal_kind diagonal;
} matrix_view;

static inline matrix_view transposed(matrix_view x) {
    const int64_t rows = x.rows;
    x.rows = x.cols;
    x.cols = rows;
    x.array.transposed = !x.array.transposed;
    x.fill = transposed_fill(x.fill);
    return x;
}

static inline matrix_view conjugated(matrix_view x) {
    x.array.conjugated = x.array.conjugated != (type_parts(x.type) == 2);
    return x;
}

/* Gives X^H if `structure` is HERMITIAN, and otherwise X^T. */
static inline matrix_view adjoint(matrix_view x, matrix_structure structure) {
    return transposed(structure == HERMITIAN ? conjugated(x) : x);
}

/* Gives one triangle of a square matrix. */
static inline matrix_view triangle(matrix_view x, gemm_fill fill, diagonal_kind diagonal) {
    x.structure = TRIANGULAR;
    x.fill = fill;
    x.diagonal = diagonal;
    return x;
}

/* Gives the general matrix of `rows` by `cols` whose first entry is X(row, col). */
static inline matrix_view submatrix(matrix_view x, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    return (matrix_view){matrix_from(x.array, x.type, row, col, 0), x.type, rows, cols, .batch = x.batch};
}

/* Gives a general matrix in `memory`, with the size and the op of X, and no gaps. */
static inline matrix_view packed_like(matrix_view x, const void *memory) {
    x = submatrix(x, 0, 0, x.rows, x.cols);
    x.array.data = memory;
    x.array.ld = x.array.transposed ? x.cols : x.rows;
    return x;
}

static inline matrix_view row_block(matrix_view x, int64_t first, int64_t end) {
    return submatrix(x, first, 0, end - first, x.cols);
}

static inline matrix_view column_block(matrix_view x, int64_t first, int64_t end) {
    return submatrix(x, 0, first, x.rows, end - first);
}

/* Gives some of a batch's matrices. */
static inline matrix_view batch_part(matrix_view x, int64_t first, int64_t end) {
    x.array = matrix_from(x.array, x.type, 0, 0, first);
    x.batch = end - first;
    return x;
}

/* A square block on the diagonal keeps the structure of the whole. */
static inline matrix_view diagonal_block(matrix_view x, int64_t first, int64_t end) {
    x.array = matrix_from(x.array, x.type, first, first, 0);
    x.rows = x.cols = end - first;
    return x;
}

typedef struct {
    matrix_view a11, a12, a21, a22;
} matrix_quadrants;

/* Cuts a square matrix so that A11 has order n1. */
static inline matrix_quadrants quadrants(matrix_view a, int64_t n1) {
    const int64_t n2 = a.rows - n1;
    return (matrix_quadrants){diagonal_block(a, 0, n1), submatrix(a, 0, n1, n1, n2),
                              submatrix(a, n1, 0, n2, n1), diagonal_block(a, n1, a.rows)};
}

#endif
