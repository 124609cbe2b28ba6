/* The functions of the GPU's driver that timing needs. They are fetched from the copy that the program has
 * loaded, and give 0 on success. */
#ifndef CROSSGEMM_DROPIN_GPU_DRIVER_H
#define CROSSGEMM_DROPIN_GPU_DRIVER_H

#include "record.h"

/* X takes our name, CUDA's, HIP's, and the parameters. */
// clang-format off
#define COMMON_FUNCTIONS(X)                                                                                  \
    X(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, hipThreadExchangeStreamCaptureMode, int *mode) \
    X(is_capturing, cuStreamIsCapturing, hipStreamIsCapturing, void *stream, int *status)                    \
    X(get_device, cuCtxGetDevice, hipGetDevice, int *device)                                                 \
    X(create_event, cuEventCreate, hipEventCreateWithFlags, void **event, unsigned flags)                    \
    X(record_event, cuEventRecord, hipEventRecord, void *event, void *stream)                                \
    X(query_event, cuEventQuery, hipEventQuery, void *event)                                                 \
    X(elapsed_time, cuEventElapsedTime, hipEventElapsedTime, float *milliseconds, void *start, void *end)    \
    X(memory_info, cuMemGetInfo_v2, hipMemGetInfo, size_t *free, size_t *total)                              \
    X(allocate, cuMemAllocAsync, hipMallocAsync, uint64_t *memory, size_t bytes, void *stream)               \
    X(deallocate, cuMemFreeAsync, hipFreeAsync, uint64_t memory, void *stream)                               \
    X(copy, cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync, uint64_t to, uint64_t from, size_t bytes, void *stream)

/* These are NULL with HIP. */
#define CUDA_FUNCTIONS(X)                                                                                    \
    X(get_current, cuCtxGetCurrent, , void **context)                                                        \
    X(get_context_id, cuCtxGetId, , void *context, uint64_t *id)                                             \
    X(push_context, cuCtxPushCurrent_v2, , void *context)                                                    \
    X(pop_context, cuCtxPopCurrent_v2, , void **context)                                                     \
    X(get_primary_state, cuDevicePrimaryCtxGetState, , int device, unsigned *flags, int *is_active)          \
    X(retain_primary, cuDevicePrimaryCtxRetain, , void **context, int device)                                \
    X(release_primary, cuDevicePrimaryCtxRelease_v2, , int device)                                           \
    X(register_memory, cuMemHostRegister_v2, , void *memory, size_t bytes, unsigned flags)                   \
    X(get_device_address, cuMemHostGetDevicePointer_v2, , uint64_t *address, void *memory, unsigned flags)   \
    X(load_module, cuModuleLoadData, , void **module, const void *image)                                     \
    X(get_function, cuModuleGetFunction, , void **function, void *module, const char *name)                  \
    X(launch, cuLaunchKernel, , void *function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,     \
      unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes, void *stream,       \
      void **arguments, void **extra)
// clang-format on

#define DECLARE_DRIVER_FUNCTION(name, cuda_name, hip_name, ...) int (*(name))(__VA_ARGS__);
typedef struct {
    COMMON_FUNCTIONS(DECLARE_DRIVER_FUNCTION)
    CUDA_FUNCTIONS(DECLARE_DRIVER_FUNCTION)
} gpu_driver;

/* Gives NULL if the process has no such driver, or one that lacks any of the functions. */
const gpu_driver *find_gpu_driver(vendor_kind vendor);

/* While any thread captures a graph, even a query of an event may end that capture with an error. Between
 * these two calls, this thread's do not. */
static inline int relax_capture_mode(const gpu_driver *driver) {
    enum { RELAXED = 2 };
    int mode = RELAXED;
    driver->exchange_capture_mode(&mode);
    return mode;
}

static inline void restore_capture_mode(const gpu_driver *driver, int mode) {
    driver->exchange_capture_mode(&mode);
}

/* A CUDA context's events and modules go with it, as in cudaDeviceReset. So they are used only while the
 * context with their ID is the device's primary one. Gives 0 if there is none. HIP's ID is always 1. */
uint64_t primary_context_id(const gpu_driver *driver, int device, void **context);

/* ---- graph_stopwatch.c */

typedef struct {
    bool was_loaded;
    void *start, *stop; /* NULL if they cannot be used. */
    uint64_t record;    /* The device's address of the process's record. */
} graph_kernels;

/* Adds a kernel to the capture that notes the time, and gives the device's address of that note, or 0. */
uint64_t start_in_graph(const gpu_driver *driver, graph_kernels *kernels, void *stream);
/* Adds a kernel that counts a run, and adds the time since the start to `times`, which is in the record. */
bool stop_in_graph(const gpu_driver *driver, const graph_kernels *kernels, void *stream, uint64_t start,
                   const graph_times *times);

#endif
