/* Timing random cases of one kind on the device. */
#ifndef CROSSGEMM_TUNE_TIMINGS_H
#define CROSSGEMM_TUNE_TIMINGS_H

#include "cases.h"
#include "fit.h"

/* More cases teach the fit more than more ways of one case. */
enum { MOST_TIMED_WAYS = 20 };

typedef struct {
    gemm_context *ctx;
    planner_fit *fit;
    const gemm_device *untuned;  /* This is the device without the new profile. */
    const gemm_product *product; /* This is being timed. */
    case_limits limits;
    random_source source;
    double
        square_seconds; /* Unless it is 0, each way of a large square runs this long, at the power limit. */
} tuner;

/* Adds cases to the fit until the wall clock passes `deadline`. */
gemm_status collect_timings(tuner *t, const product_kind *kind, double widest_ratio, double deadline);

/* Sums over new cases: of the logarithm of the speedup, and of how much slower the choice is than the best
 * way. */
typedef struct {
    int cases;
    double log_gain, excess_over_best;
} tuning_gain;

/* Adds up to `cases` new ones to a gain that is zero. */
gemm_status measure_gain(tuner *t, const product_kind *kind, int cases, double deadline, tuning_gain *gain);

#endif
