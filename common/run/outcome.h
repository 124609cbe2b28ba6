/* How the host learns, without waiting, what the device decided on the integer path: a call's outcome.
 *
 * The device writes each outcome to a ring buffer in pinned memory, and a call's receipt names its slot. The
 * buffer belongs to the process and not to a gemm_context, so a captured graph may outlive its context. */
#ifndef CROSSGEMM_OUTCOME_H
#define CROSSGEMM_OUTCOME_H

#include "core/integer_layout.h"

enum { OUTCOME_SLOTS = 1 << 14 };

typedef enum { OUTCOME_PENDING, OUTCOME_KNOWN, OUTCOME_REPLACED } outcome_state;

/* Takes the next slot. The receipt is valid until the current runtime context is destroyed. */
gemm_status issue_receipt(int device, outcome_receipt *receipt);
/* Sets `outcome` to zeros unless the result is OUTCOME_KNOWN. */
outcome_state read_outcome(const outcome_receipt *receipt, integer_outcome *outcome);

/* The sum of many calls' outcomes, and the receipts that are still awaited. A zeroed struct is empty. */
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
