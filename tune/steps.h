/* Timing and fitting the numbers that products of easy data say nothing about: those of the small kernels of
 * level 3, LU and Cholesky, of the host's launches, and of hard data on the integer path. */
#ifndef CROSSGEMM_TUNE_STEPS_H
#define CROSSGEMM_TUNE_STEPS_H

#include "core/factor.h"
#include "core/structured.h"
#include "timings.h"

enum { MOST_STEP_TIMINGS = 8192 };

typedef enum { STRUCTURED_STEP, FACTOR_STEP, HARD_PRODUCT, ONE_LAUNCH, SPLIT_LAUNCH } step_kind;

typedef struct {
    step_kind kind;
    int step;
    structured_problem structured; /* A product is its `p`. */
    factor_problem factor;
    integer_outcome outcome;
    double seconds;
} step_timing;

typedef struct {
    step_timing timings[MOST_STEP_TIMINGS];
    int count;
} step_timings;

/* Adds steps of the four f32 and f64 types for about this long. */
gemm_status collect_steps(tuner *t, double seconds, step_timings *steps);
/* Fits those numbers. Gives the root mean square of the errors' logarithms. */
double fit_steps(const step_timings *steps, tunable_device *tuned);

#endif
