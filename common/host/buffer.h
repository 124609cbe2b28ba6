/* The staging buffer, through which a call passes the arrays that the device cannot address. Such a call
 * first waits for earlier work on the stream, and returns only when it is complete. */
#ifndef CROSSGEMM_BUFFER_H
#define CROSSGEMM_BUFFER_H

#include "run/workspace.h"

enum {
    /* A call that cannot have LEAST_STAGING_BYTES of workspace uses up to this much pinned host memory. */
    PINNED_STAGING_BYTES = 16 << 20,
    LEAST_STAGING_BYTES = 4096
};

typedef struct {
    char *memory;
    pool_block workspace; /* workspace.memory is NULL if the buffer is pinned host memory. */
} staging_buffer;

/* Plans a job for a buffer of at most `limit` bytes. Returns the bytes needed, or 0 if it cannot fit. */
typedef int64_t staging_planner(const call_environment *env, void *job, int64_t limit, bool is_pinned);

gemm_status staging_buffer_open(const call_environment *env, staging_planner *plan, void *job,
                                staging_buffer *buffer);
/* Frees the buffer and waits for the stream. Returns the job's `status` if that is a failure. */
gemm_status staging_buffer_close(const call_environment *env, staging_buffer buffer, gemm_status status);

#endif
