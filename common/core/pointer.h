#ifndef CROSSGEMM_POINTER_H
#define CROSSGEMM_POINTER_H

#include "error.h"

#include <inttypes.h>

/* Checks that a pointer argument is not NULL, and has `alignment`, which is a power of two. */
static inline gemm_status check_pointer(const char *name, const void *pointer, int64_t alignment) {
    if (pointer == NULL) {
        return INVALID("%s = NULL, but the call needs it", name);
    }
    if (((uintptr_t)pointer & (uintptr_t)(alignment - 1)) != 0) {
        return INVALID("%s = %p, must be aligned to %" PRId64 " bytes", name, pointer, alignment);
    }
    return GEMM_SUCCESS;
}

#endif
