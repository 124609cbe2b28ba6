/* Cutting a product into smaller products, for split-k, for staging and for the integer path's chunks. */
#ifndef CROSSGEMM_SUBPROBLEM_H
#define CROSSGEMM_SUBPROBLEM_H

#include "problem.h"
#include "sizes.h"
#include "triangle.h"
#include "types.h"

/* A size or a position in each of a problem's four dimensions. */
typedef struct {
    int64_t m, n, k, batch;
} problem_extent;

/* Gives the array that starts at entry (row, col) of op(X), in matrix number `index` of the batch. */
static inline gemm_matrix matrix_from(gemm_matrix matrix, gemm_type type, int64_t row, int64_t col,
                                      int64_t index) {
    const int64_t offset = matrix.transposed ? row * matrix.ld + col : col * matrix.ld + row;
    if (matrix.is_table) {
        matrix.data = (const void *const *)matrix.data + index;
        matrix.stride += offset;
    } else if (matrix.data != NULL) {
        matrix.data = (const char *)matrix.data + (offset + index * matrix.stride) * element_size(type);
    }
    return matrix;
}

/* Gives the part of a product that starts `at` and has at most `size`. A part that starts later along k adds
 * to C. A triangular C must be cut into equal squares: those on the diagonal stay triangles, the others are
 * full, and the caller skips those outside the triangle. */
static inline gemm_problem subproblem(const gemm_problem *whole, problem_extent at, problem_extent size) {
    gemm_problem part = *whole;
    part.m = min64(size.m, whole->m - at.m);
    part.n = min64(size.n, whole->n - at.n);
    part.k = min64(size.k, whole->k - at.k);
    part.batch = min64(size.batch, whole->batch - at.batch);
    part.a = matrix_from(whole->a, whole->type, at.m, at.k, at.batch);
    part.b = matrix_from(whole->b, whole->type, at.k, at.n, at.batch);
    part.c = matrix_from(whole->c, result_type(whole->type), at.m, at.n, at.batch);
    if (at.k > 0) {
        part.beta = real_scalar(1);
    }
    part.fill = at.m == at.n ? whole->fill : GEMM_FULL;
    part.terms = at.m + at.n + at.k == 0 ? whole->terms : ALL_TERMS;
    return part;
}

/* Gives one product of a batch. If there are tables, the host must be able to read them. */
static inline gemm_problem batch_member(const gemm_problem *whole, int64_t index) {
    const problem_extent at = {0, 0, 0, index};
    const problem_extent size = {whole->m, whole->n, whole->k, 1};
    gemm_problem one = subproblem(whole, at, size);
    gemm_matrix *const arrays[] = {&one.a, &one.b, &one.c};
    for (int i = 0; i < 3; ++i) {
        gemm_matrix *x = arrays[i];
        if (x->is_table) {
            x->data = *(const char *const *)x->data +
                      x->stride * element_size(i < 2 ? one.type : result_type(one.type));
            x->is_table = false;
        }
        x->stride = 0;
    }
    return one;
}

/* Gives the rows before `from.m`, or the columns before `from.n`, of a full C. One of those two must be 0. */
static inline gemm_problem problem_before(const gemm_problem *whole, problem_extent from) {
    gemm_problem part = *whole;
    part.m = from.m > 0 ? from.m : whole->m;
    part.n = from.n > 0 ? from.n : whole->n;
    return part;
}

#endif
