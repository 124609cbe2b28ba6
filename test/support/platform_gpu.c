#include "gpu.h"
#include "harness.h"
#include "platform.h"

#include <unistd.h>

#ifdef MODEL_NAME
#include "fault.h"
#endif

#define CHECK_RUNTIME(call) CHECK_OK(vendor_check(call, #call))

bool platform_is_gpu(void) {
    return strcmp(gemm_backend(), "cuda") == 0 || strcmp(gemm_backend(), "hip") == 0;
}

void *platform_allocate_managed(int64_t bytes) {
    void *memory;
    CHECK_RUNTIME(GPU(MallocManaged)(&memory, (size_t)bytes, GPU(MemAttachGlobal)));
    return memory;
}

void platform_pin(void *memory, int64_t bytes) {
    CHECK_RUNTIME(GPU(HostRegister)(memory, (size_t)bytes, 0));
}

void platform_unpin(void *memory) {
    CHECK_RUNTIME(GPU(HostUnregister)(memory));
}

void platform_reset_device(void) {
    CHECK_RUNTIME(GPU(DeviceReset)());
}

void *platform_create_stream(void) {
    GPU(Stream_t) stream;
    CHECK_RUNTIME(GPU(StreamCreateWithFlags)(&stream, GPU(StreamNonBlocking)));
    return stream;
}

void platform_destroy_stream(void *stream) {
    CHECK_RUNTIME(GPU(StreamSynchronize)(stream));
    CHECK_RUNTIME(GPU(StreamDestroy)(stream));
}

static void wait_for_gate(void *gate) {
    for (int waited_ms = 0; !atomic_load((atomic_bool *)gate); ++waited_ms) {
        CHECK_THAT(waited_ms < 20000, "a call waited for the stream, and should not have");
        usleep(1000);
    }
}

void platform_block_stream(void *stream, atomic_bool *gate) {
    CHECK_OK(backend_call_back(wait_for_gate, (void *)gate, stream));
}

void platform_enqueue_copy(void *to, const void *from, int64_t bytes, void *stream) {
    CHECK_OK(backend_copy(to, bytes, from, bytes, bytes, 1, stream));
}

void platform_lose_device_after(int count) {
#ifdef MODEL_NAME
    model_lose_device_after(count);
#else
    skip_test("needs the model");
#endif
}

void platform_grant_compute_units(int count) {
#ifdef MODEL_NAME
    model_granted_units = count < 0 ? MODEL_UNITS : (unsigned)count;
#else
    skip_test("needs the model");
#endif
}

void platform_begin_capture(void *stream) {
    CHECK_RUNTIME(GPU(StreamBeginCapture)(stream, GPU(StreamCaptureModeGlobal)));
}

void *platform_end_capture(void *stream) {
    GPU(Graph_t) graph;
    GPU(GraphExec_t) ready;
    CHECK_RUNTIME(GPU(StreamEndCapture)(stream, &graph));
    CHECK_RUNTIME(GPU(GraphInstantiateWithFlags)(&ready, graph, 0));
    CHECK_RUNTIME(GPU(GraphDestroy)(graph));
    return ready;
}

void platform_launch_graph(void *graph, void *stream) {
    CHECK_RUNTIME(GPU(GraphLaunch)(graph, stream));
}

void platform_destroy_graph(void *graph) {
    CHECK_RUNTIME(GPU(GraphExecDestroy)(graph));
}
