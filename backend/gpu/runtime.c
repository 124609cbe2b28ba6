/* The runtime calls that CUDA and HIP spell alike. */
#include "gpu.h"

#include <pthread.h>
#include <stdatomic.h>

static bool forked;
static _Atomic(GPU(MemPool_t)) pools[MAX_DEVICES];

static void note_fork(void) {
    forked = true;
}

static void watch_for_fork(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

gemm_status backend_device_count(int *count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (forked) {
        return FAIL(GEMM_NO_DEVICE, "this process was forked from one that had used the GPU");
    }
    TRY(vendor_check(GPU(GetDeviceCount)(count), "looking for a GPU"));
    pthread_once(&once, watch_for_fork);
    return *count > 0 ? GEMM_SUCCESS : FAIL(GEMM_NO_DEVICE, "no GPU was found");
}

gemm_status backend_current_device(int *index) {
    /* Counting is the one call that reliably tells why there is no device. */
    int count;
    TRY(backend_device_count(&count));
    return vendor_check(GPU(GetDevice)(index), "asking for the current device");
}

gemm_status backend_set_device(int index) {
    return vendor_check(GPU(SetDevice)(index), "selecting the device");
}

memory_range backend_locate_range(int index, const void *pointer) {
    const memory_kind kind = backend_locate(index, pointer);
    memory_range range = {(uintptr_t)pointer, 1, kind};
    if (is_host_memory(kind)) {
        /* The runtime knows no extent for pageable memory, but a device has no share in any of its pages. */
        range.bytes = GPU_PAGE_BYTES - range.start % GPU_PAGE_BYTES;
    } else {
        vendor_widen_to_allocation(&range);
    }
    return range;
}

static gemm_status check_allocation(GPU(Error_t) result, size_t bytes, const char *kind) {
    const gemm_status status = vendor_check(result, "allocating memory");
    return status == GEMM_OUT_OF_MEMORY
               ? FAIL(status, "bytes = %zu: not that much %s memory is free", bytes, kind)
               : status;
}

gemm_status backend_allocate(void **memory, size_t bytes) {
    return check_allocation(GPU(Malloc)(memory, bytes), bytes, "device");
}

gemm_status backend_free(void *memory) {
    return vendor_check(GPU(Free)(memory), "freeing device memory");
}

/* Managing memory is no part of any graph, but would invalidate a capture in its default, strict mode.
 * The first call relaxes this thread; the second, with the same variable, restores it. */
static void exchange_capture_mode(enum GPU(StreamCaptureMode) * mode) {
    (void)GPU(ThreadExchangeStreamCaptureMode)(mode);
}

gemm_status backend_allocate_pinned(void **memory, size_t bytes) {
    enum GPU(StreamCaptureMode) mode = GPU(StreamCaptureModeRelaxed);
    exchange_capture_mode(&mode);
    const GPU(Error_t) result = GPU_ALLOCATE_PINNED(memory, bytes);
    exchange_capture_mode(&mode);
    return check_allocation(result, bytes, "pinned host");
}

gemm_status backend_free_pinned(void *memory) {
    return vendor_check(GPU_FREE_PINNED(memory), "freeing pinned memory");
}

static GPU(Error_t) find_pool(int index, GPU(MemPool_t) * pool) {
    *pool = atomic_load(&pools[index]);
    if (*pool != NULL) {
        return GPU(Success);
    }
    const struct GPU(MemPoolProps)
        properties = {.allocType = GPU(MemAllocationTypePinned),
                      .location = {.type = GPU(MemLocationTypeDevice), .id = index}};
    GPU(MemPool_t) fresh;
    GPU(Error_t) result = GPU(MemPoolCreate)(&fresh, &properties);
    if (result != GPU(Success)) {
        return result;
    }
    /* By default a pool gives its memory back at every synchronisation. */
    uint64_t keep = UINT64_MAX;
    result = GPU(MemPoolSetAttribute)(fresh, GPU(MemPoolAttrReleaseThreshold), &keep);
    if (result == GPU(Success) && atomic_compare_exchange_strong(&pools[index], pool, fresh)) {
        *pool = fresh;
    } else {
        (void)GPU(MemPoolDestroy)(fresh);
    }
    return result;
}

gemm_status backend_pool_allocate(int index, void **memory, size_t bytes, void *stream) {
    enum GPU(StreamCaptureMode) mode = GPU(StreamCaptureModeRelaxed);
    exchange_capture_mode(&mode);
    GPU(MemPool_t) pool;
    GPU(Error_t) result = find_pool(index, &pool);
    if (result == GPU(Success)) {
        result = GPU(MallocFromPoolAsync)(memory, bytes, pool, stream);
    }
    exchange_capture_mode(&mode);
    /* A device without pools has no workspace to give, and every call can do without. */
    return check_allocation(result == GPU(ErrorNotSupported) ? GPU(ErrorMemoryAllocation) : result, bytes,
                            "device");
}

gemm_status backend_pool_free(void *memory, void *stream) {
    enum GPU(StreamCaptureMode) mode = GPU(StreamCaptureModeRelaxed);
    exchange_capture_mode(&mode);
    const GPU(Error_t) result = GPU(FreeAsync)(memory, stream);
    exchange_capture_mode(&mode);
    return vendor_check(result, "releasing workspace");
}

void backend_pool_trim(int index) {
    GPU(MemPool_t) pool = atomic_load(&pools[index]);
    if (pool != NULL) {
        enum GPU(StreamCaptureMode) mode = GPU(StreamCaptureModeRelaxed);
        exchange_capture_mode(&mode);
        (void)GPU(MemPoolTrimTo)(pool, 0);
        exchange_capture_mode(&mode);
    }
}

gemm_status backend_copy(void *to, int64_t to_pitch, const void *from, int64_t from_pitch, int64_t bytes,
                         int64_t lines, void *stream) {
    if (to_pitch == bytes && from_pitch == bytes) {
        bytes *= lines;
        lines = 1;
    }
    /* The runtimes' pitched copies stop at 31 bits. */
    if (lines > 1 && to_pitch <= INT32_MAX && from_pitch <= INT32_MAX) {
        return vendor_check(GPU(Memcpy2DAsync)(to, (size_t)to_pitch, from, (size_t)from_pitch, (size_t)bytes,
                                               (size_t)lines, GPU(MemcpyDefault), stream),
                            "copying");
    }
    for (int64_t line = 0; line < lines; ++line) {
        TRY(vendor_check(GPU(MemcpyAsync)((char *)to + line * to_pitch,
                                          (const char *)from + line * from_pitch, (size_t)bytes,
                                          GPU(MemcpyDefault), stream),
                         "copying"));
    }
    return GEMM_SUCCESS;
}

gemm_status backend_create_stream(void **stream) {
    GPU(Stream_t) fresh;
    TRY(vendor_check(GPU(StreamCreateWithFlags)(&fresh, GPU(StreamNonBlocking)), "creating a stream"));
    *stream = fresh;
    return GEMM_SUCCESS;
}

gemm_status backend_synchronize(void *stream) {
    return vendor_check(GPU(StreamSynchronize)(stream), "waiting for the stream");
}

gemm_status backend_is_capturing(void *stream, bool *capturing) {
    enum GPU(StreamCaptureStatus) state = GPU(StreamCaptureStatusNone);
    const GPU(Error_t) result = GPU(StreamIsCapturing)(stream, &state);
    /* The legacy stream may not be waited for while a stream that it synchronises with is captured. */
    const bool implicit = result == GPU(ErrorStreamCaptureImplicit);
    *capturing = implicit || state != GPU(StreamCaptureStatusNone);
    return implicit ? GEMM_SUCCESS : vendor_check(result, "querying the stream");
}

gemm_status backend_record_event(void **event, void *stream) {
    if (*event == NULL) {
        GPU(Event_t) fresh;
        TRY(vendor_check(GPU(EventCreateWithFlags)(&fresh, GPU(EventDisableTiming)), "creating an event"));
        *event = fresh;
    }
    return vendor_check(GPU(EventRecord)(*event, stream), "recording an event");
}

gemm_status backend_wait_event(void *event, void *stream) {
    return vendor_check(GPU(StreamWaitEvent)(stream, event, 0), "ordering two streams");
}

gemm_status backend_synchronize_event(void *event) {
    return vendor_check(GPU(EventSynchronize)(event), "waiting for an event");
}

void backend_destroy_event(void *event) {
    if (event != NULL) {
        (void)GPU(EventDestroy)(event);
    }
}
