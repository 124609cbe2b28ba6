/* Each routine keeps its own contexts, one for each thread that has been inside it at once on a device. So no
 * thread waits for another, and a context's totals are its routine's. */
#ifndef CROSSGEMM_VENDOR_CONTEXTS_H
#define CROSSGEMM_VENDOR_CONTEXTS_H

#include "shared/services.h"

typedef struct vendor_context {
    struct vendor_context *next_of_routine, *next_of_process;
    routine_tally *tally;
    atomic_bool is_taken;
    int device;
    gemm_context *ctx;
    route_cache routes;
    tile_counts counted;
} vendor_context;

typedef struct {
    routine_tally tally;
    _Atomic(vendor_context *) contexts;
} vendor_routine;

/* A handle belongs to the current device, and so does the context. */
gemm_status take_context(vendor_routine *routine, vendor_context **context);
void return_context(vendor_context *context);

/* Gives the context's report, and adds the tiles that have become known to its routine's tally. */
gemm_report collect_tiles(vendor_context *context);

#endif
