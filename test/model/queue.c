#include "queue.h"

#include "fault.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t device_lock = PTHREAD_MUTEX_INITIALIZER;
static struct model_stream default_stream;
struct model_stream *all_streams = &default_stream;

void lock_device(void) {
    pthread_mutex_lock(&device_lock);
}

modelError_t unlock_device(modelError_t result) {
    pthread_mutex_unlock(&device_lock);
    return result;
}

void *runtime_allocate(size_t bytes) {
    void *memory = calloc(1, bytes);
    if (memory == NULL) {
        abort();
    }
    return memory;
}

struct model_stream *resolve_stream(modelStream_t stream) {
    return stream == NULL ? &default_stream : stream;
}

void *queue_add(work_queue *queue, work_function *run, size_t bytes) {
    work *added = runtime_allocate(sizeof *added + bytes);
    added->run = run;
    *(queue->first == NULL ? &queue->first : &queue->last->next) = added;
    queue->last = added;
    ++queue->added;
    return added->data;
}

void *stream_add(modelStream_t stream, work_function *run, size_t bytes) {
    stream = resolve_stream(stream);
    return queue_add(stream->capture != NULL ? &stream->capture->nodes : &stream->queue, run, bytes);
}

void queue_run(work_queue *queue, int64_t count) {
    while (queue->done < count) {
        work *next = queue->first;
        queue->first = next->next;
        ++queue->done;
        next->run(next->data);
        free(next);
    }
}

modelError_t stream_finish(struct model_stream *stream) {
    queue_run(&stream->queue, stream->queue.added);
    return model_take_fault() ? modelErrorLaunchFailure : modelSuccess;
}
