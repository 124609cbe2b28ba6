/* The report as it is printed: the answer first, then the costliest shapes, then each routine's counts. */
#include "../../common/core/variables.h"
#include "summary.h"

#include <math.h>

enum { SHAPES_SHOWN = 5 };

static const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

static void print_answer(FILE *to, const summary *sums) {
    fprintf(to, "crossgemm: process %ld (%s) spent %.3g s in the calls that crossgemm saw",
            sums->record->process + 0, sums->record->program, sums->seconds);
    if (sums->has_saving) {
        fprintf(to, ", and %s an estimated %.3g s", sums->saved_seconds < 0 ? "lost" : "saved",
                fabs(sums->saved_seconds));
    }
    fputs(".\ncrossgemm: Advice: ", to);
    advise(to, sums);
    fputc('\n', to);
}

static void print_totals(FILE *to, const summary *sums) {
    fprintf(to, "crossgemm: In the %.3g s since its first call:\n", sums->elapsed_seconds);
    if (sums->taken_seconds > 0) {
        fprintf(to, "crossgemm: %9.3f s in calls that crossgemm took", sums->taken_seconds);
        if (sums->has_saving) {
            fprintf(to, "; the vendor would need about %.3g s (%.0f%% of that is from trials)\n",
                    sums->vendor_seconds, 100 * sums->measured_vendor_seconds / sums->vendor_seconds);
        } else {
            fputs("; the time without it is not known\n", to);
        }
    }
    const struct {
        double seconds;
        const char *place;
    } others[] = {{sums->passed_on_seconds, "calls that it left alone"},
                  {sums->solver_seconds, "solver routines, besides any calls taken inside them"},
                  {sums->trial_seconds, "trials of the vendor, which run only for this report"}};
    for (size_t i = 0; i < sizeof others / sizeof *others; ++i) {
        if (others[i].seconds > 0) {
            fprintf(to, "crossgemm: %9.3f s in %s\n", others[i].seconds, others[i].place);
        }
    }
}

static void print_untimed(FILE *to, int64_t calls, const char *kind, const char *consequence) {
    if (calls > 0) {
        fprintf(to, "crossgemm: Not timed, and %s: %lld %s%s\n", consequence, (long long)calls, kind,
                plural(calls));
    }
}

static void print_shape(FILE *to, const shape_summary *sum) {
    const call_shape *x = sum->shape;
    fprintf(to, "crossgemm: %9.3f s in %lld call%s of %s", sum->seconds, (long long)sum->calls,
            plural(sum->calls), x->routine);
    if (x->type != NOT_SET) {
        fprintf(to, ", %s%s%s %lld x %lld", product_name((gemm_type)x->type), *x->options != '\0' ? " " : "",
                x->options, (long long)x->m, (long long)x->n);
    }
    if (x->k > 0) {
        fprintf(to, " x %lld", (long long)x->k);
    }
    if (x->batch > 1) {
        fprintf(to, ", batch %lld", (long long)x->batch);
    }
    if (sum->vendor_seconds >= sum->seconds) {
        fprintf(to, ": about %.1f times as fast\n", sum->vendor_seconds / sum->seconds);
    } else if (sum->vendor_seconds > 0) {
        fprintf(to, ": about %.3f s lost\n", sum->seconds - sum->vendor_seconds);
    } else {
        fputs(x->verdict == TAKEN ? ": taken\n" : ": left alone\n", to);
    }
}

static void print_shapes(FILE *to, const summary *sums) {
    for (int i = 0;
         i < sums->shape_count && i < SHAPES_SHOWN && sums->shapes[i].seconds > sums->seconds / 100; ++i) {
        fputs(i == 0 ? "crossgemm: The shapes that took most time:\n" : "", to);
        print_shape(to, &sums->shapes[i]);
    }
}

static void print_place(FILE *to, const char **separator, const call_tally *sum, const char *place) {
    if (sum->calls > 0) {
        fprintf(to, "%s%llu %s (%.3g GFLOP)", *separator, sum->calls + 0, place, 1e-9 * sum->operations);
        *separator = ", ";
    }
}

