/* Device memory from no pool, which may be allocated and freed while a stream is being captured. */
#ifndef CROSSGEMM_PLAIN_MEMORY_H
#define CROSSGEMM_PLAIN_MEMORY_H

#include "backend.h"

static inline gemm_status allocate_plain(void **memory, int64_t bytes) {
    const int mode = backend_relax_capture();
    const gemm_status status = backend_allocate(memory, (size_t)bytes);
    backend_restore_capture(mode);
    return status;
}

/* The host waits for all the work that the device has been given. */
static inline void free_plain(void *memory) {
    const int mode = backend_relax_capture();
    (void)backend_free(memory);
    backend_restore_capture(mode);
}

#endif
