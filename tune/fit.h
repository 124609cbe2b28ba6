/* Fitting the planner's numbers to timings, so that it ranks the fastest way first. */
#ifndef CROSSGEMM_TUNE_FIT_H
#define CROSSGEMM_TUNE_FIT_H

#include "plan/plan.h"
#include "plan/tunable.h"

enum { MOST_CASES = 1 << 13, MOST_TIMINGS = 1 << 17 };

typedef struct {
    plan_settings way;
    double seconds;
    /* These follow from the way's prediction. */
    double chance, squared_miss;
    /* These follow from the timings alone. */
    double loss, relevance;
} way_timing;

typedef struct {
    gemm_problem problem;
    bool is_sustained;
    double best_seconds;
    int first, end;
} timed_case;

/* It is too large for a stack. */
typedef struct {
    tunable_device *tunable;
    double start[MOST_PARAMETERS];
    timed_case cases[MOST_CASES];
    way_timing timings[MOST_TIMINGS];
    int case_count;
} planner_fit;

void start_fit(planner_fit *fit, tunable_device *tunable);
/* The ways must be for the fit's own device. A case that there is no room for is dropped. Timings are
 * sustained if they ran long enough to reach the power limit. */
void add_case(planner_fit *fit, const gemm_problem *problem, bool is_sustained, const plan_settings *ways,
              const double *seconds, int count);
/* A number that has no name has no prefix either. */
bool has_prefix(const parameter *x, const char *prefix);
/* Tries each number with this prefix in turn, in steps that shrink from round to round and then start again.
 */
void improve_fit(planner_fit *fit, int round, const char *prefix);

#endif
