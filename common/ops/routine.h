/* A routine of level 3 in column-major form, and the smaller ones that it is made of. */
#ifndef CROSSGEMM_ROUTINE_H
#define CROSSGEMM_ROUTINE_H

#include "core/routines.h"
#include "core/structured.h"

/* An update has only the problem: its one product, or the first of its two. */
typedef struct {
    gemm_routine routine;
    structured_problem x;
    bool is_swapped;     /* A product's A is the caller's b. */
    bool has_one_factor; /* A rank-k update's B is its A. */
} routine_problem;

static inline bool is_of_rank_2k(gemm_routine routine) {
    return routine == GEMM_ROUTINE_HER2K || routine == GEMM_ROUTINE_SYR2K;
}

/* This is of C. */
static inline bool has_real_diagonal(gemm_routine routine) {
    return routine == GEMM_ROUTINE_HERK || routine == GEMM_ROUTINE_HER2K;
}

/* These are to be run in order. */
typedef struct {
    int count;
    routine_problem pieces[3];
} routine_pieces;

/* An update becomes its products, a symmetric factor two triangles, and a triangle two halves with a product
 * between them. With a k of 0, any routine is one product. */
routine_pieces split_routine(const routine_problem *whole);
/* Shares out the vectors that a square factor acts on. */
routine_pieces halve_vectors(const routine_problem *whole);

#endif
