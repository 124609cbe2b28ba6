#include "tally.h"

#include "offload.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    atomic_ullong calls;
    _Atomic double operations;
} tally;

static tally tallies[INTERFACES][ROUTINES][PLACES];

static void forget_parents_calls(void) {
    memset(tallies, 0, sizeof tallies);
}

static void watch_for_fork(void) {
    pthread_atfork(NULL, NULL, forget_parents_calls);
}

void tally_call(const blas_call *call, blas_place place) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_fork);
    tally *sum = &tallies[call->interface][call->routine][place];
    const double operations = operations_of(&call->product);
    atomic_fetch_add(&sum->calls, 1);
    double seen = atomic_load(&sum->operations);
    while (!atomic_compare_exchange_weak(&sum->operations, &seen, seen + operations)) {
    }
}

static void print_routine(FILE *to, const char *name, tally sums[PLACES]) {
    static const char *const places[PLACES] = {"on the device", "in the next BLAS", "in the built-in loop"};
    bool any = false;
    for (int place = 0; place < PLACES; ++place) {
        if (sums[place].calls > 0) {
            fprintf(to, "%s%s%s%llu %s (%.3g GFLOP)", any ? "" : "crossgemm: ", any ? "" : name,
                    any ? ", " : ": ", atomic_load(&sums[place].calls), places[place],
                    1e-9 * atomic_load(&sums[place].operations));
            any = true;
        }
    }
    fputs(any ? "\n" : "", to);
}

/* One write, so that the reports of several ranks do not mix. */
__attribute__((destructor)) static void print_report(void) {
    char lines[2048] = "";
    FILE *buffer = fmemopen(lines, sizeof lines, "w");
    if (buffer == NULL) {
        return;
    }
    for (blas_interface interface = FORTRAN; interface < INTERFACES; ++interface) {
        for (blas_routine routine = SGEMM; routine < ROUTINES; ++routine) {
            print_routine(buffer, symbol_name(interface, routine), tallies[interface][routine]);
        }
    }
    fclose(buffer);
    if (lines[0] != '\0') {
        char device[1024];
        describe_offload(device, sizeof device);
        fprintf(stderr, "crossgemm: process %ld, %s\n%s", (long)getpid(), device, lines);
    }
}
