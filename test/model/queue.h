/* The work that waits on streams and in graphs. One lock guards the whole device. */
#ifndef CROSSGEMM_MODEL_QUEUE_H
#define CROSSGEMM_MODEL_QUEUE_H

#include "vendor.h"

#include <stdbool.h>

typedef void work_function(const void *data);

typedef struct work {
    struct work *next;
    work_function *run;
    max_align_t data[];
} work;

typedef struct {
    work *first, *last;
    int64_t added, done;
} work_queue;

struct model_graph {
    work_queue nodes;
    work_queue cleanup; /* runs when the last user has gone */
    uint64_t id;
    int users;
    bool invalidated;
};

struct model_stream {
    struct model_stream *next;
    work_queue queue;
    struct model_graph *capture;
};

/* Never freed, since an event may outlive its stream. */
extern struct model_stream *all_streams;

void lock_device(void);
/* Returns `result`. */
modelError_t unlock_device(modelError_t result);
/* Zeroed, and never NULL. */
void *runtime_allocate(size_t bytes);

/* The rest need the lock. NULL is the default stream. */
struct model_stream *resolve_stream(modelStream_t stream);
/* Returns the work's data, for the caller to fill. */
void *queue_add(work_queue *queue, work_function *run, size_t bytes);
/* To the graph instead, under capture. */
void *stream_add(modelStream_t stream, work_function *run, size_t bytes);
/* Until `count` items have run since the queue began. */
void queue_run(work_queue *queue, int64_t count);
/* Runs everything on the stream, and reports a kernel's fault. */
modelError_t stream_finish(struct model_stream *stream);
void destroy_all_events(void);
/* For a call that this thread's capture forbids: invalidates the capture, if there is one. */
bool breaks_capture(void);

#endif
