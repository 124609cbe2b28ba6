/* Runs a call on copies of its arrays, all of which are in one buffer at the same time.
 */
#ifndef CROSSGEMM_OPS_IN_BUFFER_H
#define CROSSGEMM_OPS_IN_BUFFER_H

#include "executor.h"

/* If no buffer can hold the call, `fits` is false, the status is GEMM_OUT_OF_MEMORY, and nothing was done. */
gemm_status execute_in_buffer(const executor *ex, const normalised_call *call, bool *fits);

#endif
