/* The one pool of contexts. A context serves one call at a time, and a new one is made whenever all are busy,
 * so no thread waits here. None is ever destroyed, since no call of the GPU's runtime is safe at exit. */
#ifndef CROSSGEMM_DROPIN_CONTEXTS_H
#define CROSSGEMM_DROPIN_CONTEXTS_H

#include "report.h"

typedef struct pooled_context {
    gemm_context *ctx;
    int device;
    predicted_route routes[CACHED_ROUTES];
    /* The rest is the pool's own. */
    struct pooled_context *next_in_group, *next_in_pool;
    atomic_bool is_busy;
    tile_counts counted;
    routine_tally *awaiting_tiles; /* NULL unless some calls' tiles are still to be counted. */
} pooled_context;

/* Contexts that can stand in for one another; it starts as NULL. The tiles of an asynchronous call become
 * known later, as totals of its context, so each routine with such calls needs a group of its own. */
typedef _Atomic(pooled_context *) context_group;

/* The context has the settings' tolerance and workspace limit. Its user sets the stream and the mode. */
gemm_status dropin_acquire_context(context_group *group, int device, pooled_context **context);

static inline void release_context(pooled_context *context) {
    context->is_busy = false;
}

/* Call this after each use of the device, successful or not. It gives the context's report, adds the tiles
 * that have become known to the tally, and sees to it that the workspace is freed when it falls idle. */
gemm_report dropin_finish_call(pooled_context *context, routine_tally *tally);

/* Frees the device's workspace once no call has used any for a while. The program knows nothing of that
 * memory, and may size its own arrays by what is free. */
void free_workspace_when_idle(int device, size_t bytes_just_used);

#endif
