/* What tests need from a GPU runtime beyond the library. Where there is none, these skip the test. */
#ifndef CROSSGEMM_TEST_PLATFORM_H
#define CROSSGEMM_TEST_PLATFORM_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Real hardware, where big cases are cheap. */
bool platform_is_gpu(void);

static inline int64_t on_gpu_else(int64_t on_gpu, int64_t elsewhere) {
    return platform_is_gpu() ? on_gpu : elsewhere;
}

/* Released by gemm_free. */
void *platform_allocate_managed(int64_t bytes);

void platform_pin(void *memory, int64_t bytes);
void platform_unpin(void *memory);
void platform_reset_device(void);

void *platform_create_stream(void);
void platform_destroy_stream(void *stream);
/* Holds back later work on the stream until *gate is true, which it must be before the stream is waited for.
 */
void platform_block_stream(void *stream, atomic_bool *gate);
void platform_enqueue_copy(void *to, const void *from, int64_t bytes, void *stream);

/* Only the model can: after `count` more kernels and copies, all fail. -1 restores the device. */
void platform_lose_device_after(int count);
/* Only the model can: the program gets this many of the compute units. -1 gives it all again. */
void platform_grant_compute_units(int count);

void platform_begin_capture(void *stream);
/* Returns a graph that is ready to launch. */
void *platform_end_capture(void *stream);
void platform_launch_graph(void *graph, void *stream);
void platform_destroy_graph(void *graph);

#endif
