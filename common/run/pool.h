/* The memory that a device's contexts share for their workspace.
 *
 * All of it, in use or idle, stays within a cap: the largest limit that a call has had since the last trim. A
 * call that would exceed the cap makes its stream wait for earlier calls, and takes over their memory. Only a
 * few small blocks, and graphs' allocation nodes or the blocks that stand in for them under HIP, do not count
 * towards the cap. */
#ifndef CROSSGEMM_POOL_H
#define CROSSGEMM_POOL_H

#include <crossgemm.h>

typedef struct {
    void *memory;
    int64_t bytes;
    struct workspace_slab *slab;   /* NULL for a graph's memory, and for a block of the small pool. */
    struct graph_block *of_graphs; /* NULL unless the memory is from graph_memory.h. */
    uint64_t capture_id;
} pool_block;

typedef struct {
    int device;
    void *stream;
    int64_t limit;
    bool is_captured;
    /* A captured call has GEMM_NO_ALLOCATION_NODES. It gets all that it asks for, or GEMM_NOT_SUPPORTED. */
    bool avoids_allocation_nodes;
    /* The call waits for its stream in any case, so it may as well wait for other threads' calls to end. */
    bool is_synchronous;
    /* The call has GEMM_GUEST, which lowers the cap to a tenth of the free memory. */
    bool is_guest;
    struct device_epoch *epoch; /* pool_take fills this in. */
} pool_request;

/* Takes block->bytes, for work that is enqueued on the stream before pool_return. After GEMM_OUT_OF_MEMORY,
 * block->bytes is the smaller size that is worth asking for next. */
gemm_status pool_take(pool_request request, pool_block *block);
gemm_status pool_return(int device, void *stream, pool_block block);

/* Gives what a call on this stream can have of a tenth of the memory that would be free without the pool. */
gemm_status pool_guest_share(int device, void *stream, int64_t *bytes);

/* Gives the idle memory back to the device. */
void pool_trim(int device);
/* Allocates device memory, for backend_free. If too little is free, the pool first gives up what is idle. */
gemm_status allocate_outside_pool(int device, void **memory, size_t bytes);
/* Gives what the pool held after the last call or trim. It makes no runtime call. */
int64_t pool_held_bytes(int device);

#endif
