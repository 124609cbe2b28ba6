/* Memory and copies, whose calls differ only in their prefix between CUDA and HIP. */
#include "gpu.h"

memory_range backend_locate_range(int index, const void *pointer) {
    const memory_kind kind = backend_locate(index, pointer);
    memory_range range = {(uintptr_t)pointer, 1, kind};
    if (is_host_memory(kind)) {
        /* The runtime knows no extent for pageable memory, but a page is never part host and part device. */
        range.start -= range.start % GPU_PAGE_BYTES;
        range.bytes = GPU_PAGE_BYTES;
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
    return check_allocation(RELAXED(GPU(Malloc)(memory, bytes)), bytes, "device");
}

gemm_status backend_free(void *memory) {
    return vendor_check(RELAXED(GPU(Free)(memory)), "freeing device memory");
}

gemm_status backend_allocate_pinned(void **memory, size_t bytes) {
    return check_allocation(RELAXED(GPU_ALLOCATE_PINNED(memory, bytes)), bytes, "pinned host");
}

gemm_status backend_free_pinned(void *memory) {
    return vendor_check(GPU_FREE_PINNED(memory), "freeing pinned memory");
}

bool backend_is_pinned(const void *memory) {
    return backend_locate(0, memory) == MEMORY_PINNED;
}

gemm_status backend_free_bytes(int64_t *bytes) {
    size_t free_bytes = 0;
    size_t total;
    const GPU(Error_t) result = RELAXED(GPU(MemGetInfo)(&free_bytes, &total));
    *bytes = (int64_t)free_bytes;
    return vendor_check(result, "asking how much memory is free");
}

gemm_status backend_pool_create(int index, void **pool) {
    *pool = NULL;
    if (!GPU_HAS_POOLS) {
        return GEMM_NOT_SUPPORTED;
    }
    const struct GPU(MemPoolProps)
        properties = {.allocType = GPU(MemAllocationTypePinned),
                      .location = {.type = GPU(MemLocationTypeDevice), .id = index}};
    GPU(MemPool_t) fresh = NULL;
    const GPU(Error_t) result = RELAXED(GPU(MemPoolCreate)(&fresh, &properties));
    const gemm_status status = vendor_check(result, "creating a memory pool");
    *pool = fresh;
    return result == GPU(ErrorNotSupported) ? GEMM_NOT_SUPPORTED : status;
}

void backend_pool_destroy(void *pool) {
    (void)RELAXED(GPU(MemPoolDestroy)(pool));
}

bool backend_pools_survive_reset(void) {
    return GPU_POOLS_SURVIVE_RESET;
}

bool backend_pools_merge_blocks(void) {
    return GPU_POOLS_MERGE_BLOCKS;
}

gemm_status backend_pool_keep(void *pool, int64_t bytes) {
    uint64_t threshold = (uint64_t)bytes;
    return vendor_check(RELAXED(GPU(MemPoolSetAttribute)(pool, GPU(MemPoolAttrReleaseThreshold), &threshold)),
                        "setting up the memory pool");
}

gemm_status backend_pool_bytes(void *pool, int64_t *bytes) {
    uint64_t reserved = 0;
    const GPU(Error_t) result =
        RELAXED(GPU(MemPoolGetAttribute)(pool, GPU(MemPoolAttrReservedMemCurrent), &reserved));
    *bytes = (int64_t)reserved;
    return vendor_check(result, "querying the memory pool");
}

gemm_status backend_pool_allocate(void *pool, void **memory, size_t bytes, void *stream) {
    return check_allocation(RELAXED(GPU(MallocFromPoolAsync)(memory, bytes, pool, stream)), bytes, "device");
}

gemm_status backend_pool_free(void *memory, void *stream) {
    return vendor_check(RELAXED(GPU(FreeAsync)(memory, stream)), "releasing workspace");
}

void backend_pool_trim(void *pool) {
    (void)RELAXED(GPU(MemPoolTrimTo)(pool, 0));
}

/* The runtimes refuse a range that starts in pinned memory and runs past its end, as in a partly pinned
 * array. */
static bool may_be_partly_pinned(GPU(Error_t) result, const void *to, const void *from) {
    return result == GPU(ErrorInvalidValue) && (backend_is_pinned(to) || backend_is_pinned(from));
}

/* Nothing says where the pinned part ends, so a refused range is halved until it fits. */
static gemm_status copy_line(char *to, const char *from, int64_t bytes, void *stream) {
    for (int64_t done = 0, piece = bytes; done < bytes;) {
        const GPU(Error_t) result =
            GPU(MemcpyAsync)(to + done, from + done, (size_t)piece, GPU(MemcpyDefault), stream);
        if (piece > 1 && may_be_partly_pinned(result, to + done, from + done)) {
            (void)GPU(GetLastError)();
            piece /= 2;
        } else {
            TRY(vendor_check(result, "copying"));
            done += piece;
            piece = bytes - done;
        }
    }
    return GEMM_SUCCESS;
}

gemm_status backend_copy(void *to, int64_t to_pitch, const void *from, int64_t from_pitch, int64_t bytes,
                         int64_t lines, void *stream) {
    if (to_pitch == bytes && from_pitch == bytes) {
        bytes *= lines;
        lines = 1;
    }
    /* The runtimes' 2D copies take pitches of at most 31 bits. */
    if (lines > 1 && to_pitch <= INT32_MAX && from_pitch <= INT32_MAX) {
        const GPU(Error_t) result =
            GPU(Memcpy2DAsync)(to, (size_t)to_pitch, from, (size_t)from_pitch, (size_t)bytes, (size_t)lines,
                               GPU(MemcpyDefault), stream);
        if (!may_be_partly_pinned(result, to, from)) {
            return vendor_check(result, "copying");
        }
        (void)GPU(GetLastError)();
    }
    for (int64_t line = 0; line < lines; ++line) {
        TRY(copy_line((char *)to + line * to_pitch, (const char *)from + line * from_pitch, bytes, stream));
    }
    return GEMM_SUCCESS;
}

gemm_status backend_clear(void *memory, int64_t bytes, void *stream) {
    return vendor_check(GPU(MemsetAsync)(memory, 0, (size_t)bytes, stream), "clearing memory");
}
