/* crossgemm-fit TIMINGS: fits the planner's constants, and its table's percentages, to what crossgemm-collect
 * measured on an H100. It needs no GPU. */
#include "api/call.h"
#include "h100.h"
#include "samples.h"

#include <math.h>
#include <stdlib.h>

/* Ways whose predictions differ by this share count as a near tie. */
#define TIE 0.04
/* Choosing the fastest way matters more than predicting its time. */
#define ERROR_WEIGHT 0.4
/* A constant that the timings say little about stays near its value. */
#define INERTIA 1e-4

enum { MOST_TIMINGS = 1 << 17, ROUNDS = 12 };

typedef struct {
    gemm_problem problem;
    plan_settings settings;
    double seconds;
    bool starts_case;
} sample;

static sample samples[MOST_TIMINGS];
static int count;
static gemm_tiling table[TILING_COUNT];
static cost_model costs;
static gemm_device device;

static void read_samples(FILE *file) {
    static _Alignas(256) char arrays[3][256];
    bool starts_case = true;
    for (timing t; count < MOST_TIMINGS && read_timing(file, &t);) {
        const gemm_product product = product_of(&t, (char *const[]){arrays[0], arrays[1], arrays[2]});
        sample *s = &samples[count];
        starts_case = starts_case || t.way == WAY_PLANNED;
        if (t.way != WAY_PLANNED && t.way != WAY_PEER && settings_of(&t, &device, &s->settings)) {
            s->problem = normalise(&product, 0).x.p;
            s->seconds = 1e-9 * (double)t.nanoseconds;
            s->starts_case = starts_case;
            starts_case = false;
            ++count;
        }
    }
}

/* Gives the mean loss of time against the best way, and the mean error of the predictions of the good ways.
 */
static double misfit(double tie, double error_weight) {
    double total = 0;
    int cases = 0;
    for (int first = 0, end = 1; first < count; first = end++, ++cases) {
        double best = samples[first].seconds;
        for (; end < count && !samples[end].starts_case; ++end) {
            best = fmin(best, samples[end].seconds);
        }
        double chances = 0;
        double loss = 0;
        double weights = 0;
        double error = 0;
        for (const sample *s = samples + first; s < samples + end; ++s) {
            const double predicted = plan_product(&s->problem, &device, &s->settings).seconds;
            const double chance = pow(best / predicted, 1 / tie);
            const double miss = log(fmax(predicted, MICROSECOND * costs.enqueue_us) / s->seconds);
            chances += chance;
            loss += chance * pow(log(s->seconds / best) + 1, 3);
            weights += best / s->seconds;
            error += best / s->seconds * miss * miss;
        }
        total += (loss / chances - 1) / 3 + error_weight * error / weights;
    }
    return total / cases;
}

static double objective(void) {
    cost_model start = h100_costs;
    double drift = 0;
    for (int i = 0; i < COST_CONSTANTS; ++i) {
        drift += pow(log(*cost_constant(&costs, i) / *cost_constant(&start, i)), 2);
    }
    return misfit(TIE, ERROR_WEIGHT) + INERTIA * drift;
}

/* The constants come first, and then the table's percentages. */
static void scale(int index, double factor) {
    if (index < COST_CONSTANTS) {
        *cost_constant(&costs, index) *= factor;
    } else {
        int *percent = &table[index - COST_CONSTANTS].percent;
        *percent = (int)fmin(100, fmax(1, factor > 1 ? ceil(*percent * factor) : floor(*percent * factor)));
    }
}

static void descend(void) {
    double least = objective();
    for (int round = 0; round < ROUNDS; ++round) {
        for (int index = FIRST_FITTED_CONSTANT; index < COST_CONSTANTS + TILING_COUNT; ++index) {
            double factor = 1 + 0.3 * pow(0.5, round % 4);
            for (int tries = 0; tries < 2;) {
                const cost_model old_costs = costs;
                const int row = (int)max64(0, index - COST_CONSTANTS);
                const int old_percent = table[row].percent;
                scale(index, factor);
                const double now = objective();
                if (now < least) {
                    least = now;
                    tries = 1;
                } else {
                    costs = old_costs;
                    table[row].percent = old_percent;
                    factor = 1 / factor;
                    ++tries;
                }
            }
        }
        fprintf(stderr, "round %d: %.2f%% of the time is lost to choices\n", round, 100 * misfit(TIE / 4, 0));
    }
}

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (file == NULL) {
        fputs("crossgemm-fit: it takes one file of timings that it can read\n", stderr);
        return EXIT_FAILURE;
    }
    costs = h100_costs;
    device = describe_h100();
    device.costs = &costs;
    device.tilings = memcpy(table, tilings, sizeof table);
    read_samples(file);
    fclose(file);
    fprintf(stderr, "at first, %.2f%% of the time is lost to choices\n", 100 * misfit(TIE / 4, 0));
    descend();
    for (int i = 0; i < COST_CONSTANTS; ++i) {
        printf("%s = %.3g\n", cost_constant_name(i), *cost_constant(&costs, i));
    }
    for (int i = 0; i < TILING_COUNT; ++i) {
        printf("row %d = %d\n", i, table[i].percent);
    }
    return EXIT_SUCCESS;
}
