#include "fit.h"

#include "ways.h"

#include <math.h>

/* Ways whose predictions differ by this share count as a near tie. */
#define TIE 0.04
/* Choosing the fastest way matters more than predicting its time. */
#define ERROR_WEIGHT 0.4
/* This penalty keeps a number that the timings say little about near its first value. */
#define DRIFT_WEIGHT 1e-4
/* Large products spend their time at the power limit, and few cases can be timed there. */
#define SUSTAINED_WEIGHT 32
/* Beyond this logarithm of a misprediction, the odds would overflow or vanish. */
#define MOST_LOG_RATIO 20

enum { STEP_SIZES = 5, EVERY_METHOD = -1 };

static void predict(const planner_fit *fit, const timed_case *c, way_timing *t) {
    /* If brief timings were held against the power limit, the fit would bend the other numbers to undo it. */
    cost_model costs = fit->tunable->costs;
    costs.power_limited_l2_bytes = c->is_sustained ? costs.power_limited_l2_bytes : INFINITY;
    gemm_device device = fit->tunable->device;
    device.costs = &costs;
    const double predicted = plan_product(&c->problem, &device, &t->way).seconds;
    const double log_ratio = fmin(fmax(log(predicted / c->best_seconds), -MOST_LOG_RATIO), MOST_LOG_RATIO);
    const double miss =
        fmin(log(fmax(predicted, MICROSECOND * costs.enqueue_us) / t->seconds), MOST_LOG_RATIO);
    t->odds = exp(-log_ratio / TIE);
    t->squared_log_error = miss * miss;
}

void refresh_fit(planner_fit *fit) {
    for (int i = 0; i < parameter_count(&fit->tunable->device); ++i) {
        fit->start[i] = get_parameter(&fit->tunable->device, i).value;
    }
    for (const timed_case *c = fit->cases; c < fit->cases + fit->case_count; ++c) {
        for (way_timing *t = fit->timings + c->first; t < fit->timings + c->end; ++t) {
            predict(fit, c, t);
        }
    }
}

void start_fit(planner_fit *fit, tunable_device *tunable) {
    fit->tunable = tunable;
    fit->case_count = 0;
    fit->keeps_rates = false;
    refresh_fit(fit);
}

double mean_regret(const planner_fit *fit) {
    double total = 0;
    for (const timed_case *c = fit->cases; c < fit->cases + fit->case_count; ++c) {
        const way_timing *chosen = fit->timings + c->first;
        for (const way_timing *t = chosen; t < fit->timings + c->end; ++t) {
            chosen = t->odds > chosen->odds ? t : chosen;
        }
        total += chosen->seconds / c->best_seconds - 1;
    }
    return total / fmax(fit->case_count, 1);
}

void add_case(planner_fit *fit, const gemm_problem *problem, bool is_sustained, const plan_settings *ways,
              const double *seconds, int count) {
    const int first = fit->case_count > 0 ? fit->cases[fit->case_count - 1].end : 0;
    if (count == 0 || fit->case_count == MOST_CASES || first + count > MOST_TIMINGS) {
        return;
    }
    timed_case *c = &fit->cases[fit->case_count++];
    *c = (timed_case){*problem, is_sustained, INFINITY, first, first + count};
    for (int i = 0; i < count; ++i) {
        c->best_seconds = fmin(c->best_seconds, seconds[i]);
    }
    for (int i = 0; i < count; ++i) {
        /* A bad choice counts for more than several that are nearly right. */
        fit->timings[first + i] =
            (way_timing){.way = ways[i],
                         .seconds = seconds[i],
                         .loss = (pow(1 + log(seconds[i] / c->best_seconds), 3) - 1) / 3,
                         .relevance = c->best_seconds / seconds[i]};
        predict(fit, c, &fit->timings[first + i]);
    }
}

/* Gives the mean loss of time against the best way, with the mean error of the good ways' predictions. */
static double misfit(const planner_fit *fit) {
    double total = 0;
    double weights = 0;
    for (const timed_case *c = fit->cases; c < fit->cases + fit->case_count; ++c) {
        double total_odds = 0;
        double loss = 0;
        double relevance = 0;
        double error = 0;
        for (const way_timing *t = fit->timings + c->first; t < fit->timings + c->end; ++t) {
            total_odds += t->odds;
            loss += t->odds * t->loss;
            relevance += t->relevance;
            error += t->relevance * t->squared_log_error;
        }
        const double weight = c->is_sustained ? SUSTAINED_WEIGHT : 1;
        total += weight * (loss / total_odds + ERROR_WEIGHT * error / relevance);
        weights += weight;
    }
    return weights > 0 ? total / weights : 0;
}

/* A constant that is named after a method bears on no other. The 3m method is the tiled kernel. */
static int methods_of(const parameter *x) {
    for (gemm_method method = GEMM_METHOD_TILED; method < (gemm_method)METHOD_COUNT; ++method) {
        const size_t length = strlen(method_name(method));
        if (strncmp(x->name, method_name(method), length) == 0 && x->name[length] == '.') {
            return 1 << method | (method == GEMM_METHOD_TILED) << GEMM_METHOD_3M;
        }
    }
    return EVERY_METHOD;
}

/* Changes one number, and gives the misfit plus the penalty for that number's drift. */
static double objective_with(planner_fit *fit, int index, double value) {
    set_parameter(fit->tunable, index, value);
    const parameter x = get_parameter(&fit->tunable->device, index);
    const int methods = methods_of(&x);
    for (const timed_case *c = fit->cases; c < fit->cases + fit->case_count; ++c) {
        for (way_timing *t = fit->timings + c->first; t < fit->timings + c->end; ++t) {
            if (x.tiling != NULL ? t->way.forced_tiling == x.tiling
                                 : (methods & 1 << method_of_way(&t->way)) != 0) {
                predict(fit, c, t);
            }
        }
    }
    return misfit(fit) + DRIFT_WEIGHT * pow(log(x.value / fit->start[index]), 2);
}

static double scaled(const parameter *x, double factor) {
    const double value = x->value * factor;
    return fmin(x->most, fmax(x->least, x->tiling == NULL ? value : factor > 1 ? ceil(value) : floor(value)));
}

static void improve_parameter(planner_fit *fit, int index, double factor) {
    parameter best = get_parameter(&fit->tunable->device, index);
    double least = misfit(fit) + DRIFT_WEIGHT * pow(log(best.value / fit->start[index]), 2);
    for (int failures = 0; failures < 2;) {
        const double value = scaled(&best, factor);
        const double objective = objective_with(fit, index, value);
        if (objective < least) {
            least = objective;
            best.value = value;
            failures = 1;
        } else {
            factor = 1 / factor;
            ++failures;
        }
    }
    objective_with(fit, index, best.value);
}

bool has_prefix(const parameter *x, const char *prefix) {
    return x->name[0] != '\0' && strncmp(x->name, prefix, strlen(prefix)) == 0;
}

void improve_fit(planner_fit *fit, int round, const char *prefix) {
    for (int index = fit->keeps_rates ? RATES : 0; index < parameter_count(&fit->tunable->device); ++index) {
        const parameter x = get_parameter(&fit->tunable->device, index);
        if (has_prefix(&x, prefix)) {
            improve_parameter(fit, index, 1 + ldexp(0.6, -(round % STEP_SIZES)));
        }
    }
}
