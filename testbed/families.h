/* The kinds of data that the benchmark multiplies. Each describes op(A) and op(B), not their storage. */
#ifndef CROSSGEMM_TESTBED_FAMILIES_H
#define CROSSGEMM_TESTBED_FAMILIES_H

#include "random.h"

#include <crossgemm.h>
#include <stdbool.h>

/* One real number of op(A) or op(B). */
typedef struct {
    bool in_b, imaginary;
    int64_t row, col, k;
    const double *weights; /* weights[i] is the family's weight(i). */
} scalar_place;

/* Each function may be NULL. With none, the data is normally distributed. */
typedef struct {
    const char *name;
    /* Gives data a structure, by turning a normal random number into the number at a place. It must be cheap.
     */
    double (*shape)(const scalar_place *at, double normal);
    /* Computes, once for each index of a row or a column, what `shape` cannot afford to. */
    double (*weight)(int64_t index);
    /* Draws a number of data that has no structure. */
    double (*draw)(random_source *source);
    bool b_is_a, beta_is_one;
} data_family;

/* The first is plain normal data, and the last has no name. */
extern const data_family families[];

/* Gives the family of op(A) for a routine with a square factor. A triangle is well conditioned. */
const data_family *square_factor_family(const gemm_product *call);

#endif
