/* Counting what became of each routine's calls, for the report at exit. */
#ifndef CROSSGEMM_DROPIN_REPORT_H
#define CROSSGEMM_DROPIN_REPORT_H

#include "record.h"

/* An exported routine's link to its counts in the record. It is static, and starts with only its name. */
typedef struct routine_tally {
    const char *name;
    _Atomic(routine_record *) counts;
    struct routine_tally *next;
} routine_tally;

/* Tiles of C on the integer path: all, those that fell back to native arithmetic, and those that skipped
 * zeros. */
typedef struct {
    int64_t all, native, sparse;
} tile_counts;

/* Counts a call, if the settings ask for a report. In any case, it warns of the first call that should have
 * been reproducible and was passed on. */
void dropin_count(routine_tally *routine, vendor_kind vendor, route_verdict verdict, const gemm_product *x);
void count_tiles(routine_tally *routine, tile_counts tiles);

/* A drop-in for a GPU's BLAS calls this when it is loaded, so that the report can explain a lack of calls. */
void dropin_expect_calls(void);

/* Gives the process's record, or NULL if it cannot have one. Either way, it holds a lock until close_record.
 */
process_record *open_record(void);
void close_record(void);

/* Brings the report's line about the device up to date. */
void note_device_use(void);

#endif
