#include "gpu_driver.h"

#include <dlfcn.h>
#include <pthread.h>

static gpu_driver cuda, hip;
static bool has_cuda, has_hip;

#define FIND(driver, name, symbol)                                                                           \
    (((driver).name = __extension__(__typeof__((driver).name)) dlsym(library, #symbol)) != NULL)
#define AND_FIND_CUDA(name, cuda_name, hip_name, ...) &&FIND(cuda, name, cuda_name)
#define AND_FIND_HIP(name, cuda_name, hip_name, ...) &&FIND(hip, name, hip_name)

/* The program has made a handle, so it has loaded the driver by now. */
static void find_cuda(void) {
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    has_cuda = library != NULL COMMON_FUNCTIONS(AND_FIND_CUDA) CUDA_FUNCTIONS(AND_FIND_CUDA);
    /* The program must not find our failed lookups in its dlerror. */
    dlerror();
}

static void find_hip(void) {
    static const char *const names[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                                        "libamdhip64.so"};
    void *library = NULL;
    for (size_t i = 0; i < sizeof names / sizeof *names && library == NULL; ++i) {
        library = dlopen(names[i], RTLD_LAZY | RTLD_NOLOAD);
    }
    has_hip = library != NULL COMMON_FUNCTIONS(AND_FIND_HIP);
    dlerror();
}

const gpu_driver *find_gpu_driver(vendor_kind vendor) {
    static pthread_once_t once_for_cuda = PTHREAD_ONCE_INIT;
    static pthread_once_t once_for_hip = PTHREAD_ONCE_INIT;
    if (vendor == VENDOR_CUBLAS) {
        pthread_once(&once_for_cuda, find_cuda);
        return has_cuda ? &cuda : NULL;
    }
    pthread_once(&once_for_hip, find_hip);
    return has_hip ? &hip : NULL;
}

uint64_t primary_context_id(const gpu_driver *driver, int device, void **context) {
    *context = NULL;
    if (driver != &cuda) {
        return 1;
    }
    unsigned flags;
    int is_active;
    uint64_t id;
    /* To retain a context that is not active would create it. */
    const bool is_known = cuda.get_primary_state(device, &flags, &is_active) == 0 && is_active &&
                          cuda.retain_primary(context, device) == 0 && cuda.release_primary(device) == 0 &&
                          cuda.get_context_id(*context, &id) == 0;
    return is_known ? id + 1 : 0;
}
