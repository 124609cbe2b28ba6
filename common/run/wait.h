#ifndef CROSSGEMM_WAIT_H
#define CROSSGEMM_WAIT_H

#include "backend.h"
#include "core/error.h"

/* Waits for the stream. That would invalidate a stream capture, so then it fails and names `who`. */
static inline gemm_status wait_for_stream(void *stream, const char *who) {
    bool capturing;
    TRY(backend_is_capturing(stream, &capturing));
    return capturing ? FAIL(GEMM_NOT_SUPPORTED, "%s has to wait for the stream, which is being captured", who)
                     : backend_synchronize(stream);
}

#endif
