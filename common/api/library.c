/* The library's version, and the devices that it can use. */
#include "core/pointer.h"
#include "run/devices.h"

#define TEXT(x) #x
#define VERSION_TEXT(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

const char *gemm_version(void) {
    return VERSION_TEXT(GEMM_VERSION_MAJOR, GEMM_VERSION_MINOR, GEMM_VERSION_PATCH);
}

gemm_status gemm_device_count(int *count) {
    TRY(check_pointer("count", count, 1));
    *count = 0;
    return backend_device_count(count);
}

gemm_status gemm_device_description(int device, const char **description) {
    TRY(check_pointer("description", description, 1));
    const gemm_device *found;
    TRY(find_device(device, &found));
    *description = found->description;
    return GEMM_SUCCESS;
}
