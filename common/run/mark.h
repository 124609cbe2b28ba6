/* A mark is an event that is kept from one call to the next. Unlike a bare event, it is safe to use after its
 * runtime context is destroyed, and then counts as reached. So does a zeroed mark that was never set. */
#ifndef CROSSGEMM_MARK_H
#define CROSSGEMM_MARK_H

#include "lifetime.h"

typedef struct {
    void *event;
    device_epoch *epoch;
} stream_mark;

/* Records the mark on a stream of the current device. */
gemm_status mark_set(stream_mark *mark, int device, void *stream);
void mark_clear(stream_mark *mark);

bool mark_is_reached(const stream_mark *mark);
/* mark_await_on makes the stream's later work wait for the mark, and mark_await makes the host wait. */
gemm_status mark_await_on(const stream_mark *mark, void *stream);
gemm_status mark_await(const stream_mark *mark);

#endif
