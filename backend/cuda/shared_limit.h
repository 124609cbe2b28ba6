#ifndef CROSSGEMM_SHARED_LIMIT_H
#define CROSSGEMM_SHARED_LIMIT_H

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Lets a kernel have this much dynamic shared memory in the current context. */
cudaError_t raise_shared_limit(const void *kernel, int bytes);

#ifdef __cplusplus
}
#endif

#endif
