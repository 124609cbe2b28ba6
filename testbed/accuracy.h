/* The error bounds of docs/accuracy.md, worked out for one entry of a product. */
#ifndef CROSSGEMM_TESTBED_ACCURACY_H
#define CROSSGEMM_TESTBED_ACCURACY_H

#include "arrays.h"

typedef struct {
    long double exact[2], bound[2];
    /* Independent data of mean 0 stays within this. For a long k, the bound itself allows almost anything. */
    long double typical[2];
    long double rounding[2]; /* u S: the unit roundoff times the sum of the terms' magnitudes */
} expected_entry;

typedef struct {
    /* In place of a part's S, 3M has the sum of both parts' S, and the normwise bound the product of two
     * norms. */
    enum { BOUND_CONVENTIONAL, BOUND_TF32, BOUND_3M, BOUND_NORMWISE } kind;
    double tolerance;
} error_bound;

error_bound bound_of_mode(gemm_type type, gemm_math math, double tolerance);

/* Works out entry (row, col) of matrix `index` of a strided call on host arrays. C must be as before the
 * call. */
expected_entry expect_entry(const gemm_product *call, error_bound allowed, int64_t row, int64_t col,
                            int64_t index);

/* Where a NaN or an infinity is expected, only the same will do. */
bool within_bound(const expected_entry *expected, int part, double computed);

/* Gives the offset of entry (row, col) of op(X), in elements. */
int64_t entry_offset(gemm_order order, gemm_op op, int64_t ld, int64_t row, int64_t col);

#endif
