#ifndef CROSSGEMM_CPU_REPRODUCIBLE_H
#define CROSSGEMM_CPU_REPRODUCIBLE_H

#include "core/problem.h"

enum { TILE = 32 };

/* A tile's entries of op(A) op(B), by column, row and part. */
typedef double tile_sums[TILE][TILE][2];

__extension__ typedef __int128 wide_integer;
/* Up to TILE entries of a vector, scaled and rounded to integers, by part. */
typedef int64_t rounded_terms[2][TILE];

typedef struct {
    wide_integer exact[TILE][TILE][2];
    rounded_terms rows[TILE];
} reproducible_scratch;

/* Computes the sums as docs/accuracy.md specifies, for a problem of at most one tile. */
void reproducible_sums(const gemm_problem *tile, int norm_bits, reproducible_scratch *scratch,
                       tile_sums sums);

#endif
