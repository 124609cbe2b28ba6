/* The counts behind a process's report. A record holds no pointer, so another process can print it. */
#ifndef CROSSGEMM_DROPIN_RECORD_H
#define CROSSGEMM_DROPIN_RECORD_H

#include "route.h"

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

typedef struct {
    atomic_long process; /* The process's ID, or 0 until the record is ready. */
    atomic_bool is_printed;
    char program[64];
    char device[1024];
    gemm_math math;
    atomic_int routine_count;
    routine_record routines[MOST_ROUTINES];
} process_record;

const char *verdict_text(route_verdict verdict);

/* Prints the report to standard error, unless another process has done so. A record of no calls prints the
 * likely causes of that. */
void print_record(process_record *record);

#endif
