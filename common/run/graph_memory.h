/* Workspace for captured calls that adds no allocation nodes, so the graph can be cloned, updated and nested.
 *
 * The graphs of a device share a few blocks, each of which lasts as long as some graph, or a copy of one,
 * uses it. Where the runtime cannot tell, it lasts until the device is reset. A block has a lock in device
 * memory. One kernel takes that lock before a call's kernels, and another releases it after them, so launches
 * that run at the same time take turns. The pool's lock guards everything here. */
#ifndef CROSSGEMM_GRAPH_MEMORY_H
#define CROSSGEMM_GRAPH_MEMORY_H

#include "pool.h"

typedef struct graph_block graph_block;

/* Frees the blocks that no graph uses any more, and gives the bytes that the others hold. */
int64_t collect_graph_blocks(graph_block **blocks);
/* Gives the largest workspace that a call could have without a new block. */
int64_t largest_graph_block(const graph_block *blocks);
/* Gives the bytes that a new block for this much workspace would hold. */
int64_t graph_block_bytes(int64_t workspace_bytes);

/* Takes a block that is large enough, or else a new one of `new_bytes`, for the graph that the stream is
 * capturing. */
gemm_status take_graph_block(graph_block **blocks, const pool_request *request, int64_t new_bytes,
                             pool_block *taken);
gemm_status return_graph_block(int device, void *stream, pool_block taken);

/* Forgets all blocks. `has_live_pools` is false if a reset of the device has destroyed their memory already.
 */
void destroy_graph_blocks(graph_block **blocks, bool has_live_pools);

#endif
