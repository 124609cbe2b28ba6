/* The model's runtime, as backend/gpu sees it: the part of CUDA's and HIP's that the project uses.
 * Work on a stream runs only when something waits for it. */
#ifndef CROSSGEMM_VENDOR_H
#define CROSSGEMM_VENDOR_H

#include "chip.h"
#include "lanes.h"

#include <stdbool.h>

#define GPU(name) model##name
#define GPU_ALLOCATE_PINNED modelHostAlloc
#define GPU_FREE_PINNED modelFree
#define GPU_MAX_BLOCKS MODEL_MAX_BLOCKS
/* The model's device memory comes from the heap, and is only this far from the host's. */
#define GPU_PAGE_BYTES 16
#define GPU_CAPTURES_COOPERATIVE_LAUNCHES (!MODEL_IS_AMD)
#define GPU_HAS_POOLS (!MODEL_IS_AMD)
#define GPU_POOLS_SURVIVE_RESET false
#define GPU_POOLS_MERGE_BLOCKS false

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    modelSuccess,
    modelErrorInvalidValue,
    modelErrorInvalidConfiguration,
    modelErrorMemoryAllocation,
    modelErrorNotSupported,
    modelErrorNotReady,
    modelErrorLaunchFailure,
    modelErrorCooperativeLaunchTooLarge,
    modelErrorStreamCaptureUnsupported,
    modelErrorStreamCaptureInvalidated,
    modelErrorStreamCaptureImplicit
} modelError_t;

typedef struct model_stream *modelStream_t;
typedef struct model_event *modelEvent_t;
typedef struct model_graph *modelGraph_t, *modelGraphExec_t;
typedef void *modelMemPool_t;

enum modelStreamCaptureMode { modelStreamCaptureModeGlobal, modelStreamCaptureModeRelaxed };
enum modelStreamCaptureStatus { modelStreamCaptureStatusNone, modelStreamCaptureStatusActive };
enum {
    modelStreamNonBlocking = 1,
    modelEventDisableTiming,
    modelMemAttachGlobal,
    modelMemcpyDefault,
    modelMemAllocationTypePinned,
    modelMemLocationTypeDevice,
    modelMemPoolAttrReleaseThreshold,
    modelMemPoolAttrReservedMemCurrent
};

struct modelMemPoolProps {
    int allocType;
    struct {
        int type, id;
    } location;
};

/* vendor.c */
modelError_t modelGetDeviceCount(int *count);
modelError_t modelGetDevice(int *index);
modelError_t modelSetDevice(int index);
modelError_t modelGetLastError(void);

/* memory.c */
modelError_t modelMalloc(void **memory, size_t bytes);
modelError_t modelMallocManaged(void **memory, size_t bytes, unsigned flags);
modelError_t modelHostAlloc(void **memory, size_t bytes);
modelError_t modelFree(void *memory);
modelError_t modelHostRegister(void *memory, size_t bytes, unsigned flags);
modelError_t modelHostUnregister(void *memory);
/* This much more is said to be free than is, as if another process took it just afterwards. */
extern size_t model_overstated_bytes;
modelError_t modelMemGetInfo(size_t *free_bytes, size_t *total);
/* It destroys all memory, so that any later use of it is caught. */
modelError_t modelDeviceReset(void);
/* The model can play a device without pools. */
extern bool model_has_pools;
/* This counts the requests that a pool could not meet. */
extern int model_failed_pool_requests;
modelError_t modelMemPoolCreate(modelMemPool_t *pool, const struct modelMemPoolProps *properties);
modelError_t modelMemPoolSetAttribute(modelMemPool_t pool, int attribute, void *value);
modelError_t modelMemPoolGetAttribute(modelMemPool_t pool, int attribute, void *value);
modelError_t modelMemPoolTrimTo(modelMemPool_t pool, size_t bytes);
modelError_t modelMemPoolDestroy(modelMemPool_t pool);
modelError_t modelMallocFromPoolAsync(void **memory, size_t bytes, modelMemPool_t pool, modelStream_t stream);
modelError_t modelFreeAsync(void *memory, modelStream_t stream);
modelError_t modelMemsetAsync(void *to, int value, size_t bytes, modelStream_t stream);
modelError_t modelMemcpyAsync(void *to, const void *from, size_t bytes, int kind, modelStream_t stream);
modelError_t modelMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t bytes,
                                size_t lines, int kind, modelStream_t stream);

