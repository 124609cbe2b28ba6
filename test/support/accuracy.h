/* The documented error bound, for the tests and the benchmark. */
#ifndef CROSSGEMM_TEST_ACCURACY_H
#define CROSSGEMM_TEST_ACCURACY_H

#include "arrays.h"

typedef struct {
    long double exact[2], bound[2];
    /* Independent data of mean 0 stays within this. For a long k, the bound itself allows almost anything. */
    long double typical[2];
    long double rounding[2]; /* u S */
} expected_entry;

typedef struct {
    /* In place of a part's S, 3M has the sum of both parts' S, and the normwise bound the product of two
     * norms. */
    enum { BOUND_CONVENTIONAL, BOUND_TF32, BOUND_3M, BOUND_NORMWISE } kind;
    double tolerance;
} error_bound;

error_bound bound_of_mode(gemm_type type, gemm_math math, double tolerance);

/* Entry (row, col) of matrix `index` of a strided call on host arrays, with C as it was before. */
expected_entry expect_entry(const gemm_product *call, error_bound allowed, int64_t row, int64_t col,
                            int64_t index);

/* A NaN or an infinity must be met by its like. */
bool within_bound(const expected_entry *expected, int part, double computed);

/* Where entry (row, col) of op(X) is, in elements. */
int64_t entry_offset(gemm_order order, gemm_op op, int64_t ld, int64_t row, int64_t col);

#endif
