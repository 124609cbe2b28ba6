/* A call's scratch memory. */
#ifndef CROSSGEMM_WORKSPACE_H
#define CROSSGEMM_WORKSPACE_H

#include "context.h"

enum {
    WORKSPACE_ALIGNMENT = 256,
    /* Host operands pass through this much pinned host memory when they cannot have workspace. */
    PINNED_STAGING_BYTES = 16 << 20,
    LEAST_STAGING_BYTES = 4096
};

/* The context's settings, with the limit lowered to what a lent workspace holds. */
plan_settings workspace_settings(const gemm_context *ctx);

/* Valid for work enqueued on the stream until the release. */
gemm_status workspace_acquire(gemm_context *ctx, int64_t bytes, void **memory);
gemm_status workspace_release(gemm_context *ctx, void *memory);

/* Does its work through a buffer of at most `capacity` bytes. With `buffer` NULL it does nothing but lower
 * `capacity` to what it would use. */
typedef gemm_status staged_work(gemm_context *ctx, const void *job, void *buffer, int64_t *capacity);

/* Runs work on host memory: after earlier work on the stream, and to completion. */
gemm_status workspace_stage(gemm_context *ctx, staged_work *work, const void *job);

#endif
