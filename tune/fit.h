/* Fitting the planner's numbers to timings, so that it ranks the fastest way first. */
#ifndef CROSSGEMM_TUNE_FIT_H
#define CROSSGEMM_TUNE_FIT_H

#include "plan/plan.h"
#include "plan/tunable.h"

enum { MOST_CASES = 1 << 13, MOST_TIMINGS = 1 << 17 };

typedef struct {
    plan_settings way;
    double seconds;
    /* The planner is taken to choose a way with odds that fall steeply with its predicted time. */
    double odds, squared_log_error;
    /* `loss` is the cost of choosing this way, and `relevance` the best way's time over this one's. */
    double loss, relevance;
} way_timing;

typedef struct {
    gemm_problem problem;
    bool is_sustained;
    double best_seconds;
    int first, end; /* This is its range in the fit's timings. */
} timed_case;

/* This struct is too large for a stack. */
typedef struct {
    tunable_device *tunable;
    double start[MOST_PARAMETERS];
    timed_case cases[MOST_CASES];
    way_timing timings[MOST_TIMINGS];
    int case_count;
    bool keeps_rates;
} planner_fit;

void start_fit(planner_fit *fit, tunable_device *tunable);
/* The ways must be for the fit's own device. A case that there is no room for is dropped. Timings are
 * sustained if they ran long enough to reach the power limit. */
void add_case(planner_fit *fit, const gemm_problem *problem, bool is_sustained, const plan_settings *ways,
              const double *seconds, int count);
/* Call this after changing the device's numbers by other means. It takes them as the fit's new start. */
void refresh_fit(planner_fit *fit);
/* Gives how much longer the way with the least predicted time takes than the best, on average. */
double mean_regret(const planner_fit *fit);
/* Says whether a number's name starts so. A number without a name never does. */
bool has_prefix(const parameter *x, const char *prefix);
/* One round of coordinate descent over the numbers with this prefix. The step shrinks, in cycles of rounds.
 */
void improve_fit(planner_fit *fit, int round, const char *prefix);

#endif
