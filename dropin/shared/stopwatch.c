/* A call on a GPU lies between two events. Their times are collected at later calls, and at exit. */
#include "gpu_driver.h"
#include "services.h"

#include <pthread.h>
#include <stdlib.h>

/* A stream holds about a thousand launches before the program has to wait, so the pairs seldom run out. */
enum { MOST_PAIRS = 2048, MOST_DEVICES = 64 };

typedef struct event_pair {
    void *start, *end;
    shape_record *times;
    bool is_trial;
    run_kind kind;
    struct event_pair *next;
} event_pair;

typedef struct timed_context {
    const gpu_driver *driver;
    int device;
    uint64_t id;
    event_pair *unused, *oldest, *newest; /* The last two are the ends of the queue of pairs under way. */
    int pair_count;
    graph_kernels kernels;
    event_pair pairs[MOST_PAIRS];
} timed_context;

/* The lock guards the contexts and all that is in them. It is taken before the record's. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static timed_context *contexts[VENDORS][MOST_DEVICES];
/* The driver cannot be used in a forked child, nor once the process has begun to exit. */
static atomic_bool is_closed;

static void add_trial_time(shape_record *times, double seconds, run_kind kind) {
    open_record();
    times->all_trial_seconds += seconds;
    double *kept = &times->trial_seconds[kind];
    if (*kept == 0 || kind == SUSTAINED_RUN || (kind == WARM_RUN && seconds < *kept)) {
        *kept = seconds;
    }
    close_record();
}

static void recycle(timed_context *context, event_pair *pair) {
    pair->next = context->unused;
    context->unused = pair;
}

static void enqueue(timed_context *context, event_pair *pair) {
    pair->next = NULL;
    *(context->oldest == NULL ? &context->oldest : &context->newest->next) = pair;
    context->newest = pair;
}

/* Gives false if the oldest pair is still under way. That one then goes to the back of the queue, so that a
 * stream that is held up does not hide the pairs of others. */
static bool collect_oldest(timed_context *context) {
    enum { NOT_READY = 600 };
    event_pair *pair = context->oldest;
    context->oldest = pair->next;
    const int status = context->driver->query_event(pair->end);
    if (status == NOT_READY) {
        enqueue(context, pair);
        return false;
    }
    float milliseconds;
    if (status == 0 && context->driver->elapsed_time(&milliseconds, pair->start, pair->end) == 0) {
        if (!pair->is_trial) {
            add_time(pair->times, 1e-3 * milliseconds);
        } else {
            add_trial_time(pair->times, 1e-3 * milliseconds, pair->kind);
        }
    }
    recycle(context, pair);
    return true;
}

static void collect_last_times(timed_context *context) {
    const gpu_driver *driver = context->driver;
    void *primary;
    if (primary_context_id(driver, context->device, &primary) != context->id ||
        (primary != NULL && driver->push_context(primary) != 0)) {
        return;
    }
    const int mode = relax_capture_mode(driver);
    for (int left = context->pair_count; left > 0 && context->oldest != NULL; --left) {
        collect_oldest(context);
    }
    restore_capture_mode(driver, mode);
    if (primary != NULL) {
        driver->pop_context(&primary);
    }
}

/* This exit handler is registered after the GPU's runtime has started, so it runs before the runtime ends. */
static void close_at_exit(void) {
    if (atomic_exchange(&is_closed, true)) {
        return;
    }
    pthread_mutex_lock(&lock);
    for (vendor_kind vendor = VENDOR_CUBLAS; vendor < VENDORS; ++vendor) {
        for (int device = 0; device < MOST_DEVICES; ++device) {
            if (contexts[vendor][device] != NULL) {
                collect_last_times(contexts[vendor][device]);
            }
        }
    }
    pthread_mutex_unlock(&lock);
}

static void close_in_child(void) {
    is_closed = true;
}

static void register_closing(void) {
    (void)atexit(close_at_exit);
    pthread_atfork(NULL, NULL, close_in_child);
}

