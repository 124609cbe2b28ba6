/* The devices of this process, each described once, and the library's identity. */
#include "context.h"
#include "core/error.h"
#include "core/sizes.h"

#include <stdatomic.h>
#include <stdlib.h>

#define TEXT(x) #x
#define VERSION_TEXT(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

static _Atomic(gemm_device *) described[MAX_DEVICES];

const char *gemm_version(void) {
    return VERSION_TEXT(GEMM_VERSION_MAJOR, GEMM_VERSION_MINOR, GEMM_VERSION_PATCH);
}

gemm_status gemm_device_count(int *count) {
    if (count == NULL) {
        return INVALID("count = NULL, but the call needs it");
    }
    *count = 0;
    return backend_device_count(count);
}

static gemm_status describe(int index, gemm_device *device) {
    int previous;
    TRY(backend_current_device(&previous));
    TRY(backend_set_device(index));
    const gemm_status status = backend_describe(index, device);
    return first_failure(status, backend_set_device(previous));
}

gemm_status find_device(int index, const gemm_device **device) {
    int count;
    TRY(backend_device_count(&count));
    count = (int)min64(count, MAX_DEVICES);
    if (index < 0 || index >= count) {
        return INVALID("device = %d, must be from 0 to %d, or -1 for the current one", index, count - 1);
    }
    gemm_device *known = atomic_load(&described[index]);
    if (known == NULL) {
        gemm_device *fresh = calloc(1, sizeof *fresh);
        const gemm_status status = fresh == NULL
                                       ? FAIL(GEMM_OUT_OF_MEMORY, "no host memory to describe a device")
                                       : describe(index, fresh);
        /* Threads may race here; the loser takes the winner's description. */
        if (status == GEMM_SUCCESS && atomic_compare_exchange_strong(&described[index], &known, fresh)) {
            known = fresh;
        } else {
            free(fresh);
            TRY(status);
        }
    }
    *device = known;
    return GEMM_SUCCESS;
}

gemm_status gemm_device_description(int device, const char **description) {
    if (description == NULL) {
        return INVALID("description = NULL, but the call needs it");
    }
    if (device == -1) {
        TRY(backend_current_device(&device));
    }
    const gemm_device *found;
    TRY(find_device(device, &found));
    *description = found->description;
    return GEMM_SUCCESS;
}
