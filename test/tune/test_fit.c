/* The tuner's fit, on timings that the H100's own cost model makes up. */
#include "cards.h"
#include "harness.h"
#include "tune/cases.h"
#include "tune/fit.h"
#include "tune/ways.h"

#include <math.h>

static tunable_device truth, guess;
static way_list list;

static gemm_problem draw_problem(const product_kind *kind, random_source *source) {
    static _Alignas(256) char addresses[3][256];
    const case_limits limits = {{addresses[0], addresses[1], addresses[2]}, 1 << 29, 2e11};
    const gemm_product product = tuning_case(kind, &limits, &truth.device, source);
    return problem_of_case(&product, &truth.device);
}

static double true_seconds(const gemm_problem *problem, plan_settings way) {
    way.forced_tiling =
        way.forced_tiling != NULL ? truth.tilings + (way.forced_tiling - guess.tilings) : NULL;
    return fmax(plan_product(problem, &truth.device, &way).seconds, MICROSECOND * h100_costs.enqueue_us);
}

/* Gives how much longer the guess's favourite way takes than the best, on average. */
static double mean_loss(void) {
    enum { CASES = 200 };
    random_source source = {99};
    double loss = 0;
    for (int i = 0; i < CASES; ++i) {
        const gemm_problem problem = draw_problem(&product_kinds[i % KINDS], &source);
        const plan_settings settings = settings_for(&product_kinds[i % KINDS]);
        list_ways(&problem, &guess.device, &settings, INFINITY, &list);
        double least_predicted = INFINITY;
        double chosen = 0;
        double best = INFINITY;
        for (const plan_settings *way = list.ways; way < list.ways + list.count; ++way) {
            const double predicted = plan_product(&problem, &guess.device, way).seconds;
            chosen = predicted < least_predicted ? true_seconds(&problem, *way) : chosen;
            least_predicted = fmin(least_predicted, predicted);
            best = fmin(best, true_seconds(&problem, *way));
        }
        loss += (chosen / best - 1) / CASES;
    }
    return loss;
}

LABELLED_TEST(the_fit_recovers_from_wrong_numbers, "host") {
    static planner_fit fit;
    const gemm_device h100 = describe_h100();
    random_source source = {4};
    make_tunable(&truth, &h100);
    make_tunable(&guess, &h100);
    for (int i = 0; i < parameter_count(&h100); ++i) {
        const parameter x = get_parameter(&h100, i);
        set_parameter(&guess, i,
                      fmin(x.most, fmax(x.least, x.value * pow(6, 2 * random_uniform(&source) - 1))));
    }
    const double before = mean_loss();
    start_fit(&fit, &guess);
    for (int i = 0; i < 300; ++i) {
        const gemm_problem problem = draw_problem(&product_kinds[i % KINDS], &source);
        const plan_settings settings = settings_for(&product_kinds[i % KINDS]);
        double seconds[MOST_WAYS];
        list_ways(&problem, &guess.device, &settings, 8, &list);
        for (int j = 0; j < list.count; ++j) {
            seconds[j] = true_seconds(&problem, list.ways[j]);
        }
        add_case(&fit, &problem, true, list.ways, seconds, list.count);
    }
    for (int round = 0; round < 10; ++round) {
        improve_fit(&fit, round, "");
    }
    CHECK_THAT(before > 0.2 && mean_loss() < 0.05, "the loss went from %.3f to %.3f", before, mean_loss());
}
