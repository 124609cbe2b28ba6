/* crossgemm-tune: its options, and the order of its work. */
#include "check.h"
#include "core/built_types.h"
#include "core/error.h"
#include "core/variables.h"
#include "output.h"
#include "plan/profile.h"
#include "run/context.h"
#include "run/smoke_tests.h"
#include "timing.h"
#include "timings.h"

#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

static const char usage[] =
    "crossgemm-tune [OPTION]... [FILE]\n"
    "\n"
    "Checks and times each method on the current GPU, which should be idle, and writes a profile for\n"
    "the planner to FILE (crossgemm.profile). Programs use it if CROSSGEMM_PROFILE names it.\n"
    "\n"
    "  --seconds N     take about this long (120)\n"
    "  --from PROFILE  start from this profile, and not from the built-in numbers\n"
    "\n"
    "The exit status is 1 if a method gave a wrong result, and 2 if the work could not be done.\n";

enum { WRONG_RESULT = 1, NOT_DONE = 2, MOST_SECONDS = 3600, UNSEEN_CASES = 200, MOST_ROUNDS = 15 };

/* Early passes also time ways that are predicted to be slow, since the predictions may be far off on this
 * card. The shares are of --seconds. */
static const struct {
    double widest_ratio, timing_share, fitting_share, square_share;
} passes[] = {{16, 0.12, 0.04, 0}, {3, 0.18, 0.06, 0}, {1.8, 0.28, 0.1, 1e-3}};
enum { PASSES = sizeof passes / sizeof *passes };
#define GAIN_SHARE 0.3

typedef struct {
    const char *path, *from;
    double seconds;
} options;

