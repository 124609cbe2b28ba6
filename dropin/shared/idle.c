#include "idle.h"

#include "library.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Workspace goes back after one or two such pauses. Getting it again takes milliseconds, so that costs
 * little. */
enum { PAUSE_MICROSECONDS = 500 * 1000 };

/* It guards the rest. The sets have a bit for each device. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t holding, used_lately;
static bool is_watching, is_exiting;

/* Gives false if some is still held, by products that are under way. */
static bool release_workspace(int device) {
    const gemm_library *library = dropin_library();
    gemm_report report = {.size = sizeof report};
    gemm_context *ctx;
    if (library->create(&ctx, device) == GEMM_SUCCESS) {
        /* Setting any context's limit empties the device's pool. */
        library->set_workspace_limit(ctx, 0);
        library->last_report(ctx, &report);
        library->destroy(ctx);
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
            holding &= ~((uint64_t)release_workspace(device) << device);
        }
    }
    is_watching = false;
    pthread_mutex_unlock(&lock);
    return NULL;
}

/* It runs before the runtime ends. A forked child has given up, and has no watcher. */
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

/* The thread takes none of the program's signals. */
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

void dropin_release_workspace_when_idle(int device) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_stop);
    pthread_mutex_lock(&lock);
    holding |= (uint64_t)1 << device;
    used_lately |= (uint64_t)1 << device;
    is_watching = is_watching || start_watching();
    pthread_mutex_unlock(&lock);
}
