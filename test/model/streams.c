/* Streams, events and launches. */
#include "fault.h"
#include "queue.h"

#include <stdlib.h>
#include <string.h>

/* Only streams that do not synchronise with the default one are modelled. */
modelError_t modelStreamCreateWithFlags(modelStream_t *stream, unsigned flags) {
    if (flags != modelStreamNonBlocking) {
        return modelErrorNotSupported;
    }
    *stream = runtime_allocate(sizeof **stream);
    lock_device();
    (*stream)->next = all_streams;
    all_streams = *stream;
    return unlock_device(modelSuccess);
}

modelError_t modelStreamDestroy(modelStream_t stream) {
    return modelStreamSynchronize(stream);
}

modelError_t modelStreamSynchronize(modelStream_t stream) {
    lock_device();
    stream = resolve_stream(stream);
    if (stream->capture != NULL) {
        stream->capture->invalidated = true;
        return unlock_device(modelErrorStreamCaptureUnsupported);
    }
    return unlock_device(breaks_capture() ? modelErrorStreamCaptureUnsupported : stream_finish(stream));
}

typedef struct {
    modelStreamCallback_t *function;
    modelStream_t stream;
    void *data;
} callback_work;

static void run_callback(const void *data) {
    const callback_work *callback = data;
    callback->function(callback->stream, modelSuccess, callback->data);
}

modelError_t modelStreamAddCallback(modelStream_t stream, modelStreamCallback_t *callback, void *data,
                                    unsigned flags) {
    lock_device();
    *(callback_work *)stream_add(stream, run_callback, sizeof(callback_work)) =
        (callback_work){callback, stream, data};
    return unlock_device(modelSuccess);
}

struct model_event {
    work_queue *queue;
    int64_t position;
    struct model_event *next;
    uint64_t capture_id; /* 0 unless the event was recorded in a capture */
};

/* A reset destroys them all. */
static struct model_event *all_events;

void destroy_all_events(void) {
    while (all_events != NULL) {
        struct model_event *next = all_events->next;
        free(all_events);
        all_events = next;
    }
}

modelError_t modelEventCreateWithFlags(modelEvent_t *event, unsigned flags) {
    *event = runtime_allocate(sizeof **event);
    lock_device();
    (*event)->next = all_events;
    all_events = *event;
    return unlock_device(modelSuccess);
}

modelError_t modelEventRecord(modelEvent_t event, modelStream_t stream) {
    lock_device();
    stream = resolve_stream(stream);
    if (stream->capture != NULL) {
        *event = (struct model_event){.next = event->next, .capture_id = stream->capture->id};
        return unlock_device(modelSuccess);
    }
    *event = (struct model_event){&stream->queue, stream->queue.added, .next = event->next};
    return unlock_device(modelSuccess);
}

static void reach_event(const void *data) {
    const struct model_event *event = data;
    if (event->queue != NULL) {
        queue_run(event->queue, event->position);
    }
}

modelError_t modelStreamWaitEvent(modelStream_t stream, modelEvent_t event, unsigned flags) {
    lock_device();
    const struct model_graph *capture = resolve_stream(stream)->capture;
    /* A capture has one stream, so one of its own events is always behind it. */
    if (capture != NULL || event->capture_id != 0) {
        return unlock_device(capture != NULL && capture->id == event->capture_id ? modelSuccess
                                                                                 : modelErrorNotSupported);
    }
    *(struct model_event *)stream_add(stream, reach_event, sizeof *event) = *event;
    return unlock_device(modelSuccess);
}

modelError_t modelEventQuery(modelEvent_t event) {
    lock_device();
    if (breaks_capture() || event->capture_id != 0) {
        return unlock_device(modelErrorStreamCaptureUnsupported);
    }
    return unlock_device(event->queue == NULL || event->queue->done >= event->position ? modelSuccess
                                                                                       : modelErrorNotReady);
}

modelError_t modelEventSynchronize(modelEvent_t event) {
    lock_device();
    reach_event(event);
    return unlock_device(model_take_fault() ? modelErrorLaunchFailure : modelSuccess);
}

modelError_t modelEventDestroy(modelEvent_t event) {
    lock_device();
    struct model_event **link = &all_events;
    while (*link != event) {
        link = &(*link)->next;
    }
    *link = event->next;
    free(event);
    return unlock_device(modelSuccess);
}

typedef struct {
    model_grid grid;
    max_align_t closure[];
} kernel_work;

static void run_kernel(const void *data) {
    const kernel_work *kernel = data;
    if (model_device_works() && !model_has_planted("stores")) {
        model_run_grid(&kernel->grid, kernel->closure);
    }
}

unsigned model_granted_units = MODEL_UNITS;

modelError_t modelLaunchKernel(model_grid grid, const void *closure, size_t bytes, modelStream_t stream) {
    if (grid.blocks == 0 || grid.blocks > MODEL_MAX_BLOCKS || grid.threads == 0 ||
        grid.threads > MODEL_MAX_THREADS ||
        grid.shared_bytes > (model_has_planted("launches") ? 8 << 10 : MODEL_SHARED_BYTES)) {
        return modelErrorInvalidConfiguration;
    }
    if (grid.is_cooperative &&
        (grid.blocks > model_granted_units || grid.blocks * grid.threads > MODEL_MAX_THREADS)) {
        return modelErrorCooperativeLaunchTooLarge;
    }
    lock_device();
    kernel_work *kernel = stream_add(stream, run_kernel, sizeof *kernel + bytes);
    kernel->grid = grid;
    memcpy(kernel->closure, closure, bytes);
    return unlock_device(modelSuccess);
}