static gemm_status read_options(int argc, char **argv, options *o) {
    static const struct option known[] = {{"seconds", required_argument, NULL, 's'},
                                          {"from", required_argument, NULL, 'f'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    *o = (options){.path = "crossgemm.profile", .seconds = 120};
    for (int letter; (letter = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        o->from = letter == 'f' ? optarg : o->from;
        o->seconds = letter == 's' ? parse_real(optarg) : o->seconds;
        if (letter == 'h') {
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        }
        if (letter == '?') {
            return INVALID("--help lists the options");
        }
        if (o->seconds <= 0 || o->seconds > MOST_SECONDS) {
            return INVALID("--seconds \"%s\" must be a number above 0, and at most %d", optarg, MOST_SECONDS);
        }
    }
    o->path = optind < argc ? argv[optind++] : o->path;
    return optind == argc ? GEMM_SUCCESS : INVALID("\"%s\" is one file too many", argv[optind]);
}

/* These are the kinds that can be tuned. */
static const product_kind *kinds[KINDS];
static int kind_count;

/* The library bars the kernels that fail their smoke tests by itself, so the profile need not. */
static gemm_status choose_kinds(const gemm_device *device) {
    for (const product_kind *kind = product_kinds; kind < product_kinds + KINDS; ++kind) {
        if (TYPE_IS_BUILT(kind->type)) {
            const gemm_status status = pass_smoke_tests(device, kind->type, kind->math);
            TRY(status == GEMM_NOT_SUPPORTED ? GEMM_SUCCESS : status);
            kinds[kind_count] = kind;
            kind_count += status == GEMM_SUCCESS;
        }
    }
    if (failed_kernel_names(device) != NULL) {
        printf("  WRONG in the smoke tests, and never used: %s\n", failed_kernel_names(device));
    }
    return kind_count > 0 ? GEMM_SUCCESS : FAIL(GEMM_NOT_SUPPORTED, "no kernel works on this GPU");
}

static gemm_status run_pass(tuner *t, int pass, double seconds) {
    const double start = wall_seconds();
    t->square_seconds = passes[pass].square_share * seconds;
    printf("timing, pass %d of %d ", pass + 1, PASSES);
    for (int i = 0; i < kind_count; ++i) {
        const double deadline = start + passes[pass].timing_share * seconds * (i + 1) / kind_count;
        TRY(collect_timings(t, kinds[i], passes[pass].widest_ratio, deadline));
        putchar('.');
    }
    printf(" fitting %d shapes ", t->fit->case_count);
    const double deadline = wall_seconds() + passes[pass].fitting_share * seconds;
    for (int round = 0; round == 0 || (round < MOST_ROUNDS && wall_seconds() < deadline); ++round) {
        improve_fit(t->fit, round + pass, "");
        putchar('.');
    }
    putchar('\n');
    return GEMM_SUCCESS;
}

static void print_gain(const char *name, const tuning_gain *gain) {
    printf("%-18s %6d %14.2f %22.1f%%\n", name, gain->cases, exp(gain->log_gain / gain->cases),
           100 * gain->excess_over_best / gain->cases);
}

static gemm_status show_gains(tuner *t, double seconds) {
    tuning_gain all = {0};
    printf("\n%-18s %6s %14s %23s\n", "on new shapes", "count", "times as fast", "slower than best way");
    for (int i = 0; i < kind_count; ++i) {
        tuning_gain gain = {0};
        TRY(measure_gain(t, kinds[i], UNSEEN_CASES / kind_count,
                         wall_seconds() + GAIN_SHARE * seconds / kind_count, &gain));
        print_gain(kinds[i]->name, &gain);
        all.cases += gain.cases;
        all.log_gain += gain.log_gain;
        all.excess_over_best += gain.excess_over_best;
    }
    print_gain("all", &all);
    return GEMM_SUCCESS;
}

static gemm_status check_and_fit(tuner *t, tunable_device *tuned, const options *o) {
    t->ctx->device = &tuned->device;
    for (int i = 0; i < kind_count; ++i) {
        printf("checking %s\n", kinds[i]->name);
        TRY(check_methods(t->ctx, &tuned->device, kinds[i], t->limits.most_multiply_adds));
    }
    if (is_barred(&tuned->device, GEMM_METHOD_TILED)) {
        puts("No method can replace the tiled one, so this profile makes the library refuse the card.");
        return write_profile(o->path, &tuned->device);
    }
    start_fit(t->fit, tuned);
    for (int pass = 0; pass < PASSES; ++pass) {
        TRY(run_pass(t, pass, o->seconds));
    }
    TRY(write_profile(o->path, &tuned->device));
    return show_gains(t, o->seconds);
}

static gemm_status tune(tuner *t, const options *o, tunable_device *tuned) {
    static tunable_device untuned;
    TRY(check_output(o->path));
    TRY(gemm_create(&t->ctx, -1));
    if (t->ctx->device->is_host) {
        return FAIL(GEMM_NOT_SUPPORTED, "the cpu backend has nothing to tune");
    }
    make_tunable(&untuned, t->ctx->device);
    TRY(o->from != NULL ? read_profile(o->from, &untuned) : GEMM_SUCCESS);
    t->untuned = &untuned.device;
    make_tunable(tuned, &untuned.device);
    tuned->device.is_timed = true;
    /* A brief run takes smaller products. */
    t->limits.array_bytes = (int64_t)fmin(0x1p29, 0x1p16 + 0x1p23 * o->seconds);
    t->limits.most_multiply_adds = 1e4 + 2e9 * o->seconds;
    puts(untuned.device.description);
    TRY(choose_kinds(&untuned.device));
    TRY(check_and_fit(t, tuned, o));
    char whole_path[PATH_MAX];
    printf("\nTo use the profile: export CROSSGEMM_PROFILE=\"%s\"\n",
           realpath(o->path, whole_path) != NULL ? whole_path : o->path);
    return GEMM_SUCCESS;
}

int main(int argc, char **argv) {
    static tunable_device tuned;
    static planner_fit fit;
    tuner t = {.fit = &fit, .source = {1}};
    options o;
    setvbuf(stdout, NULL, _IONBF, 0);
    /* A stale profile must not stop its own replacement. */
    unsetenv("CROSSGEMM_PROFILE");
    gemm_status status = read_options(argc, argv, &o);
    status = status == GEMM_SUCCESS ? tune(&t, &o, &tuned) : status;
    gemm_destroy(t.ctx);
    if (status != GEMM_SUCCESS) {
        fprintf(stderr, "crossgemm-tune: %s\n", gemm_last_error());
        return NOT_DONE;
    }
    return tuned.device.barred_methods != 0 || failed_kernel_names(&tuned.device) != NULL ? WRONG_RESULT
                                                                                          : EXIT_SUCCESS;
}
