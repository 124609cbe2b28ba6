/* The report of how a context's last call ran. The call is under way by then, so nothing here can fail. */
#ifndef CROSSGEMM_REPORT_H
#define CROSSGEMM_REPORT_H

#include "core/integer_layout.h"

/* Arranges for the last call's tiles to be added to the totals, once the device has counted them. Gives false
 * if no counts will come. */
bool follow_outcome(gemm_context *ctx);

/* Fills the fields that the device decides on the integer path, or sets `pending`. Gives whether they are
 * known. */
bool report_outcome(const outcome_receipt *receipt, gemm_report *report);

enum { TILES_TEXT_BYTES = 200 };

/* Says which of a call's tiles were not simply rebuilt from integers. Gives false, and leaves the text alone,
 * if there were none. */
bool describe_tiles(const gemm_report *report, char text[TILES_TEXT_BYTES]);

#endif
