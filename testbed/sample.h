/* Checking a product on the device against the reference, on an evenly spaced grid of C's entries. Of a
 * batch, the last matrix is checked. */
#ifndef CROSSGEMM_TESTBED_SAMPLE_H
#define CROSSGEMM_TESTBED_SAMPLE_H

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

/* Gives the i-th of `count` indices that are spread evenly from 0 to extent - 1. */
static inline int64_t sampled(int64_t i, int64_t count, int64_t extent) {
    return count == 1 ? 0 : i * (extent - 1) / (count - 1);
}

/* Call this before the product changes C. A short measurement, of `seconds`, gets a smaller sample. */
gemm_status expect_sample(const gemm_product *call, error_bound kind, double seconds, sample *s);
gemm_status compare_sample(const gemm_product *call, const sample *s, sample_error *error);

#endif
