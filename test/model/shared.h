/* A block's shared memory, which starts poisoned, and the asynchronous copies into it. */
#ifndef CROSSGEMM_MODEL_SHARED_H
#define CROSSGEMM_MODEL_SHARED_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Returns the block's dynamic shared memory, by which the next two know the block. */
void *shared_begin_block(size_t dynamic_bytes);
void shared_resume_block(void *memory);
void shared_end_block(void *memory);

/* For kernels. */
void *model_dynamic_shared(void);
/* False, after a fault, unless the access is aligned and in shared memory. */
bool model_shared_access(const void *address, size_t bytes, bool store);
/* Poisons `to` at once; `data` arrives only at the wait. */
void model_copy_async(void *to, const void *data, size_t bytes);
void model_commit_async(void);
void model_wait_async(int pending_groups);

#ifdef __cplusplus
}
#endif

#endif
