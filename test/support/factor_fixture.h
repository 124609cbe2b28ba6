/* Matrices whose LU or Cholesky factors are known exactly, and arrays to hand them to the library in. */
#ifndef CROSSGEMM_TEST_FACTOR_FIXTURE_H
#define CROSSGEMM_TEST_FACTOR_FIXTURE_H

#include "complex_of.h"
#include "fixture.h"

/* A matrix as mathematics has it, whatever the type and the order. It lasts until the next factor_setup_end.
 */
typedef struct {
    int64_t rows, cols;
    double complex *entries;
} dense;

static inline double complex *at(dense x, int64_t row, int64_t col) {
    return &x.entries[col * x.rows + row];
}

/* Zero is a sensible default for every field but the order. */
typedef struct {
    gemm_context *ctx;
    gemm_type type;
    gemm_order order;
    location matrices_where, pivots_where, info_where;
    int64_t padding;
    bool is_shifted; /* The matrices miss their alignment by one real number. */
    random_source source;
} factor_setup;

/* Draws the order, the padding and the alignment. Everything is on the device. */
factor_setup draw_factor_setup(gemm_context *ctx, gemm_type type, uint64_t seed);
/* Frees every matrix and array that was made since the last call. */
void factor_setup_end(const factor_setup *setup);

dense zeros(int64_t rows, int64_t cols);
dense copy_of(dense x);
dense product_of(dense a, dense b);
dense with_op(dense x, gemm_op op);
/* Draws whole numbers from -2 to 2. */
dense whole_numbers(factor_setup *setup, int64_t rows, int64_t cols);

typedef struct {
    dense packed; /* L without its diagonal of ones, and U */
    int32_t *pivots;
} known_lu;

/* Every entry of L is smaller than 1, so partial pivoting has only one answer, and no operation rounds. */
known_lu draw_lu(factor_setup *setup, int64_t m, int64_t n);
/* Gives P L U. */
dense matrix_of_lu(known_lu lu);
/* Gives an L of whole numbers, with powers of two on its diagonal. */
dense draw_cholesky(factor_setup *setup, int64_t n);

/* An array that the library is given. All its bytes that are no entry are NaN. */
typedef struct {
    void *data;
    int64_t ld;
    dense image;
    gemm_fill fill;
    char *memory;
    int64_t bytes;
} placed_matrix;

placed_matrix place_matrix(const factor_setup *setup, dense x, gemm_fill fill);
/* Gives the entries as they are now, and zeros outside the fill. No other byte may have changed. */
dense fetch_matrix(const factor_setup *setup, placed_matrix placed);
/* Gives a copy of the bytes in that kind of memory, and reads them back. */
void *place_bytes(const factor_setup *setup, location where, const void *bytes, int64_t count);
void *fetch_bytes(const factor_setup *setup, const void *placed, int64_t count);

void check_same_entries(dense found, dense expected);

#endif
