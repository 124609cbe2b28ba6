#include "driver.h"

#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum { RELAXED = 2, NOT_READY = 600, JIT_COMPILER_NOT_FOUND = 221 };

driver_state driver;

static _Thread_local int capture_mode;

static void require(bool condition) {
    if (!condition) {
        abort();
    }
}

/* Another thread might be capturing a graph. */
static void make_unsafe_call(void) {
    require(capture_mode == RELAXED);
}

int cuThreadExchangeStreamCaptureMode(int *mode) {
    const int earlier = capture_mode;
    capture_mode = *mode;
    *mode = earlier;
    return 0;
}

int cuStreamIsCapturing(void *stream, int *status) {
    *status = driver.is_capturing;
    return 0;
}

/* ---- The one context */

int cuCtxGetDevice(int *device) {
    *device = 0;
    return 0;
}

int cuCtxGetCurrent(void **context) {
    *context = &driver;
    return 0;
}

int cuCtxGetId(void *context, uint64_t *id) {
    *id = (uint64_t)driver.resets;
    return 0;
}

int cuCtxPushCurrent_v2(void *context) {
    return 0;
}

int cuCtxPopCurrent_v2(void **context) {
    return cuCtxGetCurrent(context);
}

int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *is_active) {
    *flags = 0;
    *is_active = 1;
    return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
    return cuCtxGetCurrent(context);
}

int cuDevicePrimaryCtxRelease_v2(int device) {
    return 0;
}

/* ---- Events */

typedef struct {
    int resets;
    double time;
} event;

int cuEventCreate(event **made, unsigned flags) {
    static event events[1 << 13];
    require(driver.events < (int)(sizeof events / sizeof *events));
    *made = &events[driver.events++];
    (*made)->resets = driver.resets;
    return 0;
}

int cuEventRecord(event *recorded, void *stream) {
    require(recorded->resets == driver.resets && !driver.is_capturing);
    recorded->time = driver.clock();
    return 0;
}

int cuEventQuery(const event *asked) {
    make_unsafe_call();
    require(asked->resets == driver.resets);
    return driver.is_busy ? NOT_READY : 0;
}

int cuEventElapsedTime(float *milliseconds, const event *start, const event *end) {
    *milliseconds = (float)(1e3 * (end->time - start->time));
    return cuEventQuery(end);
}

/* ---- Memory */

int cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes) {
    *free_bytes = *total_bytes = driver.free_bytes;
    return 0;
}

int cuMemAllocAsync(uint64_t *memory, size_t bytes, void *stream) {
    make_unsafe_call();
    require(!driver.is_capturing);
    *memory = SCRATCH_ADDRESS;
    driver.allocated_bytes = bytes;
    ++driver.allocations;
    ++driver.live_allocations;
    return 0;
}

int cuMemFreeAsync(uint64_t memory, void *stream) {
    make_unsafe_call();
    require(memory == SCRATCH_ADDRESS && driver.live_allocations-- > 0);
    return 0;
}

int cuMemcpyDtoDAsync_v2(uint64_t to, uint64_t from, size_t bytes, void *stream) {
    require(to >= SCRATCH_ADDRESS && to + bytes <= SCRATCH_ADDRESS + driver.allocated_bytes);
    driver.copied_bytes = bytes;
    return 0;
}

int cuMemHostRegister_v2(void *memory, size_t bytes, unsigned flags) {
    make_unsafe_call();
    return 0;
}

int cuMemHostGetDevicePointer_v2(uint64_t *address, void *memory, unsigned flags) {
    *address = (uintptr_t)memory;
    return 0;
}

/* ---- The kernels that time a captured call */

static struct { uint64_t *start, *times; /* The first kernel has no times. */ } nodes[MOST_NODES];

int cuModuleLoadData(const void **module, const void *image) {
    make_unsafe_call();
    *module = image;
    return driver.cannot_compile ? JIT_COMPILER_NOT_FOUND : 0;
}

int cuModuleGetFunction(const char **function, const char *module, const char *name) {
    *function = name;
    return strstr(module, name) == NULL;
}

int cuLaunchKernel(const char *function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                   unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                   void *stream, void **arguments, void **extra) {
    require(driver.is_capturing && driver.nodes < MOST_NODES);
    memcpy(&nodes[driver.nodes].start, arguments[0], sizeof(uint64_t));
    if (strcmp(function, "crossgemm_add_time") == 0) {
        memcpy(&nodes[driver.nodes].times, arguments[1], sizeof(uint64_t));
    }
    ++driver.nodes;
    return 0;
}

void run_node(int node) {
    const uint64_t now = (uint64_t)(1e9 * driver.clock() + 0.5); // NOLINT: the time is not negative
    if (nodes[node].times == NULL) {
        *nodes[node].start = now;
    } else {
        nodes[node].times[0] += 1;
        nodes[node].times[1] += now - *nodes[node].start;
    }
}
