/* The counts and times behind a process's report. A record holds no pointer, so another process can publish
 * it. */
#ifndef CROSSGEMM_DROPIN_RECORD_H
#define CROSSGEMM_DROPIN_RECORD_H

#include "route.h"

#include <linux/limits.h>
#include <stdatomic.h>

/* All the drop-ins together have fewer tallies than this. */
enum { MOST_ROUTINES = 512 };

typedef struct {
    atomic_ullong calls;
    _Atomic double operations;
} call_tally;

typedef struct {
    char name[48];
    _Atomic vendor_kind vendor;
    call_tally by_verdict[VERDICTS];
    call_tally passed_on[VENDORS];
    atomic_llong tiles, native_tiles, sparse_tiles;
    atomic_ullong unreproducible_calls;
} routine_record;

/* What the calls that are timed together have in common. Shapes are compared as bytes, so there is no
 * padding. */
typedef struct {
    char routine[48];
    char options[8];        /* BLAS's letters for the side, the triangle and the ops. */
    int64_t m, n, k, batch; /* A solver routine has no k, and a square one has m = n. */
    int16_t type;           /* A gemm_type, or NOT_SET in a sum over many shapes. */
    int16_t verdict;        /* A route_verdict, or SOLVER_ROUTINE. */
    int32_t solver;         /* The index of the solver routine's shape that made these calls, or NOT_SET. */
} call_shape;

enum { SOLVER_ROUTINE = VERDICTS };

/* The kernels of graph_stopwatch.c add to these each time that a graph runs a captured call. */
typedef struct {
    uint64_t runs, nanoseconds;
} graph_times;

/* The runs of the vendor in a trial. */
typedef enum {
    COLD_RUN,      /* It may have loaded kernels. The first is kept. */
    WARM_RUN,      /* The quickest is kept. */
    SUSTAINED_RUN, /* The last run of a long trial. The latest is kept. */
    IGNORED_RUN,
    RUN_KINDS
} run_kind;

typedef struct {
    call_shape shape;
    int64_t calls, timed_calls; /* Captured calls are not among these. */
    double seconds, longest_seconds;
    int64_t captured_calls, untimed_captured_calls;
    graph_times in_graphs;
    /* The rest is about the vendor's time for calls that were taken. timing.h says what a trial is. */
    double estimated_seconds; /* The sum of the library's estimates, over the calls and the captured ones. */
    int64_t calls_at_next_trial;
    bool has_had_long_trial;
    double trial_seconds[RUN_KINDS]; /* The time of one run of each kind, or 0. */
    double all_trial_seconds;
} shape_record;

enum { MOST_SHAPES = 1024, GRAPH_STARTS = 1024 };

typedef struct {
    atomic_long process; /* The process's ID, or 0 until the record is ready. */
    /* Each of these is set from the start if the user did not ask for that form of the report. */
    atomic_bool is_printed, is_written;
    char program[64];
    char device[1024];
    char file[PATH_MAX]; /* The absolute form of CROSSGEMM_REPORT_FILE. */
    gemm_math math;
    double first_call_time, latest_time; /* These are readings of the clock. */
    atomic_int routine_count, shape_count;
    routine_record routines[MOST_ROUTINES];
    shape_record shapes[MOST_SHAPES];
    uint64_t graph_starts[GRAPH_STARTS];
} process_record;

const char *verdict_text(route_verdict verdict);

/* These print the report to standard error, and write its file, unless some process has done so. */
void print_record(process_record *record);
void write_record(process_record *record);

#endif
