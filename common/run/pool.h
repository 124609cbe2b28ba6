/* The memory that a device's contexts share for their workspace. */
#ifndef CROSSGEMM_POOL_H
#define CROSSGEMM_POOL_H

#include <crossgemm.h>

typedef struct {
    void *memory;
    int64_t bytes;
    void *last_use; /* Only a plain allocation has this event. */
    bool is_plain;
} pool_block;

/* The block is valid for work enqueued on the stream until its return. What stays idle after that is within
 * the largest `limit` since the last trim. GEMM_OUT_OF_MEMORY lowers block->bytes to what is worth asking for
 * next. */
gemm_status pool_take(int device, int64_t limit, void *stream, bool capturing, pool_block *block);
gemm_status pool_return(int device, void *stream, pool_block block);

/* Gives the idle memory back to the device. */
void pool_trim(int device);

#endif
