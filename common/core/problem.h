/* The one struct that goes down from the API to the kernels. */
#ifndef CROSSGEMM_PROBLEM_H
#define CROSSGEMM_PROBLEM_H

#include "k_range.h"
#include "types.h"

/* A column-major array. `data` is the first matrix or a table of pointers, and is NULL if it is not read. */
typedef struct {
    const void *data;
    int64_t ld;
    /* A table has no use for a stride, so for one this counts elements from each of its pointers to the
     * matrix. */
    int64_t stride;
    bool transposed, conjugated, is_table;
} gemm_matrix;

/* How a number in memory gives a scalar. A real one has no imaginary part to read. */
typedef enum { SCALAR_AS_GIVEN, SCALAR_REAL, SCALAR_CONJUGATE } scalar_form;

/* This is alpha or beta. With an address, it is read in stream order, and the host does not know its value.
 */
typedef struct {
    double value[2];
    const void *address;
    scalar_form form;
} gemm_scalar;

/* The tiles of INTEGER_TILE by INTEGER_TILE that the integer path leaves to the native kernel. */
typedef struct {
    int32_t row, col;
    /* Its other terms are zero. The start keeps the operands' alignment. */
    k_range range;
} listed_tile;

typedef struct {
    int32_t count;
    const listed_tile *tiles;
} tile_list;

/* C = alpha A B + beta C. k is 0 exactly when alpha is known to be, and a C with a fill is square. */
typedef struct {
    gemm_type type;
    gemm_fill fill;
    int64_t m, n, k, batch;
    gemm_matrix a, b, c;

    /* With several slices, each `slice_k` of k has a C of its own; they follow one another, as in a batch. */
    int64_t slices, slice_k;
    /* Unless this is NULL, only the tiles on these lists are computed. They are in device memory, and each
     * matrix has one. A batch with lists has one slice. */
    const tile_list *only;
    /* These come last, since a kernel may never read them. */
    gemm_scalar alpha, beta;
} gemm_problem;

static inline gemm_scalar real_scalar(double value) {
    const gemm_scalar scalar = {{value, 0}, NULL, SCALAR_AS_GIVEN};
    return scalar;
}

/* Reads alpha or beta of a product of `type` from host memory. */
static inline gemm_scalar scalar_at(gemm_type type, const void *address, scalar_form form) {
    gemm_scalar scalar = real_scalar(load_scalar(result_type(type), address, 0));
    if (type_parts(type) == 2 && form != SCALAR_REAL) {
        scalar.value[1] = (form == SCALAR_CONJUGATE ? -1 : 1) * load_scalar(type, address, 1);
    }
    return scalar;
}

static inline bool scalar_is_known_to_be(const gemm_scalar *scalar, double value) {
    return scalar->address == NULL && scalar->value[0] == value && scalar->value[1] == 0;
}

static inline bool problem_may_read_c(const gemm_problem *p) {
    return !scalar_is_known_to_be(&p->beta, 0);
}

static inline bool problem_has_tables(const gemm_problem *p) {
    return p->a.is_table || p->b.is_table || p->c.is_table;
}

/* Whether the columns of B are the rows of A, or their conjugates. */
static inline bool problem_is_gram(const gemm_problem *p) {
    return p->a.data == p->b.data && p->a.data != NULL && p->m == p->n && p->a.ld == p->b.ld &&
           p->a.stride == p->b.stride && p->a.transposed != p->b.transposed && !problem_has_tables(p);
}

/* Only a problem for which this holds may be planned or run. */
static inline bool problem_changes_c(const gemm_problem *p) {
    return p->m > 0 && p->n > 0 && p->batch > 0 && (p->k > 0 || !scalar_is_known_to_be(&p->beta, 1));
}

#endif
