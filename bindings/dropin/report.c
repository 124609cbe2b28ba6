#define _GNU_SOURCE // NOLINT: for program_invocation_short_name
#include "report.h"

#include "library.h"
#include "product.h"
#include "settings.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const verdict_texts[VERDICTS] = {
    [TAKEN] = "taken",
    [TOO_SMALL] = "too small or thin",
    [NO_CLEAR_GAIN] = "no clear gain was predicted",
    [NOT_ASKED_FOR] =
        "there are no timings for AMD, so set CROSSGEMM_PROFILE, CROSSGEMM_MIN_SIZE or CROSSGEMM_MATH",
    [PEDANTIC] = "the caller asked for pedantic arithmetic",
    [NOT_SERVED] = "a type or an option that crossgemm does not serve",
    [BAD_ARGUMENTS] = "arguments that crossgemm refuses",
    [SIZE_QUERY] = "only a query for a size",
    [DIRECTED_ROUNDING] = "the rounding mode was not to nearest",
    [HOST_MEMORY] = "an array was not in this device's memory",
    [MEMORY_SHORT] = "too little memory was free",
    [CAPTURED] = "a graph would have needed allocation nodes; CROSSGEMM_MIN_SIZE allows them",
    [NO_DEVICE] = "no device could be used",
    [FAILED] = "the device or its runtime failed"};

static _Atomic(routine_tally *) routines;
static pid_t expecting_process;

void dropin_expect_calls(void) {
    expecting_process = getpid();
}

static void forget_parents_calls(void) {
    for (routine_tally *routine = atomic_exchange(&routines, NULL); routine != NULL;) {
        routine_tally *next = routine->next;
        *routine = (routine_tally){.name = routine->name};
        routine = next;
    }
}

static void watch_for_fork(void) {
    pthread_atfork(NULL, NULL, forget_parents_calls);
}

static void add_call(call_tally *sum, double operations) {
    ++sum->calls;
    double seen = sum->operations;
    while (!atomic_compare_exchange_weak(&sum->operations, &seen, seen + operations)) {
    }
}

/* A forked child loses the device, so its parent's warning does not speak for it. */
static void warn_once_of_other_bits(const char *name, route_verdict verdict) {
    static _Atomic pid_t warned_process;
    const pid_t process = getpid();
    if (atomic_exchange(&warned_process, process) != process) {
        fprintf(stderr,
                "crossgemm: a call of %s was passed on, so its result is not reproducible: %s. "
                "This is the only warning; CROSSGEMM_REPORT=1 counts all such calls.\n",
                name, verdict_texts[verdict]);
    }
}

void dropin_count(routine_tally *routine, route_rival rival, route_verdict verdict,
                  const gemm_product *product) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const bool breaks_promise =
        verdict != TAKEN && verdict != SIZE_QUERY && must_reproduce() && has_entries(product);
    if (breaks_promise) {
        warn_once_of_other_bits(routine->name, verdict);
    }
    if (!dropin_settings()->report) {
        return;
    }
    if (breaks_promise) {
        ++routine->unreproducible_calls;
    }
    if (!routine->is_listed && !atomic_exchange(&routine->is_listed, true)) {
        pthread_once(&once, watch_for_fork);
        routine->rival = rival;
        while (!atomic_compare_exchange_weak(&routines, &routine->next, routine)) {
        }
    }
    add_call(&routine->by_verdict[verdict], operations_of(product));
    if (verdict != TAKEN) {
        add_call(&routine->by_rival[rival], operations_of(product));
    }
}

static void print_places(FILE *to, const routine_tally *routine) {
    static const char *const rivals[] = {"in the built-in loop", "in the next BLAS", "passed on",
                                         "passed on"};
    const char *separator = ": ";
    fprintf(to, "crossgemm: %s", routine->name);
    for (int place = RIVAL_ROCBLAS + 1; place >= 0; --place) {
        const bool taken = place > RIVAL_ROCBLAS;
        const call_tally *sum = taken ? &routine->by_verdict[TAKEN] : &routine->by_rival[place];
        if (sum->calls > 0) {
            fprintf(to, "%s%llu %s (%.3g GFLOP)", separator, sum->calls + 0,
                    !taken                             ? rivals[place]
                    : routine->rival <= RIVAL_CPU_BLAS ? "on the device"
                                                       : "taken",
                    1e-9 * sum->operations);
            separator = ", ";
        }
    }
    fputc('\n', to);
}

