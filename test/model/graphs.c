/* Stream capture. A graph is a list of work, and is its own executable form. */
#include "queue.h"
#include "run/backend.h"

#include <stdlib.h>

static _Thread_local enum modelStreamCaptureMode thread_mode;
static _Thread_local struct model_graph *thread_capture;

bool breaks_capture(void) {
    const bool broken = thread_capture != NULL && thread_mode != modelStreamCaptureModeRelaxed;
    if (broken) {
        thread_capture->invalidated = true;
    }
    return broken;
}

modelError_t modelThreadExchangeStreamCaptureMode(enum modelStreamCaptureMode *mode) {
    const enum modelStreamCaptureMode previous = thread_mode;
    thread_mode = *mode;
    *mode = previous;
    return modelSuccess;
}

modelError_t modelStreamIsCapturing(modelStream_t stream, enum modelStreamCaptureStatus *status) {
    lock_device();
    *status = resolve_stream(stream)->capture != NULL ? modelStreamCaptureStatusActive
                                                      : modelStreamCaptureStatusNone;
    return unlock_device(modelSuccess);
}

modelError_t modelStreamBeginCapture(modelStream_t stream, enum modelStreamCaptureMode mode) {
    lock_device();
    if (stream == NULL || stream->capture != NULL) {
        return unlock_device(modelErrorStreamCaptureUnsupported);
    }
    stream->capture = runtime_allocate(sizeof *stream->capture);
    static uint64_t captures;
    stream->capture->id = ++captures;
    stream->capture->users = 1;
    thread_capture = mode == modelStreamCaptureModeRelaxed ? NULL : stream->capture;
    return unlock_device(modelSuccess);
}

static void release(struct model_graph *graph) {
    if (--graph->users == 0) {
        queue_run(&graph->cleanup, graph->cleanup.added);
        for (work *node = graph->nodes.first; node != NULL;) {
            work *next = node->next;
            free(node);
            node = next;
        }
        free(graph);
    }
}

modelError_t modelStreamEndCapture(modelStream_t stream, modelGraph_t *graph) {
    lock_device();
    stream = resolve_stream(stream);
    *graph = stream->capture;
    stream->capture = thread_capture = NULL;
    if (*graph != NULL && (*graph)->invalidated) {
        release(*graph);
        *graph = NULL;
    }
    return unlock_device(*graph == NULL ? modelErrorStreamCaptureInvalidated : modelSuccess);
}

modelError_t modelGraphInstantiateWithFlags(modelGraphExec_t *ready, modelGraph_t graph, unsigned flags) {
    lock_device();
    ++graph->users;
    *ready = graph;
    return unlock_device(modelSuccess);
}

static void run_graph(const void *data) {
    struct model_graph *graph = *(const modelGraph_t *)data;
    for (const work *node = graph->nodes.first; node != NULL; node = node->next) {
        node->run(node->data);
    }
    release(graph);
}

modelError_t modelGraphLaunch(modelGraphExec_t graph, modelStream_t stream) {
    lock_device();
    ++graph->users;
    *(modelGraph_t *)queue_add(&resolve_stream(stream)->queue, run_graph, sizeof(modelGraph_t)) = graph;
    return unlock_device(modelSuccess);
}

modelError_t modelGraphDestroy(modelGraph_t graph) {
    lock_device();
    release(graph);
    return unlock_device(modelSuccess);
}

modelError_t modelGraphExecDestroy(modelGraphExec_t graph) {
    return modelGraphDestroy(graph);
}

bool backend_can_follow_graphs(void) {
    return !MODEL_IS_AMD;
}

static void post(const void *semaphore) {
    sem_post(*(sem_t *const *)semaphore);
}

gemm_status backend_post_when_graph_ends(void *stream, sem_t *semaphore, uint64_t *capture_id) {
    lock_device();
    struct model_graph *graph = resolve_stream(stream)->capture;
    if (backend_can_follow_graphs()) {
        *(sem_t **)queue_add(&graph->cleanup, post, sizeof(sem_t *)) = semaphore;
    }
    *capture_id = graph->id;
    unlock_device(modelSuccess);
    return GEMM_SUCCESS;
}
