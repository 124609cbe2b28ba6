/* The steps of level 3 that are not general products, in the form that their kernels take. */
#ifndef CROSSGEMM_STRUCTURED_H
#define CROSSGEMM_STRUCTURED_H

#include "problem.h"
#include "sizes.h"

/* The recursions halve a triangle until it is a leaf: a triangle of at most this order, which one kernel
 * takes. */
enum { LEAF_ORDER = 64 };
/* A block of that kernel applies the leaf to this many vectors at a time. */
enum { LEAF_VECTORS = 32 };

/* What a triangle's diagonal is taken to be. DIAGONAL_REAL ignores the imaginary parts that are stored. */
typedef enum { DIAGONAL_STORED, DIAGONAL_REAL, DIAGONAL_ONES, DIAGONAL_ZEROS } diagonal_kind;

/* A product with a square factor T of order k, of which only one triangle is stored. On the left, T is the
 * problem's A, and acts on the columns of B. On the right, T is its B, and acts on the rows of A. Those
 * columns or rows are called the vectors, and C may be the same array. */
struct structured_problem {
    gemm_problem p;
    bool is_left;
    bool is_lower; /* T is lower triangular once its op has been applied. */
    diagonal_kind diagonal;
    const int32_t *only_if; /* EXPAND_SQUARE does nothing if this is the address of a 0 in device memory. */
};

typedef enum {
    /* C = alpha T B + beta C, or the same on the right, for a triangular leaf. */
    MULTIPLY_LEAF,
    /* C = alpha T^-1 C, or the same on the right, by substitution. */
    SOLVE_LEAF,
    /* C becomes T with both triangles filled in: Hermitian with DIAGONAL_REAL, and otherwise symmetric. */
    EXPAND_SQUARE,
    /* C becomes T, with zeros in the other triangle. */
    EXPAND_TRIANGLE,
    /* C was computed as alpha T B with those zeros, each of which made a NaN if it met a NaN or an infinity.
     * The entries of C that are not finite are computed again without the zeros. */
    MEND_PRODUCT,
    /* The imaginary parts of C's diagonal become 0. */
    MAKE_DIAGONAL_REAL,
    /* C becomes 0 if alpha, which only the device knows, is 0. */
    CLEAR_IF_ALPHA_IS_ZERO,
    /* C = alpha T + beta C, where T stands for a general matrix of the size of C. */
    ADD_MATRIX
} structured_step;

GEMM_INLINE const gemm_matrix *square_of(const structured_problem *x) {
    return x->is_left ? &x->p.a : &x->p.b;
}

GEMM_INLINE int64_t vectors_of(const structured_problem *x) {
    return x->is_left ? x->p.n : x->p.m;
}

/* A leaf's blocks are half full as long as each can have a compute unit to itself. */
static inline int64_t leaf_blocks(const structured_problem *x, int compute_units) {
    const int64_t half_full = ceil_div(vectors_of(x), LEAF_VECTORS / 2);
    return half_full * x->p.batch <= compute_units ? half_full : ceil_div(half_full, 2);
}

/* Whether substitution goes from a vector's first entry to its last. */
GEMM_INLINE bool runs_forwards(const structured_problem *x) {
    return x->is_left == x->is_lower;
}

/* Entry (row, col) of a matrix is element first + row * down + col * across of its array. */
typedef struct {
    int64_t first, down, across;
} entry_steps;

/* The leaf kernels know only a lower triangle on the left. These steps make every other case look like one,
 * by transposing the matrices, or reading them backwards, or both. */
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
