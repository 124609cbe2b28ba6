/* What a record adds up to. The report's two forms both show this. */
#ifndef CROSSGEMM_DROPIN_SUMMARY_H
#define CROSSGEMM_DROPIN_SUMMARY_H

#include "record.h"

#include <stdio.h>

typedef enum { VENDOR_UNKNOWN, VENDOR_ESTIMATED, VENDOR_FROM_SIMILAR_SHAPE, VENDOR_MEASURED } vendor_basis;

typedef struct {
    const call_shape *shape;
    int64_t calls; /* A captured call counts each time that it ran. */
    /* A solver routine's seconds leave out the calls that were taken inside it, so no time counts twice. */
    double seconds;
    /* For calls that were taken: what the vendor would have needed, and how that is known. */
    double vendor_seconds;
    vendor_basis basis;
} shape_summary;

typedef struct {
    const process_record *record;
    double elapsed_seconds; /* From the first call on. */
    double seconds;         /* The sum of the next three. */
    double taken_seconds, passed_on_seconds, solver_seconds;
    double seconds_by_verdict[VERDICTS];
    bool has_saving; /* Nothing is known of a CPU BLAS's time for the calls that were taken from it. */
    double saved_seconds, vendor_seconds;
    double measured_vendor_seconds; /* The part of vendor_seconds that trials of the same shapes gave. */
    double trial_seconds;
    /* Of the calls that were not timed, some count as the mean of their shape. The others are left out. */
    int64_t extrapolated_calls, omitted_calls, omitted_captured_calls;
    int shape_count;
    shape_summary shapes[MOST_SHAPES]; /* Those that took most time come first. */
} summary;

void summarise(const process_record *record, summary *sums);

/* advice.c: prints the next step that the numbers suggest, as one sentence or two. It needs no escaping in
 * JSON. */
void advise(FILE *to, const summary *sums);

/* report_text.c and report_json.c */
void format_as_text(FILE *to, const summary *sums);
void format_as_json(FILE *to, const summary *sums);

#endif
