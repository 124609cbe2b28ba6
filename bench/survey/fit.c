/* Fitting common/plan/vendor_cost.c's numbers, for one family of calls and one type at a time. */
#include "core/error.h"
#include "core/routines.h"
#include "plan/vendor_cost.h"
#include "survey.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBERS = sizeof(vendor_costs) / sizeof(double), ROUNDS = 200, STEP_SIZES = 8 };

typedef struct {
    gemm_product call;
    bool reads_c, allows_tf32;
    device_rates rates;
    double seconds;
} timing;

typedef union {
    vendor_costs costs;
    double numbers[NUMBERS];
} candidate;

/* The search starts here, and a number that the timings say little about stays near. */
static const candidate first_guess = {{.start_us = 6,
                                       .peak_share = 0.8,
                                       .unaligned_factor = 1,
                                       .memory_factor = 1.2,
                                       .tile = 32,
                                       .fixed_k = 32,
                                       .serial_us = 0.05}};

/* An error counts by its logarithm, but an outlier counts less, and a long call more. */
static double misfit(const candidate *x, const timing *const *timings, int count) {
    double sum = 0;
    for (int i = 0; i < count; ++i) {
        const timing *t = timings[i];
        const double error =
            log(vendor_seconds(&x->costs, &t->call, t->reads_c, t->allows_tf32, &t->rates) / t->seconds);
        sum += sqrt(fmin(fmax(t->seconds / 100e-6, 1), 100)) * hypot(error, 0.1);
    }
    for (int i = 0; i < NUMBERS; ++i) {
        sum += 0.2 * pow(log(x->numbers[i] / first_guess.numbers[i]), 2);
    }
    return sum;
}

static candidate fitted(const timing *const *timings, int count) {
    candidate best = first_guess;
    double least = misfit(&best, timings, count);
    for (int round = 0; round < ROUNDS; ++round) {
        for (int move = 0; move < 2 * NUMBERS; ++move) {
            candidate tried = best;
            tried.numbers[move / 2] *= exp(ldexp(move % 2 == 0 ? 0.5 : -0.5, -(round % STEP_SIZES)));
            const double value = misfit(&tried, timings, count);
            if (value < least) {
                least = value;
                best = tried;
            }
        }
    }
    return best;
}

static gemm_status read_times(const char *path, const bench_row *rows, int count, timing *timings) {
    FILE *file = fopen(path, "r");
    if (file == NULL) {
        return INVALID("%s cannot be read: %s", path, strerror(errno));
    }
    device_rates r = {0};
    // NOLINTNEXTLINE(cert-err34-c): the file is this program's own output.
    const bool has_rates = fscanf(file, RATES_LINE, &r.f64, &r.fma, &r.tf32, &r.f16, &r.bytes) == 5;
    int found = 0;
    for (char line[512]; fgets(line, sizeof line, file) != NULL;) {
        const double seconds = MICROSECOND * strtod(line, NULL);
        if (seconds > 0 && found++ < count) {
            const bench_row *row = &rows[found - 1];
            *timings++ = (timing){laid_out_call(&row->work), beta_of(&row->work) != 0,
                                  row->math == GEMM_MATH_TF32, r, seconds};
        }
    }
    fclose(file);
    return has_rates && found == count
               ? GEMM_SUCCESS
               : INVALID("%s must be what crossgemm-survey time printed for these %d calls", path, count);
}

#define FAMILY_NAME(name) "VENDOR_" #name,

static void fit_and_print(const timing *timings, int count, const timing **chosen) {
    static const char *const family_names[] = {FOR_EACH_VENDOR_FAMILY(FAMILY_NAME)};
    static const char *const types[] = {"COMPLEX_F64", "COMPLEX_F32", "F64", "F32", "F16", "BF16"};
    puts("/* crossgemm-survey printed this file. docs/drop-in.md has the commands. */\n#include "
         "\"vendor_cost.h\"\n\n"
         "const vendor_costs cublas_costs[VENDOR_FAMILIES][GEMM_TYPE_BF16 + 1] = {");
    for (vendor_family family = 0; family < VENDOR_FAMILIES; ++family) {
        for (gemm_type type = GEMM_TYPE_COMPLEX_F64; type <= GEMM_TYPE_BF16; ++type) {
            int found = 0;
            for (const timing *t = timings; t < timings + count; ++t) {
                chosen[found] = t;
                found += t->call.type == type && vendor_family_of(&t->call, t->allows_tf32) == family;
            }
            if (found > 0) {
                const candidate best = fitted(chosen, found);
                printf("    [%s][GEMM_TYPE_%s] = {", family_names[family], types[type]);
                for (int i = 0; i < NUMBERS; ++i) {
                    printf("%.3g%s", best.numbers[i], i + 1 < NUMBERS ? ", " : "},\n");
                }
            }
        }
    }
    puts("};");
}

gemm_status fit_vendor_costs(const bench_row *rows, int count, char **paths, int path_count) {
    const int total = count * path_count;
    timing *timings = calloc((size_t)total + 1, sizeof *timings);
    const timing **chosen = calloc((size_t)total + 1, sizeof(const timing *));
    gemm_status status = timings != NULL && chosen != NULL
                             ? GEMM_SUCCESS
                             : FAIL(GEMM_OUT_OF_MEMORY, "no host memory for the times");
    for (int i = 0; i < path_count && status == GEMM_SUCCESS; ++i) {
        status = read_times(paths[i], rows, count, timings + (ptrdiff_t)i * count);
    }
    if (status == GEMM_SUCCESS) {
        fit_and_print(timings, total, chosen);
    }
    free(timings);
    free(chosen);
    return status;
}
