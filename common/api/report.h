/* What a successful call leaves in its context. It is under way, so nothing here can fail. */
#ifndef CROSSGEMM_REPORT_H
#define CROSSGEMM_REPORT_H

#include "core/integer_layout.h"
#include "ops/routine.h"

void count_product(gemm_context *ctx, const routine_problem *product);
/* Expects the last call's tiles for the totals. It gives false if none will come. */
bool follow_outcome(gemm_context *ctx);

enum { TILES_TEXT_BYTES = 200 };

/* Says which of a call's tiles were not simply rebuilt from integers. Gives false, and leaves the text alone,
 * if there were none or the device has yet to decide. */
bool describe_tiles(const outcome_receipt *receipt, char text[TILES_TEXT_BYTES]);

#endif
