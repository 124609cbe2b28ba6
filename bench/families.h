/* The kinds of data that the benchmark multiplies. Each describes op(A) and op(B), not their storage. */
#ifndef CROSSGEMM_BENCH_FAMILIES_H
#define CROSSGEMM_BENCH_FAMILIES_H

#include "random.h"

#include <stdbool.h>

/* One real number of op(A) or op(B). */
typedef struct {
    bool in_b, imaginary;
    int64_t row, col, k;
    const double *weights; /* These are the family's, for every index of a row or a column. */
} scalar_place;

typedef struct {
    const char *name;
    /* Gives the number at a place from a normal one. It runs for every number, so it must be cheap. Without
     * it, the data is alike everywhere. */
    double (*shape)(const scalar_place *at, double normal);
    /* This is for what `shape` cannot afford to compute each time. It may be NULL. */
    double (*weight)(int64_t index);
    /* Data that is alike everywhere comes from this, or is normal without it. */
    double (*draw)(random_source *source);
    bool b_is_a, beta_is_one;
} data_family;

enum { FAMILY_COUNT = 15 };
/* The first is plain normal data. */
extern const data_family families[FAMILY_COUNT];

#endif