static void print_shares(FILE *to, const routine_tally *routine) {
    double total = 0;
    for (route_verdict verdict = TAKEN; verdict < VERDICTS; ++verdict) {
        total += routine->by_verdict[verdict].operations;
    }
    for (route_verdict verdict = TAKEN; verdict < VERDICTS; ++verdict) {
        const call_tally *sum = &routine->by_verdict[verdict];
        if (sum->calls > 0) {
            fprintf(to, "crossgemm:   %5.1f%% of the arithmetic, in %llu call%s: %s\n",
                    total > 0 ? 100 * sum->operations / total : 0, sum->calls + 0, sum->calls == 1 ? "" : "s",
                    verdict_texts[verdict]);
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

/* The list has the latest routine first. */
static void print_routines(FILE *to) {
    const routine_tally *const latest = routines;
    for (const routine_tally *printed = NULL; printed != latest;) {
        const routine_tally *routine = latest;
        while (routine->next != printed) {
            routine = routine->next;
        }
        print_places(to, routine);
        print_shares(to, routine);
        printed = routine;
    }
}

static void print_unreproducible_calls(FILE *to) {
    unsigned long long calls = 0;
    for (const routine_tally *routine = routines; routine != NULL; routine = routine->next) {
        calls += routine->unreproducible_calls;
    }
    fprintf(to, "crossgemm: %llu call%s not reproducible\n", calls, calls == 1 ? " was" : "s were");
}

static void advise_on_native_tiles(FILE *to) {
    for (const routine_tally *routine = routines; routine != NULL; routine = routine->next) {
        if (routine->tiles > 0 && 4 * routine->native_tiles >= routine->tiles) {
            fputs("crossgemm: Many tiles went native. --math normwise (CROSSGEMM_MATH=normwise) keeps all "
                  "finite data on\n"
                  "crossgemm: the integer path. Its errors are bounded relative to the norms of an entry's "
                  "row and column,\n"
                  "crossgemm: so entries far smaller than those lose relative accuracy.\n",
                  to);
            return;
        }
    }
}

/* Under the launcher, the program's helpers and shells have no reason to speak. */
static bool should_explain_silence(void) {
    const int64_t launched = parse_count(getenv("CROSSGEMM_RUN_PID"));
    return (launched != NOT_SET ? launched : expecting_process) == getpid() && dropin_settings()->report;
}

/* It is one write, so that the reports of several ranks do not mix. */
__attribute__((destructor)) static void print_report(void) {
    if (routines == NULL) {
        if (should_explain_silence()) {
            fprintf(
                stderr,
                "crossgemm: process %ld (%s) made no level-3 call that a drop-in could see. Likely causes:\n"
                "crossgemm:   it only started other processes, which report for themselves;\n"
                "crossgemm:   it multiplies on the CPU, which takes crossgemm-run --cpu-blas;\n"
                "crossgemm:   it uses cuBLASLt or hipBLASLt, as JAX does, or kernels of its own;\n"
                "crossgemm:   it links its BLAS statically, or fetches the functions with dlsym, as "
                "CUDA.jl does.\n",
                (long)getpid(), program_invocation_short_name);
        }
        return;
    }
    char *text;
    size_t length;
    FILE *buffer = open_memstream(&text, &length);
    if (buffer != NULL) {
        char device[1024];
        describe_device_use(device, sizeof device);
        fprintf(buffer, "crossgemm: process %ld, %s\n", (long)getpid(), device);
        print_routines(buffer);
        if (must_reproduce()) {
            print_unreproducible_calls(buffer);
        } else if (dropin_settings()->math != GEMM_MATH_NORMWISE) {
            advise_on_native_tiles(buffer);
        }
        fclose(buffer);
        fputs(text, stderr);
        free(text);
    }
}
