/* Checking a result against the reference on a grid of rows and columns, the first and the last among them,
 * of the batch's last matrix. */
#ifndef CROSSGEMM_BENCH_SAMPLE_H
#define CROSSGEMM_BENCH_SAMPLE_H

#include "accuracy.h"

enum { MAX_SAMPLED = 32 };

typedef struct {
    int64_t rows, cols;
    expected_entry expected[MAX_SAMPLED][MAX_SAMPLED];
} sample;

typedef struct {
    bool within_bound;
    double largest; /* in u S */
} sample_error;

/* From C as it is before the call. A short measurement, of `seconds`, gets a smaller sample. */
gemm_status expect_sample(const gemm_product *call, error_bound kind, double seconds, sample *s);
gemm_status compare_sample(const gemm_product *call, const sample *s, sample_error *error);

#endif
