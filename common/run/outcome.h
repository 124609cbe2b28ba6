/* How the host learns, without waiting, what the device decided on the integer path.
 *
 * The device writes to pinned slots that belong to the process. Calls take them in turn, so no context owns
 * one, and a graph may outlive its context. */
#ifndef CROSSGEMM_OUTCOME_H
#define CROSSGEMM_OUTCOME_H

#include "core/integer_layout.h"

enum { OUTCOME_SLOTS = 1 << 14 };

typedef enum { OUTCOME_PENDING, OUTCOME_KNOWN, OUTCOME_REPLACED } outcome_state;

/* The receipt lasts until the end of the current epoch. */
gemm_status issue_receipt(int device, outcome_receipt *receipt);
/* The outcome is all zeros unless it is known. */
outcome_state read_outcome(const outcome_receipt *receipt, integer_outcome *outcome);

/* The sum of many calls' outcomes. It is empty when it is all zeros. */
typedef struct {
    int64_t tiles, native_tiles, few_term_tiles, shortened_tiles;
    outcome_receipt *pending;
    int64_t pending_count, capacity;
} outcome_totals;

void expect_outcome(outcome_totals *totals, const outcome_receipt *receipt);
/* Adds the outcomes that have arrived. */
void collect_outcomes(outcome_totals *totals);
void discard_outcomes(outcome_totals *totals);

#endif
