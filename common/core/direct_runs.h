/* A lane of the direct kernel can load 16-bit entries that are neighbours in memory as one run: along k, or
 * down the rows of A. With runs down the rows, it stores its rows of C as a run too. */
#ifndef CROSSGEMM_DIRECT_RUNS_H
#define CROSSGEMM_DIRECT_RUNS_H

#include "problem.h"
#include "tiling.h"

typedef enum { NO_RUNS, RUNS_ALONG_K, RUNS_DOWN_ROWS, RUNS_DOWN_ROWS_AND_ALONG_B } direct_runs;
enum { K_RUN_LENGTH = 4 };

/* Gives the most rows of a tile that one lane holds. Every matrix instruction spreads a warp's tile over at
 * least 8 rows of lanes. */
static inline int most_lane_rows(const gemm_tiling *tiling) {
    return tiling->kind == TILING_WARP ? tiling->m / 8 : tiling->m;
}

/* Whether every run of `length` elements in the array's lines is whole, and aligned to its own size. */
static inline bool has_whole_runs(const gemm_matrix *x, int64_t line, int length, int element_bytes) {
    return !x->is_table && (x->ld | x->stride | line) % length == 0 &&
           (uintptr_t)x->data % (uintptr_t)(length * element_bytes) == 0;
}

static inline direct_runs runs_of(const gemm_problem *p, const gemm_tiling *tiling) {
    if (tiling->type != GEMM_TYPE_F16) {
        return NO_RUNS;
    }
    const bool along_b = !p->b.transposed && has_whole_runs(&p->b, p->k, K_RUN_LENGTH, 2);
    if (p->a.transposed) {
        return along_b && has_whole_runs(&p->a, p->k, K_RUN_LENGTH, 2) ? RUNS_ALONG_K : NO_RUNS;
    }
    const int rows = most_lane_rows(tiling);
    if (rows > 1 && p->fill == GEMM_FULL && has_whole_runs(&p->a, p->m, rows, 2) &&
        has_whole_runs(&p->c, p->m, rows, 4)) {
        return along_b ? RUNS_DOWN_ROWS_AND_ALONG_B : RUNS_DOWN_ROWS;
    }
    return NO_RUNS;
}

#endif
