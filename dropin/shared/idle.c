/* The thread that frees workspace when it falls idle. It runs only while some device has any. */
#include "services.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Workspace is freed after one or two such pauses without use. Allocating it again takes milliseconds. */
enum { PAUSE_MICROSECONDS = 500 * 1000 };

/* The lock guards the variables after it. The two sets have a bit for each device. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t holding, used_lately;
static bool is_watching, is_exiting;

/* Gives false if some workspace is still held, by products that are under way. */
static bool free_workspace(int device) {
    static context_group contexts;
    gemm_report report = {.size = sizeof report};
    pooled_context *context;
    if (dropin_acquire_context(&contexts, device, &context) == GEMM_SUCCESS) {
        /* Setting any context's limit frees all the idle workspace of its device. */
        dropin_library()->set_workspace_limit(context->ctx, 0);
        dropin_library()->last_report(context->ctx, &report);
        release_context(context);
    }
    return report.held_bytes == 0;
}

static void *watch(void *unused) {
    pthread_mutex_lock(&lock);
    while (holding != 0 && !is_exiting) {
        used_lately = 0;
        pthread_mutex_unlock(&lock);
        usleep(PAUSE_MICROSECONDS);
        pthread_mutex_lock(&lock);
        for (uint64_t idle = holding & ~used_lately; idle != 0 && !is_exiting; idle &= idle - 1) {
            const int device = __builtin_ctzll(idle);
            holding &= ~((uint64_t)free_workspace(device) << device);
        }
    }
    is_watching = false;
    pthread_mutex_unlock(&lock);
    return NULL;
}

/* This exit handler runs before the GPU's runtime ends. A forked child has no such thread to stop. */
static void stop_watching(void) {
    if (!dropin_has_given_up()) {
        pthread_mutex_lock(&lock);
        is_exiting = true;
        pthread_mutex_unlock(&lock);
    }
}

static void register_stop(void) {
    (void)atexit(stop_watching);
}

/* The thread blocks all signals, so that it receives none that are meant for the program. */
static bool start_watching(void) {
    sigset_t all;
    sigset_t callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    pthread_t watcher;
    const bool started = pthread_create(&watcher, NULL, watch, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return started && pthread_detach(watcher) == 0;
}

void free_workspace_when_idle(int device, size_t bytes_just_used) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_stop);
    pthread_mutex_lock(&lock);
    holding |= (uint64_t)1 << device;
    /* A stream of small calls must not keep a large call's workspace alive. */
    used_lately |= (uint64_t)(bytes_just_used > LITTLE_WORKSPACE) << device;
    is_watching = is_watching || start_watching();
    pthread_mutex_unlock(&lock);
}
