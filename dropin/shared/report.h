/* Counting what became of each routine's calls, for the report at exit. */
#ifndef CROSSGEMM_DROPIN_REPORT_H
#define CROSSGEMM_DROPIN_REPORT_H

#include "record.h"

/* A routine keeps one of these for as long as the process lasts, and starts it with only its name. */
typedef struct routine_tally {
    const char *name;
    _Atomic(routine_record *) counts;
    struct routine_tally *next;
} routine_tally;

typedef struct {
    int64_t all, native, sparse;
} tile_counts;

/* It warns of the first call that should have been reproducible and was not. It counts only if the settings
 * ask for a report. */
void dropin_count(routine_tally *routine, route_rival rival, route_verdict verdict,
                  const gemm_product *product);
void dropin_count_tiles(routine_tally *routine, tile_counts tiles);
/* A drop-in for a GPU's BLAS calls this when it is loaded, so that the report can explain a lack of calls. */
void dropin_expect_calls(void);

/* Brings the report's line on the device up to date. */
void note_device_use(void);

#endif
