#include "summary.h"

#include "../../common/core/variables.h"

#include <math.h>
#include <stdlib.h>

/* A trial corrects the estimates for shapes whose sizes differ from its own by up to this factor together. */
#define SIMILAR_WITHIN 16.0

static double estimate_per_call(const shape_record *times) {
    return times->estimated_seconds / (double)(times->calls + times->captured_calls);
}

static double factor_between(int64_t x, int64_t y) {
    return x > y ? (double)x / (double)y : (double)y / (double)x;
}

/* Gives the most similar shape of the same routine that had such a run in a trial, or NULL. */
static const shape_record *nearest_trial(const process_record *record, const call_shape *x, run_kind kind) {
    const shape_record *nearest = NULL;
    double least = SIMILAR_WITHIN;
    for (const shape_record *other = record->shapes; other < record->shapes + record->shape_count; ++other) {
        const call_shape *y = &other->shape;
        if (other->trial_seconds[kind] > 0 && other->trial_seconds[WARM_RUN] > 0 && y->type == x->type &&
            strcmp(y->routine, x->routine) == 0) {
            const double factor = factor_between(x->m, y->m) * factor_between(x->n, y->n) *
                                  factor_between(x->k, y->k) * factor_between(x->batch, y->batch);
            nearest = factor <= least ? other : nearest;
            least = fmin(least, factor);
        }
    }
    return nearest;
}

static void find_vendors_time(const process_record *record, const shape_record *times, shape_summary *sum) {
    const double *trials = times->trial_seconds;
    double per_call = trials[WARM_RUN];
    sum->basis = VENDOR_MEASURED;
    if (per_call == 0) {
        const shape_record *similar = nearest_trial(record, &times->shape, WARM_RUN);
        per_call = estimate_per_call(times);
        per_call *= similar != NULL ? similar->trial_seconds[WARM_RUN] / estimate_per_call(similar) : 1;
        sum->basis = similar != NULL ? VENDOR_FROM_SIMILAR_SHAPE : VENDOR_ESTIMATED;
    }
    const shape_record *sustained =
        trials[SUSTAINED_RUN] > 0 ? times : nearest_trial(record, &times->shape, SUSTAINED_RUN);
    if (sustained != NULL && sustained->trial_seconds[WARM_RUN] > 0) {
        per_call *= sustained->trial_seconds[SUSTAINED_RUN] / sustained->trial_seconds[WARM_RUN];
    }
    /* Calls that are left out of our time must be left out of the vendor's too. */
    sum->vendor_seconds = per_call * (double)(sum->calls - (times->timed_calls > 0 ? 0 : times->calls));
    /* Our time includes the loading of our kernels, and the vendor would have had to load its own. */
    if (trials[WARM_RUN] > 0) {
        sum->vendor_seconds += fmax(0, trials[COLD_RUN] - trials[WARM_RUN]);
    }
}

/* A shape's first call may load kernels, so the longest is no guide to the calls that were not timed. */
static double typical_seconds(const shape_record *times) {
    return times->timed_calls > 1
               ? (times->seconds - times->longest_seconds) / (double)(times->timed_calls - 1)
               : times->seconds;
}

static shape_summary summarise_shape(const shape_record *times, summary *sums) {
    const int64_t untimed = times->calls - times->timed_calls;
    *(times->timed_calls > 0 ? &sums->extrapolated_calls : &sums->omitted_calls) += untimed;
    sums->omitted_captured_calls += times->untimed_captured_calls;
    sums->trial_seconds += times->all_trial_seconds;
    shape_summary sum = {.shape = &times->shape,
                         .calls = times->calls + (int64_t)times->in_graphs.runs,
                         .seconds = times->seconds + (double)untimed * typical_seconds(times) +
                                    1e-9 * (double)times->in_graphs.nanoseconds};
    if (times->estimated_seconds > 0) {
        find_vendors_time(sums->record, times, &sum);
    }
    return sum;
}

static void add_to_totals(const shape_summary *sum, summary *sums) {
    const int verdict = sum->shape->verdict;
    sums->seconds += sum->seconds;
    if (verdict == SOLVER_ROUTINE) {
        sums->solver_seconds += sum->seconds;
        return;
    }
    sums->seconds_by_verdict[verdict] += sum->seconds;
    *(verdict == TAKEN ? &sums->taken_seconds : &sums->passed_on_seconds) += sum->seconds;
    if (sum->basis != VENDOR_UNKNOWN && sum->vendor_seconds > 0) {
        sums->has_saving = true;
        sums->vendor_seconds += sum->vendor_seconds;
        sums->saved_seconds += sum->vendor_seconds - sum->seconds;
        sums->measured_vendor_seconds += sum->basis == VENDOR_MEASURED ? sum->vendor_seconds : 0;
    }
}

static int longer_first(const void *first, const void *second) {
    const shape_summary *x = first;
    const shape_summary *y = second;
    if (x->seconds != y->seconds) {
        return x->seconds < y->seconds ? 1 : -1;
    }
    return (x->shape > y->shape) - (x->shape < y->shape);
}

void summarise(const process_record *record, summary *sums) {
    memset(sums, 0, sizeof *sums);
    sums->record = record;
    sums->elapsed_seconds = record->latest_time - record->first_call_time;
    sums->shape_count = record->shape_count;
    /* A solver routine's shape comes before those of the calls that it made. */
    for (int i = 0; i < sums->shape_count; ++i) {
        const shape_record *times = &record->shapes[i];
        sums->shapes[i] = summarise_shape(times, sums);
        if (times->shape.solver != NOT_SET) {
            double *seconds = &sums->shapes[times->shape.solver].seconds;
            *seconds = fmax(0, *seconds - sums->shapes[i].seconds - times->all_trial_seconds);
        }
    }
    for (int i = 0; i < sums->shape_count; ++i) {
        add_to_totals(&sums->shapes[i], sums);
    }
    qsort(sums->shapes, (size_t)sums->shape_count, sizeof *sums->shapes, longer_first);
}
