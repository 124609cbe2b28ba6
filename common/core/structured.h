/* Products with a square factor of which only one triangle is stored, and the steps of level 3 that are not
 * products. */
#ifndef CROSSGEMM_STRUCTURED_H
#define CROSSGEMM_STRUCTURED_H

#include "problem.h"

/* A triangle is halved until it is a leaf, of at most this order, which one kernel takes. */
enum { LEAF_ORDER = 64 };

typedef enum { DIAGONAL_STORED, DIAGONAL_REAL, DIAGONAL_ONES, DIAGONAL_ZEROS } diagonal_kind;

/* The square T is the problem's A if it is on the left, and otherwise its B. Its order is k. The other
 * factor's columns, or its rows on the right, are the vectors that T acts on, and may be C's own. */
typedef struct {
    gemm_problem p;
    bool is_left;
    bool is_lower; /* This is T's triangle after any transposition. */
    diagonal_kind diagonal;
} structured_problem;

typedef enum {
    /* C = alpha T B + beta C, or the same on the right, for a triangular leaf. */
    MULTIPLY_LEAF,
    /* C = alpha T^-1 C, or the same on the right, by substitution. */
    SOLVE_LEAF,
    /* C becomes all of T, which is Hermitian if its diagonal is DIAGONAL_REAL, and otherwise symmetric. */
    EXPAND_SQUARE,
    /* The imaginary parts of C's diagonal become 0. */
    MAKE_DIAGONAL_REAL,
    /* C becomes 0 if alpha is. */
    CLEAR_IF_ALPHA_IS_ZERO
} structured_step;

GEMM_INLINE const gemm_matrix *square_of(const structured_problem *x) {
    return x->is_left ? &x->p.a : &x->p.b;
}

GEMM_INLINE int64_t vectors_of(const structured_problem *x) {
    return x->is_left ? x->p.n : x->p.m;
}

/* Whether the later entries of a vector depend on the earlier ones. */
GEMM_INLINE bool runs_forwards(const structured_problem *x) {
    return x->is_left == x->is_lower;
}

/* Where the entries of a matrix are, counted in elements from its start. */
typedef struct {
    int64_t first, down, across;
} entry_steps;

/* Every leaf is a lower triangle on the left, once its matrices are transposed, or read backwards, or both.
 */
GEMM_INLINE entry_steps leaf_steps(const structured_problem *x, const gemm_matrix *matrix, bool is_square) {
    const bool down_is_contiguous = matrix->transposed != x->is_left;
    entry_steps steps = {0, down_is_contiguous ? 1 : matrix->ld, down_is_contiguous ? matrix->ld : 1};
    if (!runs_forwards(x)) {
        steps.first = (x->p.k - 1) * (steps.down + (is_square ? steps.across : 0));
        steps.down = -steps.down;
        steps.across = is_square ? -steps.across : steps.across;
    }
    return steps;
}

#endif
