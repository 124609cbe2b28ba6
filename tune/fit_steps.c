/* The fitting half of steps.h. */
#include "plan/factor.h"
#include "plan/structured.h"
#include "steps.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 60, STEP_SIZES = 6 };

bool is_fitted_to_steps(const char *name) {
    static const char *const prefixes[] = {"leaf.",
                                           "factor.",
                                           "enqueue_",
                                           "next_kernel_us",
                                           "integer.outlier_operations",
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
    case HARD_PRODUCT:
        return hard_product_seconds(s, device);
    default:
        return MICROSECOND *
               (s->kind == ONE_LAUNCH ? device->costs->enqueue_us : device->costs->enqueue_split_us);
    }
}

static double log_error(const step_timings *steps, const gemm_device *device) {
    double squares = 0;
    for (const step_timing *s = steps->timings; s < steps->timings + steps->count; ++s) {
        /* No step can be timed at less than the host takes to launch it. */
        const double seconds = fmax(predicted_seconds(s, device),
                                    s->kind < ONE_LAUNCH ? MICROSECOND * device->costs->enqueue_us : 0);
        squares += pow(log(seconds / s->seconds), 2);
    }
    return sqrt(squares / steps->count);
}

double fit_steps(const step_timings *steps, tunable_device *tuned) {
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
