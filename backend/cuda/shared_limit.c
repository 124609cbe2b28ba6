/* Raising a kernel's limit takes 0.25 us, which a small product feels. The limit lasts as long as the
 * context, whose id is never used again, so recent ones are remembered. */
#include "shared_limit.h"

#include "run/backend.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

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
    const bool has_context = context != 0;
    raised_limit *slot = &remembered[((uintptr_t)kernel + context) % SLOTS];
    pthread_mutex_lock(&lock);
    const raised_limit last = *slot;
    pthread_mutex_unlock(&lock);
    if (has_context && last.kernel == kernel && last.context == context && last.bytes == bytes) {
        return cudaSuccess;
    }
    const cudaError_t result =
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    if (has_context && result == cudaSuccess) {
        pthread_mutex_lock(&lock);
        *slot = (raised_limit){kernel, context, bytes};
        pthread_mutex_unlock(&lock);
    }
    return result;
}
