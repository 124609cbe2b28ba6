/* The fitting half of steps.h. */
#include "plan/factor.h"
#include "plan/structured.h"
#include "steps.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 60, STEP_SIZES = 6 };

static bool is_fitted_to_steps(const char *name) {
    static const char *const prefixes[] = {"leaf.", "factor.", "next_kernel_us", "integer.outlier_operations",
                                           "integer.repairs_in_tile"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; ++i) {
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0) {
            return true;
        }
    }
    return false;
}

/* Adds up the prices by which the device made its choices. */
static double hard_product_seconds(const step_timing *s, const gemm_device *device) {
    plan_settings settings = settings_for(&product_kinds[0]);
    const gemm_plan plan = plan_integer(&s->structured.p, device, &settings, 1);
    settings.math = GEMM_MATH_NATIVE;
    const integer_prices *prices = &plan.integer.prices;
    const double share = prices->certificate_share + prices->outlier_share +
                         prices->modulus_share * (float)(s->outcome.moduli - plan.integer.least_moduli) +
                         prices->repair_tiles * (float)s->outcome.repaired_entries / (float)s->outcome.tiles;
    return plan.seconds + share * plan_product(&s->structured.p, device, &settings).seconds;
}

static double predicted_seconds(const step_timing *s, const gemm_device *device) {
    switch (s->kind) {
    case STRUCTURED_STEP:
        return plan_structured((structured_step)s->step, &s->structured, device).seconds;
    case FACTOR_STEP:
        return plan_factor_step((factor_step)s->step, &s->factor, device, INT32_MAX).seconds;
    default:
        return hard_product_seconds(s, device);
    }
}

/* A step that is about as short as a launch shows only the host's time. */
static bool is_telling(const step_timing *s, const gemm_device *device) {
    return s->kind < ONE_LAUNCH && s->seconds > 1.2 * MICROSECOND * device->costs->enqueue_us;
}

static double log_error(const step_timings *steps, const gemm_device *device) {
    double squares = 0;
    int count = 0;
    for (const step_timing *s = steps->timings; s < steps->timings + steps->count; ++s) {
        if (is_telling(s, device)) {
            squares += pow(log(predicted_seconds(s, device) / s->seconds), 2);
            ++count;
        }
    }
    return sqrt(squares / count);
}

/* The host is sometimes interrupted, so its least time is the one that counts. */
static double launch_us(const step_timings *steps, step_kind kind) {
    double least = INFINITY;
    for (const step_timing *s = steps->timings; s < steps->timings + steps->count; ++s) {
        least = s->kind == kind ? fmin(least, s->seconds / MICROSECOND) : least;
    }
    return least;
}

double fit_steps(const step_timings *steps, tunable_device *tuned) {
    tuned->costs.enqueue_us = launch_us(steps, ONE_LAUNCH);
    tuned->costs.enqueue_split_us = launch_us(steps, SPLIT_LAUNCH);
    double least = log_error(steps, &tuned->device);
    for (int move = 0; move < ROUNDS * 2 * COST_CONSTANTS; ++move) {
        const int index = move / 2 % COST_CONSTANTS;
        if (!is_fitted_to_steps(cost_constant_name(index))) {
            continue;
        }
        double *value = cost_constant(&tuned->costs, index);
        const double before = *value;
        *value *= exp(ldexp(move % 2 == 0 ? 0.3 : -0.3, -(move / 2 / COST_CONSTANTS % STEP_SIZES)));
        const double error = log_error(steps, &tuned->device);
        /* A number that the timings say next to nothing about stays as it is. */
        if (error < least * (1 - 1e-5)) {
            least = error;
        } else {
            *value = before;
        }
    }
    return least;
}
