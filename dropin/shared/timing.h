/* Timing calls for the report. Nothing here is used unless the settings ask for one, and nothing waits for
 * the GPU. */
#ifndef CROSSGEMM_DROPIN_TIMING_H
#define CROSSGEMM_DROPIN_TIMING_H

#include "record.h"

#include <time.h>

static inline double read_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* ---- shapes.c */

/* Gives the times of a shape, or NULL if the process has no record. When there are too many shapes, new ones
 * share their times with others that have the same outcome. */
shape_record *dropin_find_shape(const call_shape *shape);
/* The same for a call of a BLAS. Inside a solver routine, `solver` is the routine's. Otherwise it is NULL. */
shape_record *dropin_find_product(const char *routine, route_verdict verdict, const gemm_product *x,
                                  const shape_record *solver);
void add_time(shape_record *times, double seconds);

/* Each thread has one such variable, which is NULL unless the thread is inside a solver routine. */
shape_record **dropin_current_solver(void);

/* ---- stopwatch.c */

typedef struct {
    vendor_kind vendor;
    void *stream;
    bool is_captured;
    /* The CPU's calls are timed by the clock, captured ones by kernels, and all others by events. */
    double start_time;
    uint64_t graph_start;          /* The device's address of the time at the start, or 0. */
    struct event_pair *events;     /* It may be NULL. */
    struct timed_context *context; /* It is NULL if the stream cannot be timed. */
} stopwatch;

/* A call that is captured in a graph gets two more kernels, but only if it is `worth_kernels`. */
void dropin_start_stopwatch(stopwatch *watch, vendor_kind vendor, void *stream, bool worth_kernels);
/* Counts the call among `times`, and sees to it that its time is added once it is known. With NULL, the call
 * is forgotten. A stopwatch of zeros, but for its vendor, counts a call on a GPU as one that was not timed.
 */
void dropin_stop_stopwatch(stopwatch *watch, shape_record *times);
/* The same for a run of the vendor in a trial. */
void stop_trial_stopwatch(stopwatch *watch, shape_record *times, run_kind kind);

/* ---- trial.c
 *
 * The library's estimate of the vendor's time is rough. So once a shape has come to matter, the vendor
 * repeats a call that was taken, just after it, and is timed. That is a *trial*. Its output goes to scratch
 * memory, so the program's arrays are only read.
 *
 * A GPU that is kept busy lowers its clock to stay within its power limit. So if the vendor would have been
 * busy for long, it gets a *long trial* of many runs in a row. */

typedef struct {
    shape_record *times;
    stopwatch watch;
    uint64_t scratch;
    void *output; /* The vendor is to get this in place of C. */
    double estimate, start_time;
    bool is_warm;
    int runs, runs_left; /* The second counts those that must follow the first warm one. */
} vendor_trial;

/* Notes the estimate for a call that was taken, and which `timed` has timed. If this gives true, the caller
 * is to call the vendor, and then dropin_continue_trial, for as long as that gives true too. */
bool dropin_start_trial(vendor_trial *trial, const stopwatch *timed, shape_record *times,
                        const gemm_product *x, double estimate);
bool dropin_continue_trial(vendor_trial *trial, bool has_succeeded);

#endif
