#define _GNU_SOURCE // NOLINT: for program_invocation_short_name
#include "services.h"
#include "spool.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The lock guards the record, and the list of the routines that are in it. Only the routines' counts, which
 * are atomic, change without it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static process_record *record;
static routine_tally *routines;
static const char *spool; /* NULL unless the record is a file in the launcher's spool. */

static pid_t expecting_process;

void dropin_expect_calls(void) {
    expecting_process = getpid();
}

static void lock_record(void) {
    pthread_mutex_lock(&lock);
}

static void unlock_record(void) {
    pthread_mutex_unlock(&lock);
}

static void forget_parents_calls(void) {
    for (; routines != NULL; routines = routines->next) {
        routines->counts = NULL;
    }
    if (record != NULL) {
        munmap(record, sizeof *record);
        record = NULL;
    }
    unlock_record();
}

__attribute__((constructor)) static void watch_for_fork(void) {
    pthread_atfork(lock_record, unlock_record, forget_parents_calls);
}

static void start_record(void) {
    spool = getenv(SPOOL_VARIABLE);
    record = spool != NULL ? add_record(spool) : NULL;
    if (record == NULL) {
        spool = NULL;
        void *memory = mmap(NULL, sizeof *record, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        record = memory != MAP_FAILED ? memory : NULL;
    }
    if (record != NULL) {
        snprintf(record->program, sizeof record->program, "%s", program_invocation_short_name);
        describe_device_use(record->device, sizeof record->device);
        const drop_in_settings *settings = dropin_settings();
        record->math = settings->math;
        record->is_printed = !settings->prints_report;
        record->is_written = settings->report_file == NULL;
        snprintf(record->file, sizeof record->file, "%s", record->is_written ? "" : settings->report_file);
        record->first_call_time = record->latest_time = read_clock();
        record->process = getpid();
    }
}

process_record *open_record(void) {
    lock_record();
    if (record == NULL) {
        start_record();
    }
    return record;
}

void close_record(void) {
    unlock_record();
}

void note_device_use(void) {
    lock_record();
    if (record != NULL) {
        describe_device_use(record->device, sizeof record->device);
    }
    unlock_record();
}

/* Gives NULL if there is no room for the counts. */
static routine_record *counts_of(routine_tally *routine) {
    if (routine->counts != NULL) {
        return routine->counts;
    }
    open_record();
    if (routine->counts == NULL && record != NULL && record->routine_count < MOST_ROUTINES) {
        routine_record *counts = &record->routines[record->routine_count];
        snprintf(counts->name, sizeof counts->name, "%s", routine->name);
        ++record->routine_count;
        routine->counts = counts;
        routine->next = routines;
        routines = routine;
    }
    close_record();
    return routine->counts;
}

static void add_call(call_tally *sum, double operations) {
    ++sum->calls;
    double seen = sum->operations;
    while (!atomic_compare_exchange_weak(&sum->operations, &seen, seen + operations)) {
    }
}

/* A forked child warns anew: it has lost the GPU, so it passes on calls that its parent took. */
static void warn_once_of_other_bits(const char *name, route_verdict verdict) {
    static _Atomic pid_t warned_process;
    const pid_t process = getpid();
    if (atomic_exchange(&warned_process, process) != process) {
        print_warning("crossgemm: a call of %s was passed on, so its result is not reproducible: %s. "
                      "This is the only warning; CROSSGEMM_REPORT=1 counts all such calls.\n",
                      name, verdict_text(verdict));
    }
}

void dropin_count(routine_tally *routine, vendor_kind vendor, route_verdict verdict, const gemm_product *x) {
    const drop_in_settings *settings = dropin_settings();
    /* The promise of the same bits covers only level 3. */
    const bool is_unreproducible = verdict != TAKEN && verdict != SIZE_QUERY && !is_from_lapack(x->routine) &&
                                   settings->math == GEMM_MATH_REPRODUCIBLE && has_entries(x);
    if (is_unreproducible) {
        warn_once_of_other_bits(routine->name, verdict);
    }
    routine_record *counts = settings->report ? counts_of(routine) : NULL;
    if (counts == NULL) {
        return;
    }
    const double operations = has_entries(x) ? operations_of(x) : 0;
    counts->unreproducible_calls += is_unreproducible;
    counts->vendor = vendor;
    add_call(&counts->by_verdict[verdict], operations);
    if (verdict != TAKEN) {
        add_call(&counts->passed_on[vendor], operations);
    }
}

void count_tiles(routine_tally *routine, tile_counts tiles) {
    routine_record *counts = tiles.all > 0 && dropin_settings()->report ? counts_of(routine) : NULL;
    if (counts != NULL) {
        counts->tiles += tiles.all;
        counts->native_tiles += tiles.native;
        counts->sparse_tiles += tiles.sparse;
    }
}

/* Only the program that the user started explains a lack of calls. Its shells and helpers stay silent. */
static bool is_the_program(void) {
    const int64_t launched = parse_count(getenv("CROSSGEMM_RUN_PID"));
    return (launched != NOT_SET ? launched : expecting_process) == getpid() && dropin_settings()->report;
}

__attribute__((destructor)) static void print_reports(void) {
    const char *launchers_spool = getenv(SPOOL_VARIABLE);
    lock_record();
    if (record == NULL && is_the_program() && (launchers_spool == NULL || spool_is_unused(launchers_spool))) {
        start_record();
    }
    /* Print the reports of ended children now. The watcher would do so only after the program ends. */
    if (launchers_spool != NULL && is_the_program() && !spool_prints_elsewhere(launchers_spool)) {
        print_ended_records(launchers_spool);
    }
    if (record != NULL) {
        record->latest_time = read_clock();
        write_record(record);
        if (spool == NULL || !spool_prints_elsewhere(spool)) {
            print_record(record);
        }
    }
    unlock_record();
}
