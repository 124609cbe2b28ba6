#include "rows.h"

#include "core/sizes.h"
#include "harness.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

typedef struct {
    void (*work)(void *job, uint32_t row);
    void *job;
    atomic_uint next;
} row_queue;

static void *take_rows(void *argument) {
    row_queue *queue = argument;
    for (uint32_t row = queue->next++; row < SWEEP_ROWS; row = queue->next++) {
        queue->work(queue->job, row);
    }
    return NULL;
}

void for_each_row(void (*work)(void *job, uint32_t row), void *job) {
    row_queue queue = {work, job, 0};
    pthread_t threads[256];
    const int64_t count = min64(COUNT(threads), max64(1, sysconf(_SC_NPROCESSORS_ONLN)));
    for (int i = 0; i < count; ++i) {
        CHECK(pthread_create(&threads[i], NULL, take_rows, &queue) == 0);
    }
    for (int i = 0; i < count; ++i) {
        CHECK(pthread_join(threads[i], NULL) == 0);
    }
}
