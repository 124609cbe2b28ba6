/* A place in a stream's work that is kept from one call to the next. It is an event that stays safe to use
 * when its epoch is over, and then counts as reached. So does a mark of zeros, which was never set. */
#ifndef CROSSGEMM_MARK_H
#define CROSSGEMM_MARK_H

#include "lifetime.h"

typedef struct {
    void *event;
    device_epoch *epoch;
} stream_mark;

/* Moves the mark to the present end of a stream of the current device. */
gemm_status mark_set(stream_mark *mark, int device, void *stream);
void mark_clear(stream_mark *mark);

bool mark_is_reached(const stream_mark *mark);
/* The first makes the stream's later work wait for the mark, and the second the host. */
gemm_status mark_await_on(const stream_mark *mark, void *stream);
gemm_status mark_await(const stream_mark *mark);

#endif
