#include "routine.h"

#include "core/subproblem.h"

static routine_problem product_piece(gemm_problem p) {
    return (routine_problem){.routine = GEMM_ROUTINE_GEMM, .x = {.p = p}};
}

static gemm_matrix adjoint(gemm_matrix x, gemm_type type, bool conjugates) {
    x.transposed = !x.transposed;
    x.conjugated = x.conjugated != (conjugates && type_parts(type) == 2);
    return x;
}

/* The second product is the adjoint of the first. */
static routine_pieces split_rank_2k(const gemm_problem *first, bool is_hermitian) {
    gemm_problem second = *first;
    second.a = adjoint(first->b, first->type, is_hermitian);
    second.b = adjoint(first->a, first->type, is_hermitian);
    second.beta = real_scalar(1);
    if (is_hermitian) {
        second.alpha.value[1] = -first->alpha.value[1];
        second.alpha.form = SCALAR_CONJUGATE;
    }
    return (routine_pieces){2, {product_piece(*first), product_piece(second)}};
}

static routine_pieces split_symmetric(const routine_problem *whole) {
    const routine_problem stored = {.routine = GEMM_ROUTINE_TRMM, .x = whole->x};
    routine_problem mirrored = stored;
    gemm_problem *p = &mirrored.x.p;
    *(whole->x.is_left ? &p->a : &p->b) =
        adjoint(*square_of(&whole->x), p->type, whole->routine == GEMM_ROUTINE_HEMM);
    p->beta = real_scalar(1);
    mirrored.x.is_lower = !whole->x.is_lower;
    mirrored.x.diagonal = DIAGONAL_ZEROS;
    return (routine_pieces){2, {stored, mirrored}};
}

/* This is a run of each vector's entries. */
typedef struct {
    int64_t first, count;
} entry_run;

/* Gives what the vectors' entries `from` contribute to their entries `to`, with the whole's scalars. */
static gemm_problem contribution(const structured_problem *x, entry_run from, entry_run to) {
    const gemm_problem *p = &x->p;
    gemm_problem part = x->is_left ? subproblem(p, (problem_extent){.m = to.first, .k = from.first},
                                                (problem_extent){to.count, p->n, from.count, 1})
                                   : subproblem(p, (problem_extent){.n = to.first, .k = from.first},
                                                (problem_extent){p->m, to.count, from.count, 1});
    part.beta = p->beta;
    return part;
}

static routine_problem diagonal_piece(const routine_problem *whole, entry_run run) {
    routine_problem piece = *whole;
    piece.x.p = contribution(&whole->x, run, run);
    return piece;
}

static routine_pieces split_triangle(const routine_problem *whole) {
    const int64_t order = whole->x.p.k;
    /* Large halves are made of the int8 kernels' whole tiles. */
    const int64_t half =
        round_up64(order / 2, order > (int64_t)16 * LEAF_ORDER ? 4 * LEAF_ORDER : LEAF_ORDER);
    const entry_run halves[2] = {{0, half}, {half, order - half}};
    const entry_run source = halves[!runs_forwards(&whole->x)];
    const entry_run target = halves[runs_forwards(&whole->x)];
    const routine_problem of_source = diagonal_piece(whole, source);
    routine_problem of_target = diagonal_piece(whole, target);
    gemm_problem between = contribution(&whole->x, source, target);
    if (whole->routine == GEMM_ROUTINE_TRMM) {
        /* The source goes last, since its result may overwrite it. */
        between.beta = real_scalar(1);
        return (routine_pieces){3, {of_target, product_piece(between), of_source}};
    }
    between.beta = between.alpha;
    between.alpha = real_scalar(-1);
    of_target.x.p.alpha = real_scalar(1);
    return (routine_pieces){3, {of_source, product_piece(between), of_target}};
}

routine_pieces split_routine(const routine_problem *whole) {
    if (whole->x.p.k == 0 || !has_b(whole->routine)) {
        return (routine_pieces){1, {product_piece(whole->x.p)}};
    }
    if (is_of_rank_2k(whole->routine)) {
        return split_rank_2k(&whole->x.p, whole->routine == GEMM_ROUTINE_HER2K);
    }
    return has_triangular_factor(whole->routine) ? split_triangle(whole) : split_symmetric(whole);
}

routine_pieces halve_vectors(const routine_problem *whole) {
    const gemm_problem *p = &whole->x.p;
    const int64_t half = ceil_div(vectors_of(&whole->x), 2);
    const problem_extent from = whole->x.is_left ? (problem_extent){.n = half} : (problem_extent){.m = half};
    routine_pieces halves = {2, {*whole, *whole}};
    halves.pieces[0].x.p = problem_before(p, from);
    halves.pieces[1].x.p = subproblem(p, from, (problem_extent){p->m, p->n, p->k, 1});
    return halves;
}
