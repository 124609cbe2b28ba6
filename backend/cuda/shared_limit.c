/* Raising a kernel's limit takes 0.25 us, which a small product feels. The limit lasts as long as the
 * context, whose id is never used again, so recent ones are remembered. */
#include "shared_limit.h"

#include "driver.h"

#include <cuda.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A prime count spreads aligned addresses over all slots. */
enum { SLOTS = 127 };

typedef struct {
    const void *kernel;
    unsigned long long context;
    int bytes;
} raised_limit;

static raised_limit remembered[SLOTS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUresult (*get_context_id)(CUcontext context, unsigned long long *id);

static void find_get_context_id(void) {
    void *function = find_driver_function("cuCtxGetId");
    memcpy(&get_context_id, &function, sizeof function);
}

cudaError_t raise_shared_limit(const void *kernel, int bytes) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_get_context_id);
    unsigned long long context = 0;
    /* A new thread has no context until its first call of the runtime. */
    const bool has_context = get_context_id != NULL && get_context_id(NULL, &context) == CUDA_SUCCESS;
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
