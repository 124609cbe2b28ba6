/* Counting what became of each routine's calls, for the report at exit. */
#ifndef CROSSGEMM_DROPIN_REPORT_H
#define CROSSGEMM_DROPIN_REPORT_H

#include "route.h"

#include <stdatomic.h>

typedef struct {
    atomic_ullong calls;
    _Atomic double operations;
} call_tally;

/* A routine keeps one of these for as long as the process lasts, and starts it with only its name. */
typedef struct routine_tally {
    const char *name;
    struct routine_tally *next;
    atomic_bool is_listed;
    call_tally by_verdict[VERDICTS];
    call_tally by_rival[RIVAL_ROCBLAS + 1]; /* These count the calls that were not taken. */
    _Atomic route_rival rival;
    atomic_llong tiles, native_tiles, sparse_tiles;
    atomic_ullong unreproducible_calls;
} routine_tally;

/* It warns of the first call that should have been reproducible and was not. It counts only if the settings
 * ask for a report. */
GEMM_API void dropin_count(routine_tally *routine, route_rival rival, route_verdict verdict,
                           const gemm_product *product);
/* A drop-in for a GPU's BLAS calls this when it is loaded, so that the report can explain a lack of calls. */
GEMM_API void dropin_expect_calls(void);

#endif
