#include "harness.h"
#include "platform.h"

static _Noreturn void needs_runtime(void) {
    skip_test("needs a GPU backend");
}

bool platform_is_gpu(void) {
    return false;
}

// clang-format off
void *platform_allocate_managed(int64_t bytes) { needs_runtime(); }
void platform_pin(void *memory, int64_t bytes) { needs_runtime(); }
void platform_unpin(void *memory) { needs_runtime(); }
void platform_reset_device(void) { needs_runtime(); }
void *platform_create_stream(void) { needs_runtime(); }
void platform_destroy_stream(void *stream) { needs_runtime(); }
void platform_block_stream(void *stream, atomic_bool *gate) { needs_runtime(); }
void platform_enqueue_copy(void *to, const void *from, int64_t bytes, void *stream) { needs_runtime(); }
void platform_lose_device_after(int count) { needs_runtime(); }
void platform_grant_compute_units(int count) { needs_runtime(); }
void platform_begin_capture(void *stream) { needs_runtime(); }
void *platform_end_capture(void *stream) { needs_runtime(); }
void platform_launch_graph(void *graph, void *stream) { needs_runtime(); }
void platform_destroy_graph(void *graph) { needs_runtime(); }
// clang-format on
