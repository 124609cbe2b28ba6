/* A product in column-major form, as the planner and the kernels take it. */
#ifndef CROSSGEMM_PROBLEM_H
#define CROSSGEMM_PROBLEM_H

#include "k_range.h"
#include "types.h"

/* A column-major array and its op. `data` is the batch's first matrix, or a table of pointers to the
 * matrices. It is NULL if the array is not used. */
typedef struct {
    const void *data;
    int64_t ld;
    /* The elements from one matrix of a batch to the next; in a table, from each pointer to its matrix. */
    int64_t stride;
    bool transposed, conjugated, is_table;
} gemm_matrix;

/* How to read alpha or beta from memory. SCALAR_REAL reads no imaginary part. */
typedef enum { SCALAR_AS_GIVEN, SCALAR_REAL, SCALAR_CONJUGATE } scalar_form;

/* alpha or beta. If it has an address, the device reads it in stream order, and the host does not know its
 * value. */
typedef struct {
    double value[2];
    const void *address;
    scalar_form form;
} gemm_scalar;

/* A tile of C, INTEGER_TILE on a side, that the integer path leaves to the native kernel. */
typedef struct {
    int32_t row, col;
    /* The terms outside this range of k are zero. The range starts where the operands keep their alignment.
     */
    k_range range;
} listed_tile;

typedef struct {
    int32_t count;
    const listed_tile *tiles;
} tile_list;

/* Where a triangular factor has its zeros, as they are seen from C: an entry's terms end at its own row or
 * column, or start there. The zeros are stored, so a kernel is free to skip them or not. */
typedef enum { ALL_TERMS, TERMS_TO_ROW, TERMS_FROM_ROW, TERMS_TO_COL, TERMS_FROM_COL } term_pattern;

typedef struct structured_problem structured_problem;

/* C = alpha A B + beta C. k is 0 exactly when alpha is known to be, and a C with a fill is square. */
typedef struct {
    gemm_type type;
    gemm_fill fill;
    int64_t m, n, k, batch;
    gemm_matrix a, b, c;

    /* With split-k, each slice sums `slice_k` terms into a C of its own. Those follow one another, as in a
     * batch. */
    int64_t slices, slice_k;
    /* If not NULL, only the listed tiles are computed. There is one list for each matrix of the batch, in
     * device memory. A batch with lists cannot use split-k. */
    const tile_list *only;
    term_pattern terms;
    /* The stream's previous kernel writes no entry that this product uses, and reads none of its C. The tiled
     * kernel may then run beside it. */
    bool is_independent;
    /* If not NULL, the array of a Hermitian or symmetric factor is still to be written, by this EXPAND_SQUARE
     * step. The integer path reads the stored triangle instead, and runs the step only if the data needs it.
     */
    const structured_problem *expansion;
    /* The scalars come last in the kernels' parameters, since some kernels never read them. */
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

static inline bool scalar_is_known_real(const gemm_scalar *scalar) {
    return scalar->address == NULL && scalar->value[1] == 0;
}

static inline bool problem_has_real_scalars(const gemm_problem *p) {
    return scalar_is_known_real(&p->alpha) && scalar_is_known_real(&p->beta);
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
