/* The choice among methods, by predicted time. */
#include "plan.h"

#include "core/fixed_point.h"
#include "modest_workspace.h"

#include <math.h>

/* The integer path must be predicted to take at most this share of the best other time. A near tie is not
 * worth the workspace, or the risk that the certificate rejects the data. */
#define INTEGER_MARGIN 0.9
/* Dense data with a long k most often passes with the fewest moduli, so a smaller gain is enough. */
#define LONG_K_INTEGER_MARGIN 0.93
/* Where only published peaks are known, the path must still be a quarter faster at half its predicted speed.
 */
#define UNTIMED_INTEGER_MARGIN 0.4

const char *method_name(gemm_method method) {
    static const char *const names[METHOD_COUNT] = {"none", "cpu",       "tiled",   "direct",
                                                    "3m",   "warpgroup", "integer", "triangular"};
    return names[method];
}

static gemm_plan plan_cpu_loop(const gemm_problem *p, const gemm_device *device) {
    const double terms = (double)filled_count(p->fill, p->m, p->n) * (double)(p->k + 1) * (double)p->batch;
    const double rate = floating_point_rate(device, p->type);
    return (gemm_plan){.method = GEMM_METHOD_CPU,
                       .seconds = terms * type_parts(p->type) * type_parts(p->type) / rate};
}

int reproducible_bits_of(const gemm_problem *problem, const plan_settings *settings) {
    return settings->math == GEMM_MATH_REPRODUCIBLE
               ? norm_bits(problem->type, problem->k, settings->tolerance)
               : 0;
}

bool demands_integers(const plan_settings *settings) {
    return settings->forced_method == GEMM_METHOD_INTEGER || settings->math == GEMM_MATH_INTEGER ||
           settings->math == GEMM_MATH_REPRODUCIBLE;
}

bool allows_integers(const plan_settings *settings) {
    return demands_integers(settings) ||
           (settings->forced_method == GEMM_METHOD_NONE && settings->math != GEMM_MATH_NATIVE);
}

static double integer_margin(const gemm_problem *p, const gemm_device *device) {
    if (!device->is_timed) {
        return UNTIMED_INTEGER_MARGIN;
    }
    return p->k >= INTEGER_LEAST_GUESSED_K && p->terms == ALL_TERMS ? LONG_K_INTEGER_MARGIN : INTEGER_MARGIN;
}

static gemm_plan fastest_method(const gemm_problem *problem, const gemm_device *device,
                                const plan_settings *settings) {
    if (settings->math == GEMM_MATH_REPRODUCIBLE) {
        const gemm_plan integer = plan_integer(problem, device, settings, INFINITY);
        return isinf(integer.seconds) ? (gemm_plan){.method = GEMM_METHOD_NONE, .seconds = INFINITY}
                                      : integer;
    }
    const gemm_method forced = settings->forced_method;
    gemm_plan best = plan_native(problem, device, settings);
    if (problem->k == 0 || forced == best.method || settings->forced_tiling != NULL) {
        return best;
    }
    if (device->own_kernels != NULL && !is_barred(device, GEMM_METHOD_WARPGROUP)) {
        const gemm_plan own = device->own_kernels->plan(problem, device, settings);
        best = own.seconds < (forced == own.method ? INFINITY : best.seconds) ? own : best;
    }
    if (allows_integers(settings)) {
        const double margin = integer_margin(problem, device);
        const double seconds_to_beat = demands_integers(settings) ? INFINITY : margin * best.seconds;
        const gemm_plan integer = plan_integer(problem, device, settings, seconds_to_beat);
        best = integer.seconds < seconds_to_beat ? integer : best;
    }
    return best;
}

/* Such a product may fill much of the device, so it always keeps to a modest workspace. */
static bool is_large(const gemm_problem *p) {
    return scalar_size(p->type) == 8 && min64(min64(p->m, p->n), p->k) >= 8192 && p->fill == GEMM_FULL &&
           !problem_is_gram(p);
}

static gemm_plan modest_or_fastest(const gemm_problem *p, const gemm_device *device,
                                   const plan_settings *settings) {
    const gemm_plan fastest = fastest_method(p, device, settings);
    plan_settings lower = *settings;
    lower.workspace_limit =
        modest_workspace(bytes_of_factor(&p->a, p->type, p->m, p->k, p->batch) + bytes_of_result(p) +
                         (problem_is_gram(p) ? 0 : bytes_of_factor(&p->b, p->type, p->k, p->n, p->batch)));
    if (settings->is_step || fastest.workspace_bytes <= lower.workspace_limit) {
        return fastest;
    }
    const gemm_plan modest = fastest_method(p, device, &lower);
    /* The comparison is with the default limit's plan. If it depended on the limit in force, lending a call
     * the workspace that it needs could change its bits. */
    plan_settings usual = *settings;
    usual.workspace_limit = DEFAULT_WORKSPACE_LIMIT;
    usual.skips_guesses = true;
    const gemm_plan surveyed = fastest_method(p, device, &usual);
    const bool is_fast_enough = is_large(p) || modest.seconds < MODEST_SLOWDOWN * surveyed.seconds;
    const bool keeps_method = modest.method == fastest.method || modest.method == surveyed.method;
    return keeps_method && is_fast_enough ? modest : fastest;
}

gemm_plan plan_product(const gemm_problem *problem, const gemm_device *device,
                       const plan_settings *settings) {
    gemm_plan plan =
        device->is_host ? plan_cpu_loop(problem, device) : modest_or_fastest(problem, device, settings);
    plan.device = device;
    plan.reproducible_bits = reproducible_bits_of(problem, settings);
    return plan;
}

/* The alignments that the planner tells apart. Those from IN_PAIRS on matter only for 16-bit data, whose
 * columns may be aligned to two or to four entries. */
enum { WIDELY_ALIGNED, UNALIGNED, IN_PAIRS, IN_FOURS, ALIGNMENTS };

/* Makes up an operand with the given properties, which are all that the planner looks at. */
static gemm_matrix variant_of(gemm_matrix x, int array, int alignment, bool is_shared, bool is_table) {
    static _Alignas(16) const char addresses[2][16];
    static const int64_t leading_dimensions[ALIGNMENTS] = {16, 1, 2, 4};
    x.data = addresses[array] + (alignment == WIDELY_ALIGNED ? 0 : 8);
    x.ld = leading_dimensions[alignment];
    x.stride = is_shared || is_table ? 0 : 16;
    x.is_table = is_table;
    return x;
}

int64_t most_workspace(const gemm_problem *problem, const gemm_device *device,
                       const plan_settings *settings) {
    enum { READS_C = 1, TABLES = 2, B_IS_A = 4, SHARED_A = 8, SHARED_B = 16, VARIANTS = 32 };
    const int alignments = element_size(problem->type) == 2 ? ALIGNMENTS : IN_PAIRS;
    int64_t most = 0;
    for (int variant = 0; variant < (problem->batch > 1 ? VARIANTS : SHARED_A); ++variant) {
        for (int both = 0; both < alignments * alignments; ++both) {
            gemm_problem p = *problem;
            p.a = variant_of(p.a, 0, both % alignments, variant & SHARED_A, variant & TABLES);
            p.b = variant_of(p.b, variant & B_IS_A ? 0 : 1, both / alignments, variant & SHARED_B,
                             variant & TABLES);
            p.c.is_table = variant & TABLES;
            p.beta = real_scalar(variant & READS_C);
            if ((variant & B_IS_A) == 0 || problem_is_gram(&p)) {
                most = max64(most, plan_product(&p, device, settings).workspace_bytes);
            }
        }
    }
    return most;
}
