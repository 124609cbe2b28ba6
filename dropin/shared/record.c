#include "record.h"

#include "standard_error.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const verdict_texts[VERDICTS] = {
    [TAKEN] = "taken",
    [TOO_SMALL] = "too small or thin",
    [NO_CLEAR_GAIN] = "no clear gain was predicted",
    [NO_TIMINGS] =
        "there are no timings for AMD, so set CROSSGEMM_PROFILE, CROSSGEMM_MIN_SIZE or CROSSGEMM_MATH",
    [PEDANTIC] = "the caller asked for pedantic arithmetic",
    [EMULATED] = "the caller asked for the vendor's own emulation",
    [NOT_SERVED] = "a type or an option that crossgemm does not serve",
    [BAD_ARGUMENTS] = "arguments that crossgemm refuses",
    [SHARE_OF_DEVICE] = "the caller had its own context, or only some of the multiprocessors",
    [SIZE_QUERY] = "only a query for a size",
    [DIRECTED_ROUNDING] = "the rounding mode was not to nearest",
    [HOST_MEMORY] = "an array was not in this device's memory",
    [MEMORY_SHORT] = "too little memory was free",
    [CAPTURED] = "the cap left no room for a graph's workspace",
    [NO_DEVICE] = "no device could be used",
    [FAILED] = "the device or its runtime failed"};

const char *verdict_text(route_verdict verdict) {
    return verdict_texts[verdict];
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

static bool has_many_native_tiles(const process_record *record) {
    for (const routine_record *routine = record->routines; routine < record->routines + record->routine_count;
         ++routine) {
        if (routine->tiles > 0 && 4 * routine->native_tiles >= routine->tiles) {
            return true;
        }
    }
    return false;
}

static void print_calls(FILE *to, const process_record *record) {
    fprintf(to, "crossgemm: process %ld, %s\n", record->process + 0, record->device);
    unsigned long long calls = 0;
    for (int i = 0; i < record->routine_count; ++i) {
        calls += record->routines[i].unreproducible_calls;
        print_places(to, &record->routines[i]);
        print_shares(to, &record->routines[i]);
    }
    if (record->math == GEMM_MATH_REPRODUCIBLE) {
        fprintf(to, "crossgemm: %llu call%s not reproducible\n", calls, calls == 1 ? " was" : "s were");
    } else if (record->math != GEMM_MATH_NORMWISE && has_many_native_tiles(record)) {
        fputs("crossgemm: Many tiles went native. --math normwise (CROSSGEMM_MATH=normwise) keeps all "
              "finite data on\n"
              "crossgemm: the integer path. Its errors are bounded relative to the norms of an entry's "
              "row and column,\n"
              "crossgemm: so entries far smaller than those lose relative accuracy.\n",
              to);
    }
}

static void explain_silence(FILE *to, const process_record *record) {
    fprintf(to,
            "crossgemm: process %ld (%s) made no level-3 call that a drop-in could see. Likely causes:\n"
            "crossgemm:   it only started other processes, which report for themselves;\n"
            "crossgemm:   it multiplies on the CPU, which takes crossgemm-run --cpu-blas;\n"
            "crossgemm:   it uses cuBLASLt or hipBLASLt, as JAX does, or kernels of its own;\n"
            "crossgemm:   it links its BLAS statically, or fetches the functions with dlsym, as "
            "CUDA.jl does.\n",
            record->process + 0, record->program);
}

void print_record(process_record *record) {
    char *text;
    size_t length;
    FILE *buffer = atomic_exchange(&record->is_printed, true) ? NULL : open_memstream(&text, &length);
    if (buffer != NULL) {
        (record->routine_count > 0 ? print_calls : explain_silence)(buffer, record);
        fclose(buffer);
        write_to_standard_error(text);
        free(text);
    }
}
