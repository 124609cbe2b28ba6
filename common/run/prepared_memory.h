/* The device memory of a prepared operand. One stream fills it, and then any stream or graph may read it. */
#ifndef CROSSGEMM_PREPARED_MEMORY_H
#define CROSSGEMM_PREPARED_MEMORY_H

#include "environment.h"

#include <stdatomic.h>

typedef struct prepared_memory {
    struct prepared_memory *next;
    char *data;
    device_epoch *epoch;
    stream_mark filled;
    /* Each captured call adds a use. When its graph and all copies of that are gone, the runtime posts
     * `ended`. */
    _Atomic int64_t graph_uses;
    sem_t ended;
} prepared_memory;

gemm_status prepared_memory_create(int device, int64_t bytes, prepared_memory **memory);
/* Memory that a graph still uses is freed by the first create or release after that graph has gone. */
void prepared_memory_release(prepared_memory *memory);

/* The memory cannot be used after a reset, in another runtime context, or in a graph whose end is unknown. */
gemm_status prepared_memory_is_usable(const call_environment *env, const prepared_memory *memory,
                                      bool *is_usable);
/* Orders the environment's stream after the filling, and keeps the memory for any graph that it is capturing.
 */
gemm_status prepared_memory_use(const call_environment *env, prepared_memory *memory);

#endif
