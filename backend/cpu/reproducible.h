#ifndef CROSSGEMM_CPU_REPRODUCIBLE_H
#define CROSSGEMM_CPU_REPRODUCIBLE_H

#include "core/problem.h"

enum { TILE = 32 };

/* These are a tile's entries of op(A) op(B), by column, row and part. */
typedef double tile_sums[TILE][TILE][2];

/* Computes them as docs/accuracy.md specifies, for a problem of at most one tile. */
void reproducible_sums(const gemm_problem *tile, int norm_bits, tile_sums sums);

#endif
