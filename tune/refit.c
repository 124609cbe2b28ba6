/* crossgemm-refit, for developers: the tuner's timing and its fit as two steps. A changed formula can then be
 * fitted again without a GPU, and one kernel's numbers without moving the others. */
#include "core/error.h"
#include "core/variables.h"
#include "hopper/plan.h"
#include "run/context.h"
#include "steps.h"
#include "timing.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "crossgemm-refit time CALL SECONDS [CALL SECONDS]... > FILE\n"
    "    Times random shapes of each kind, such as f16_f32 or \"real_f32, tf32\". The kind \"steps\"\n"
    "    stands for the small kernels of routines, launches, and hard data.\n"
    "crossgemm-refit fit PREFIX < FILE\n"
    "    Fits the built-in numbers whose names start so, such as warpgroup., and prints them.\n"
    "    An empty PREFIX fits them all.\n";

enum { WIDEST_RATIO = 2, ROUNDS = 20, ARRAY_BYTES = 1 << 30 };
#define MOST_MULTIPLY_ADDS 2.4e11
#define SQUARE_SECONDS 0.1

/* The file is an image of `record`, so it lasts only until one of its structs changes. */
static struct {
    tunable_device tuned;
    planner_fit fit;
    step_timings steps;
} record;
static tunable_device tuned;
static planner_fit fit;

static gemm_status time_kind(tuner *t, const char *name, const char *duration) {
    const double seconds = parse_real(duration);
    if (!(seconds > 0)) {
        return INVALID("\"%s\" is not a number of seconds", duration);
    }
    if (strcmp(name, "steps") == 0) {
        return collect_steps(t, seconds, &record.steps);
    }
    for (const product_kind *kind = product_kinds; kind < product_kinds + KINDS; ++kind) {
        if (strcmp(kind->name, name) == 0) {
            return collect_timings(t, kind, WIDEST_RATIO, wall_seconds() + seconds);
        }
    }
    return INVALID("\"%s\" is not a kind of product", name);
}

static gemm_status record_timings(char **words, int count) {
    tuner t = {.fit = &record.fit,
               .limits = {.array_bytes = ARRAY_BYTES, .most_multiply_adds = MOST_MULTIPLY_ADDS},
               .source = {1},
               .square_seconds = SQUARE_SECONDS};
    TRY(context_resolve(&t.ctx));
    make_tunable(&record.tuned, t.ctx->device);
    start_fit(&record.fit, &record.tuned);
    for (int i = 0; i < count; i += 2) {
        TRY(time_kind(&t, words[i], words[i + 1]));
    }
    const bool is_written = fwrite(&record, sizeof record, 1, stdout) == 1 && fflush(stdout) == 0;
    return is_written ? GEMM_SUCCESS : INVALID("the timings cannot be written: %s", strerror(errno));
}

static void add_recorded_case(const timed_case *c) {
    static plan_settings ways[MOST_TIMED_WAYS];
    double seconds[MOST_TIMED_WAYS];
    for (int i = 0; i < c->end - c->first; ++i) {
        ways[i] = record.fit.timings[c->first + i].way;
        seconds[i] = record.fit.timings[c->first + i].seconds;
        if (ways[i].forced_tiling != NULL) {
            /* These are addresses in the process that wrote the file. */
            const uintptr_t offset =
                (uintptr_t)ways[i].forced_tiling - (uintptr_t)record.tuned.device.tilings;
            ways[i].forced_tiling = &tuned.tilings[offset / sizeof(gemm_tiling)];
        }
    }
    add_case(&fit, &c->problem, c->is_sustained, ways, seconds, c->end - c->first);
}

static gemm_status fit_numbers(const char *prefix) {
    if (fread(&record, sizeof record, 1, stdin) != 1 || getchar() != EOF) {
        return INVALID("the input is not timings that this build can read");
    }
    gemm_device device = record.tuned.device;
    device.tilings = record.tuned.tilings;
    device.costs = &h100_costs;
    device.own_kernels = device.own_kernels != NULL ? &hopper_kernels : NULL;
    make_tunable(&tuned, &device);
    start_fit(&fit, &tuned);
    /* The built-in numbers go with the published rates. */
    fit.keeps_rates = true;
    for (int i = 0; i < record.fit.case_count; ++i) {
        add_recorded_case(&record.fit.cases[i]);
    }
    const double regret = mean_regret(&fit);
    printf("# %d shapes on %s\n", fit.case_count, device.description);
    for (int round = 0; round < ROUNDS; ++round) {
        /* Each of the two fits uses some numbers of the other. */
        if (round % (ROUNDS / 2) == 0 && record.steps.count > 0 && *prefix == '\0') {
            printf("# %d steps, with errors of %.0f%%\n", record.steps.count,
                   100 * fit_steps(&record.steps, &tuned));
            refresh_fit(&fit);
        }
        improve_fit(&fit, round, prefix);
    }
    printf("# the choices are %.1f%% slower than the best ways, and were %.1f%%\n", 100 * mean_regret(&fit),
           100 * regret);
    for (int i = 0; i < FIRST_FITTED_CONSTANT && *prefix == '\0'; ++i) {
        printf("%s = %.3g\n", cost_constant_name(i), *cost_constant(&tuned.costs, i));
    }
    for (int i = RATES; i < parameter_count(&device); ++i) {
        const parameter x = get_parameter(&tuned.device, i);
        if (has_prefix(&x, prefix)) {
            printf("%s = %.3g\n", x.name, x.value);
        }
    }
    return GEMM_SUCCESS;
}

int main(int argc, char **argv) {
    const bool times = argc >= 4 && argc % 2 == 0 && strcmp(argv[1], "time") == 0;
    if (!times && (argc != 3 || strcmp(argv[1], "fit") != 0)) {
        fputs(usage, stderr);
        return EXIT_FAILURE;
    }
    if ((times ? record_timings(argv + 2, argc - 2) : fit_numbers(argv[2])) != GEMM_SUCCESS) {
        fprintf(stderr, "crossgemm-refit: %s\n", gemm_last_error());
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
