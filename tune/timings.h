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
    /* This is the device as it would be without the new profile. */
    const gemm_device *untuned;
    case_limits limits;
    random_source source;
    double square_seconds;
} tuner;

/* Adds cases to the fit until the wall clock passes `deadline`. */
gemm_status collect_timings(tuner *t, const product_kind *kind, double widest_ratio, double deadline);

/* These are sums over cases that the fit has not seen. */
typedef struct {
    int cases;
    double log_gain, excess_over_best;
} tuning_gain;

gemm_status measure_gain(tuner *t, const product_kind *kind, int cases, double deadline, tuning_gain *gain);

#endif