/* Says where a routine's calls ran. Here and below, "+ 0" turns an atomic into a plain number for printf. */
static void print_places(FILE *to, const routine_record *routine) {
    const char *separator = ": ";
    fprintf(to, "crossgemm: %s", routine->name);
    print_place(to, &separator, &routine->by_verdict[TAKEN],
                runs_on_cpu(routine->vendor) ? "on the device" : "taken");
    print_place(to, &separator, &routine->passed_on[VENDOR_ROCBLAS], "passed on");
    print_place(to, &separator, &routine->passed_on[VENDOR_CUBLAS], "passed on");
    print_place(to, &separator, &routine->passed_on[VENDOR_CPU_BLAS], "in the next BLAS");
    print_place(to, &separator, &routine->passed_on[VENDOR_SLOW_LOOP], "in the built-in loop");
    fputc('\n', to);
}

static void print_shares(FILE *to, const routine_record *routine) {
    double total = 0;
    for (route_verdict verdict = TAKEN; verdict < VERDICTS; ++verdict) {
        total += routine->by_verdict[verdict].operations;
    }
    for (route_verdict verdict = TAKEN; verdict < VERDICTS; ++verdict) {
        const call_tally *sum = &routine->by_verdict[verdict];
        if (sum->calls > 0 && verdict != TAKEN) {
            fprintf(to, "crossgemm:   %5.1f%% of the arithmetic, in %llu call%s: %s\n",
                    total > 0 ? 100 * sum->operations / total : 0, sum->calls + 0, sum->calls == 1 ? "" : "s",
                    verdict_text(verdict));
        }
    }
    if (routine->tiles > 0) {
        fprintf(to, "crossgemm:   %5.1f%% of the integer path's tiles went native (%lld of %lld)\n",
                100 * (double)routine->native_tiles / (double)routine->tiles, routine->native_tiles + 0,
                routine->tiles + 0);
    }
    if (routine->sparse_tiles > 0) {
        fprintf(to, "crossgemm:   %5.1f%% of the integer path's tiles had zeros that were skipped\n",
                100 * (double)routine->sparse_tiles / (double)routine->tiles);
    }
}

static void print_routines(FILE *to, const process_record *record) {
    fprintf(to, "crossgemm: %s\n", record->device);
    unsigned long long calls = 0;
    for (int i = 0; i < record->routine_count; ++i) {
        calls += record->routines[i].unreproducible_calls;
        print_places(to, &record->routines[i]);
        print_shares(to, &record->routines[i]);
    }
    if (record->math == GEMM_MATH_REPRODUCIBLE) {
        fprintf(to, "crossgemm: %llu call%s not reproducible\n", calls, calls == 1 ? " was" : "s were");
    }
}

static void explain_silence(FILE *to, const process_record *record) {
    fprintf(
        to,
        "crossgemm: process %ld (%s) made no level-3 call that a drop-in could see. Likely causes:\n"
        "crossgemm:   it only started other processes, which report for themselves;\n"
        "crossgemm:   it multiplies on the CPU, which takes crossgemm-run --cpu-blas;\n"
        "crossgemm:   it uses hipBLASLt, or kernels of its own;\n"
        "crossgemm:   it links its BLAS statically, or calls it from a library opened with RTLD_DEEPBIND.\n",
        record->process + 0, record->program);
}

void format_as_text(FILE *to, const summary *sums) {
    if (sums->record->routine_count == 0 && sums->shape_count == 0) {
        explain_silence(to, sums->record);
        return;
    }
    print_answer(to, sums);
    print_totals(to, sums);
    print_untimed(to, sums->extrapolated_calls, "call", "counted like others of the same shape");
    print_untimed(to, sums->omitted_calls, "call", "left out");
    print_untimed(to, sums->omitted_captured_calls, "captured call",
                  "left out however often their graphs ran");
    print_shapes(to, sums);
    print_routines(to, sums->record);
}
