/* Asking the CUDA driver which context a call would run in, and where an address lies. */
#include "offer.h"

#include <dlfcn.h>
#include <pthread.h>

/* The driver's functions, which give 0 on success. They are NULL if the process has no driver. */
static int (*get_current)(void **context);
static int (*get_device)(int *device);
static int (*get_primary_state)(int device, unsigned *flags, int *is_active);
static int (*retain_primary)(void **context, int device);
static int (*release_primary)(int device);
static int (*get_green_context)(void *stream, void **green); /* NULL before CUDA 12.4. */
static int (*get_pointer_attributes)(unsigned count, int *attributes, void **values, uintptr_t address);

static pthread_once_t driver_is_found = PTHREAD_ONCE_INIT;

/* The program has made a handle, so it has loaded the driver by now. */
static void find_driver(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (driver != NULL) {
#define FIND(function, name) function = __extension__(__typeof__(function)) dlsym(driver, #name)
        FIND(get_current, cuCtxGetCurrent);
        FIND(get_device, cuCtxGetDevice);
        FIND(get_primary_state, cuDevicePrimaryCtxGetState);
        FIND(retain_primary, cuDevicePrimaryCtxRetain);
        FIND(release_primary, cuDevicePrimaryCtxRelease_v2);
        FIND(get_green_context, cuStreamGetGreenCtx);
        FIND(get_pointer_attributes, cuPointerGetAttributes);
    }
    /* The program must not find our failed lookups in its dlerror. */
    dlerror();
}

static bool is_primary(void *context) {
    int device;
    unsigned flags;
    int is_active;
    void *primary;
    return get_device(&device) == 0 && get_primary_state(device, &flags, &is_active) == 0 && is_active &&
           retain_primary(&primary, device) == 0 && release_primary(device) == 0 && primary == context;
}

bool is_outside_primary_context(void *stream) {
    pthread_once(&driver_is_found, find_driver);
    void *context = NULL;
    void *green = NULL;
    /* A thread without a context gets the primary one from its first call of the runtime. */
    return (get_current != NULL && get_current(&context) == 0 && context != NULL && !is_primary(context)) ||
           (get_green_context != NULL && get_green_context(stream, &green) == 0 && green != NULL);
}

bool is_device_memory(const void *address) {
    enum { ATTRIBUTE_MEMORY_TYPE = 2, ATTRIBUTE_IS_MANAGED = 8, MEMORY_TYPE_DEVICE = 2 };
    pthread_once(&driver_is_found, find_driver);
    unsigned type = 0;
    unsigned is_managed = 0;
    return get_pointer_attributes == NULL ||
           (get_pointer_attributes(2, (int[]){ATTRIBUTE_MEMORY_TYPE, ATTRIBUTE_IS_MANAGED},
                                   (void *[]){&type, &is_managed}, (uintptr_t)address) == 0 &&
            type == MEMORY_TYPE_DEVICE && !is_managed);
}
