/* Raising a kernel's limit on dynamic shared memory takes 0.25 us, which slows a small product. The limit
 * lasts as long as the CUDA context, whose id is never reused, so recent limits are cached. */
#include "gpu.h"

#include <pthread.h>

/* A prime count spreads aligned addresses over all slots. */
enum { SLOTS = 127 };

typedef struct {
    const void *kernel;
    uint64_t context;
    int bytes;
} raised_limit;

static raised_limit remembered[SLOTS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

cudaError_t raise_shared_limit(const void *kernel, int bytes) {
    const uint64_t context = backend_context_id();
    raised_limit *slot = &remembered[((uintptr_t)kernel + context) % SLOTS];
    pthread_mutex_lock(&lock);
    const raised_limit last = *slot;
    pthread_mutex_unlock(&lock);
    if (last.kernel == kernel && last.context == context && last.bytes == bytes) {
        return cudaSuccess;
    }
    const cudaError_t result =
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    /* After a reset the id is 0 until the context starts again, and 0 identifies no context. */
    if (context != 0 && result == cudaSuccess) {
        pthread_mutex_lock(&lock);
        *slot = (raised_limit){kernel, context, bytes};
        pthread_mutex_unlock(&lock);
    }
    return result;
}