/* Gives NULL unless the thread's current context is a device's primary one. */
static timed_context *current_context(const gpu_driver *driver, vendor_kind vendor) {
    int device;
    if (driver->get_device(&device) != 0 || device >= MOST_DEVICES) {
        return NULL;
    }
    void *primary;
    void *current = NULL;
    const uint64_t id = primary_context_id(driver, device, &primary);
    if (id == 0 || (primary != NULL && (driver->get_current(&current) != 0 || current != primary))) {
        return NULL;
    }
    timed_context **context = &contexts[vendor][device];
    *context = *context != NULL ? *context : calloc(1, sizeof **context);
    if (*context != NULL && (*context)->id != id) {
        memset(*context, 0, offsetof(timed_context, pairs));
        (*context)->driver = driver;
        (*context)->device = device;
        (*context)->id = id;
    }
    return *context;
}

static event_pair *take_pair(timed_context *context) {
    while (context->oldest != NULL && collect_oldest(context)) {
    }
    event_pair *pair = context->unused;
    if (pair != NULL) {
        context->unused = pair->next;
        return pair;
    }
    pair = &context->pairs[context->pair_count];
    if (context->pair_count == MOST_PAIRS || context->driver->create_event(&pair->start, 0) != 0 ||
        context->driver->create_event(&pair->end, 0) != 0) {
        return NULL;
    }
    ++context->pair_count;
    return pair;
}

static void start_on_gpu(stopwatch *watch, const gpu_driver *driver, bool worth_kernels) {
    enum { NOT_CAPTURING = 0, CAPTURING = 1 };
    int status;
    pthread_mutex_lock(&lock);
    timed_context *context = current_context(driver, watch->vendor);
    if (context != NULL && driver->is_capturing(watch->stream, &status) == 0) {
        watch->context = context;
        watch->is_captured = status != NOT_CAPTURING;
        if (status == NOT_CAPTURING) {
            watch->events = take_pair(context);
        } else if (status == CAPTURING && worth_kernels) {
            watch->graph_start = start_in_graph(driver, &context->kernels, watch->stream);
        }
    }
    pthread_mutex_unlock(&lock);
    /* This may have to wait for room in the stream, as any launch may, and other threads need not. */
    if (watch->events != NULL && driver->record_event(watch->events->start, watch->stream) != 0) {
        pthread_mutex_lock(&lock);
        recycle(context, watch->events);
        pthread_mutex_unlock(&lock);
        watch->events = NULL;
    }
}

void dropin_start_stopwatch(stopwatch *watch, vendor_kind vendor, void *stream, bool worth_kernels) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    /* The record starts before its first call does. */
    open_record();
    close_record();
    *watch = (stopwatch){.vendor = vendor, .stream = stream, .start_time = read_clock()};
    const gpu_driver *driver = runs_on_cpu(vendor) || is_closed ? NULL : find_gpu_driver(vendor);
    if (driver != NULL) {
        pthread_once(&once, register_closing);
        const int mode = relax_capture_mode(driver);
        start_on_gpu(watch, driver, worth_kernels);
        restore_capture_mode(driver, mode);
    }
}

static void stop_events(stopwatch *watch, shape_record *times, bool is_trial, run_kind kind) {
    event_pair *pair = watch->events;
    if (pair == NULL) {
        return;
    }
    pair->times = times;
    pair->is_trial = is_trial;
    pair->kind = kind;
    const bool is_under_way =
        times != NULL && watch->context->driver->record_event(pair->end, watch->stream) == 0;
    pthread_mutex_lock(&lock);
    (is_under_way ? enqueue : recycle)(watch->context, pair);
    pthread_mutex_unlock(&lock);
}

void dropin_stop_stopwatch(stopwatch *watch, shape_record *times) {
    if (times != NULL) {
        const bool is_timed_in_graph =
            watch->graph_start != 0 && stop_in_graph(watch->context->driver, &watch->context->kernels,
                                                     watch->stream, watch->graph_start, &times->in_graphs);
        open_record();
        ++*(watch->is_captured ? &times->captured_calls : &times->calls);
        times->untimed_captured_calls += watch->is_captured && !is_timed_in_graph;
        close_record();
        if (runs_on_cpu(watch->vendor)) {
            add_time(times, read_clock() - watch->start_time);
        }
    }
    stop_events(watch, times, false, IGNORED_RUN);
}

void stop_trial_stopwatch(stopwatch *watch, shape_record *times, run_kind kind) {
    stop_events(watch, times, true, kind);
}
