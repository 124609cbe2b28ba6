/* Devices, streams and events, whose calls differ only in their prefix between CUDA and HIP. */
#include "gpu.h"

#include <pthread.h>
#include <stdlib.h>

static bool forked;

static void note_fork(void) {
    forked = true;
}

static void watch_for_fork(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

gemm_status backend_device_count(int *count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (forked) {
        return FAIL(GEMM_NO_DEVICE, "this process was forked from one that had used the GPU");
    }
    TRY(vendor_check(GPU(GetDeviceCount)(count), "looking for a GPU"));
    pthread_once(&once, watch_for_fork);
    return *count > 0 ? GEMM_SUCCESS : FAIL(GEMM_NO_DEVICE, "no GPU was found");
}

#ifndef GPU_HAS_CONTEXTS
gemm_status backend_current_binding(thread_binding *binding) {
    /* Counting is the one call that reliably tells why there is no device. */
    int count;
    TRY(backend_device_count(&count));
    *binding = (thread_binding){0};
    return vendor_check(GPU(GetDevice)(&binding->device), "asking for the current device");
}

gemm_status backend_bind(thread_binding binding) {
    return vendor_check(GPU(SetDevice)(binding.device), "selecting the device");
}

gemm_status backend_open_device(int index, thread_binding *binding) {
    *binding = (thread_binding){.device = index};
    return GEMM_SUCCESS;
}

bool backend_device_is_open(int index) {
    return true;
}

uint64_t backend_context_id(void) {
    return 1;
}
#endif

gemm_status backend_create_stream(void **stream) {
    GPU(Stream_t) fresh;
    TRY(vendor_check(GPU(StreamCreateWithFlags)(&fresh, GPU(StreamNonBlocking)), "creating a stream"));
    *stream = fresh;
    return GEMM_SUCCESS;
}

void backend_destroy_stream(void *stream) {
    (void)RELAXED(GPU(StreamDestroy)(stream));
}

#ifdef GPU_HAS_HOST_FUNCTIONS
gemm_status backend_call_back(void (*function)(void *data), void *data, void *stream) {
    return vendor_check(GPU(LaunchHostFunc)(stream, function, data), "enqueuing a callback");
}
#else
typedef struct {
    void (*function)(void *data);
    void *data;
} host_call;

static void run_host_call(GPU(Stream_t) stream, GPU(Error_t) result, void *opaque) {
    const host_call call = *(const host_call *)opaque;
    free(opaque);
    call.function(call.data);
}

gemm_status backend_call_back(void (*function)(void *data), void *data, void *stream) {
    host_call *call = malloc(sizeof *call);
    if (call == NULL) {
        return FAIL(GEMM_OUT_OF_MEMORY, "no host memory for a callback");
    }
    *call = (host_call){function, data};
    const GPU(Error_t) result = GPU(StreamAddCallback)(stream, run_host_call, call, 0);
    if (result != GPU(Success)) {
        free(call);
    }
    return vendor_check(result, "enqueuing a callback");
}
#endif

gemm_status backend_synchronize(void *stream) {
    return vendor_check(GPU(StreamSynchronize)(stream), "waiting for the stream");
}

gemm_status backend_is_capturing(void *stream, bool *capturing) {
    enum GPU(StreamCaptureStatus) state = GPU(StreamCaptureStatusNone);
    const GPU(Error_t) result = GPU(StreamIsCapturing)(stream, &state);
    /* The legacy stream may not be waited for while a stream that it synchronises with is captured. */
    const bool implicit = result == GPU(ErrorStreamCaptureImplicit);
    *capturing = implicit || state != GPU(StreamCaptureStatusNone);
    return implicit ? GEMM_SUCCESS : vendor_check(result, "querying the stream");
}

static int exchange_capture_mode(enum GPU(StreamCaptureMode) mode) {
    (void)GPU(ThreadExchangeStreamCaptureMode)(&mode);
    return (int)mode;
}

int backend_relax_capture(void) {
    return exchange_capture_mode(GPU(StreamCaptureModeRelaxed));
}

void backend_restore_capture(int mode) {
    exchange_capture_mode((enum GPU(StreamCaptureMode))mode);
}

gemm_status backend_record_event(void **event, void *stream) {
    if (*event == NULL) {
        GPU(Event_t) fresh;
        TRY(vendor_check(GPU(EventCreateWithFlags)(&fresh, GPU(EventDisableTiming)), "creating an event"));
        *event = fresh;
    }
    return vendor_check(GPU(EventRecord)(*event, stream), "recording an event");
}

gemm_status backend_wait_event(void *event, void *stream) {
    return vendor_check(GPU(StreamWaitEvent)(stream, event, 0), "ordering two streams");
}

gemm_status backend_synchronize_event(void *event) {
    return vendor_check(RELAXED(GPU(EventSynchronize)(event)), "waiting for an event");
}

bool backend_event_is_pending(void *event) {
    const GPU(Error_t) result = RELAXED(GPU(EventQuery)(event));
    if (result != GPU(Success)) {
        (void)GPU(GetLastError)();
    }
    return result == GPU(ErrorNotReady);
}

void backend_destroy_event(void *event) {
    if (event != NULL) {
        (void)GPU(EventDestroy)(event);
    }
}