/* streams.c */
typedef void modelStreamCallback_t(modelStream_t stream, modelError_t result, void *data);
modelError_t modelStreamCreateWithFlags(modelStream_t *stream, unsigned flags);
modelError_t modelStreamDestroy(modelStream_t stream);
modelError_t modelStreamSynchronize(modelStream_t stream);
modelError_t modelStreamAddCallback(modelStream_t stream, modelStreamCallback_t *callback, void *data,
                                    unsigned flags);
modelError_t modelEventCreateWithFlags(modelEvent_t *event, unsigned flags);
modelError_t modelEventRecord(modelEvent_t event, modelStream_t stream);
modelError_t modelStreamWaitEvent(modelStream_t stream, modelEvent_t event, unsigned flags);
modelError_t modelEventQuery(modelEvent_t event);
modelError_t modelEventSynchronize(modelEvent_t event);
modelError_t modelEventDestroy(modelEvent_t event);
/* The model can play a program that has only this many of the compute units. */
extern unsigned model_granted_units;
modelError_t modelLaunchKernel(model_grid grid, const void *closure, size_t bytes, modelStream_t stream);

/* graphs.c */
modelError_t modelThreadExchangeStreamCaptureMode(enum modelStreamCaptureMode *mode);
modelError_t modelStreamIsCapturing(modelStream_t stream, enum modelStreamCaptureStatus *status);
modelError_t modelStreamBeginCapture(modelStream_t stream, enum modelStreamCaptureMode mode);
modelError_t modelStreamEndCapture(modelStream_t stream, modelGraph_t *graph);
modelError_t modelGraphInstantiateWithFlags(modelGraphExec_t *ready, modelGraph_t graph, unsigned flags);
modelError_t modelGraphLaunch(modelGraphExec_t graph, modelStream_t stream);
modelError_t modelGraphDestroy(modelGraph_t graph);
modelError_t modelGraphExecDestroy(modelGraphExec_t graph);

#ifdef __cplusplus
}

template <class Arguments>
modelError_t vendor_load(void (*)(Arguments)) {
    return modelSuccess;
}

template <class Arguments>
modelError_t launch_grid(void (*kernel)(Arguments), model_grid grid, modelStream_t stream,
                         const Arguments &arguments) {
    static_assert(sizeof(Arguments) <= 4096, "Both vendors limit a kernel's arguments to 4 KiB.");
    const struct call {
        void (*kernel)(Arguments);
        Arguments arguments;
    } closure = {kernel, arguments};
    grid.run = [](const void *copy) {
        static_cast<const call *>(copy)->kernel(static_cast<const call *>(copy)->arguments);
    };
    return modelLaunchKernel(grid, &closure, sizeof closure, stream);
}

template <class Arguments>
modelError_t vendor_launch(void (*kernel)(Arguments), unsigned blocks, unsigned threads, size_t shared_bytes,
                           modelStream_t stream, const Arguments &arguments, bool /* is_dependent */,
                           unsigned layers) {
    return launch_grid(kernel, {nullptr, blocks, layers, threads, shared_bytes, false}, stream, arguments);
}

template <class Arguments>
modelError_t vendor_launch_cooperative(void (*kernel)(Arguments), unsigned blocks, unsigned threads,
                                       size_t shared_bytes, modelStream_t stream,
                                       const Arguments &arguments) {
    return launch_grid(kernel, {nullptr, blocks, 1, threads, shared_bytes, true}, stream, arguments);
}
#endif

#endif
