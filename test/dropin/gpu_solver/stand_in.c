#include "stand_in.h"

#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

static int note_call(const int64_t slots[SLOTS]) {
    stand_in_handle *handle;
    memcpy(&handle, slots, sizeof *slots);
    ++handle->calls;
    memcpy(handle->slots, slots, sizeof handle->slots);
    return STAND_IN_STATUS;
}

#define SLOT_VALUE(index) slot_##index
#define DEFINE_ROUTINE(name, slots, letter)                                                                  \
    int name(ALL_SLOTS(SLOT_PARAMETER)) {                                                                    \
        return note_call((const int64_t[]){ALL_SLOTS(SLOT_VALUE)});                                          \
    }
CUSOLVER_NAMES(DEFINE_ROUTINE)
ROCSOLVER_NAMES(DEFINE_ROUTINE)

#define DEFINE_GETTER(name, field)                                                                           \
    int name(const stand_in_handle *handle, void *value) {                                                   \
        memcpy(value, &handle->field, sizeof handle->field);                                                 \
        return 0;                                                                                            \
    }
DEFINE_GETTER(cusolverDnGetStream, stream)
DEFINE_GETTER(cusolverDnGetMathMode, math)
DEFINE_GETTER(rocblas_get_stream, stream)
DEFINE_GETTER(rocblas_get_pointer_mode, pointer_mode)
