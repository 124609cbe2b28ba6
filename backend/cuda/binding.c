/* Gets and sets a thread's current CUDA context through the driver. cudaSetDevice would replace a program's
 * own context by the primary one, and could not restore a thread to having none. */
#include "driver.h"
#include "gpu.h"

#include <cuda.h>
#include <pthread.h>
#include <stdatomic.h>

#define DRIVER_FUNCTIONS(X)                                                                                  \
    X(cuCtxGetCurrent)                                                                                       \
    X(cuCtxSetCurrent) X(cuCtxGetId) X(cuDevicePrimaryCtxGetState) X(cuDevicePrimaryCtxRetain)

#define DECLARE_FUNCTION(name) __typeof__(name) *(name);
static struct { DRIVER_FUNCTIONS(DECLARE_FUNCTION) } driver;

/* Every driver that the runtime accepts has them all. */
static void find_driver_functions(void) {
#define FIND_FUNCTION(name) memcpy(&driver.name, &(void *){find_driver_function(#name)}, sizeof(void *));
    DRIVER_FUNCTIONS(FIND_FUNCTION)
}

/* Since CUDA 10.1 the runtime's numbers for errors are the driver's. */
static gemm_status check_driver(CUresult result, const char *doing) {
    return vendor_check((cudaError_t)result, doing);
}

gemm_status backend_current_binding(thread_binding *binding) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    /* Counting is the one call that reliably tells why there is no device. */
    int count;
    TRY(backend_device_count(&count));
    pthread_once(&once, find_driver_functions);
    CUcontext context;
    TRY(check_driver(driver.cuCtxGetCurrent(&context), "asking for the current context"));
    *binding = (thread_binding){.context = context, .lacks_context = context == NULL};
    return context == NULL ? GEMM_SUCCESS
                           : vendor_check(cudaGetDevice(&binding->device), "asking for the current device");
}

gemm_status backend_bind(thread_binding binding) {
    return check_driver(driver.cuCtxSetCurrent(binding.context), "selecting the device");
}

bool backend_device_is_open(int index) {
    unsigned flags;
    int is_active;
    return driver.cuDevicePrimaryCtxGetState(index, &flags, &is_active) == CUDA_SUCCESS && is_active;
}

/* Like the runtime, the library retains a primary context and never releases it. */
gemm_status backend_open_device(int index, thread_binding *binding) {
    static _Atomic(CUcontext) retained[MAX_DEVICES];
    CUcontext context = retained[index];
    if (context == NULL || !backend_device_is_open(index)) {
        TRY(check_driver(driver.cuDevicePrimaryCtxRetain(&context, index), "opening the device"));
        retained[index] = context;
    }
    *binding = (thread_binding){.device = index, .context = context};
    return GEMM_SUCCESS;
}

uint64_t backend_context_id(void) {
    unsigned long long id;
    return driver.cuCtxGetId(NULL, &id) == CUDA_SUCCESS ? id + 1 : 0;
}
