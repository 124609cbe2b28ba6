/* A call's scratch memory on the device. */
#ifndef CROSSGEMM_WORKSPACE_H
#define CROSSGEMM_WORKSPACE_H

#include "environment.h"
#include "pool.h"

enum { WORKSPACE_ALIGNMENT = 256 };

/* Plans a job for a workspace of at most `limit` bytes, and gives the bytes that it takes. */
typedef int64_t workspace_planner(const call_environment *env, void *job, int64_t limit);

/* Plans the job for less and less workspace, until its allocation succeeds. The block's memory is NULL if the
 * last plan needs none. Work that is enqueued on the stream before the release may use it. */
gemm_status workspace_acquire(const call_environment *env, workspace_planner *plan, void *job,
                              pool_block *block);
gemm_status workspace_release(const call_environment *env, pool_block block);

#endif
