#include "stand_in.h"

#include "lt_api.h"

#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC visibility push(default)

static const char identity;

void stand_in_adopt(stand_in_handle *handle) {
    handle->library = &identity;
}

static stand_in_handle *own(stand_in_handle *handle) {
    if (handle->library != &identity) {
        abort();
    }
    return handle;
}

static int note_call(const int64_t slots[SLOTS]) {
    stand_in_handle *handle;
    memcpy(&handle, slots, sizeof *slots);
    if (handle != NULL) {
        ++own(handle)->calls;
        memcpy(handle->slots, slots, sizeof handle->slots);
        if (handle->during_call != NULL) {
            handle->during_call();
        }
    }
    return STAND_IN_STATUS;
}

#define SLOT_VALUE(index) slot_##index
#define DEFINE_GEMM(name)                                                                                    \
    int name(ALL_SLOTS(SLOT_PARAMETER)) {                                                                    \
        return note_call((const int64_t[]){ALL_SLOTS(SLOT_VALUE)});                                          \
    }
#define DEFINE_TWINS(name, slots, type) DEFINE_GEMM(name) DEFINE_GEMM(name##_64)
OWN_NAMES(DEFINE_TWINS)

#define DEFINE_GETTER(name, field)                                                                           \
    int name(stand_in_handle *handle, void *value) {                                                         \
        return handle == NULL || memcpy(value, &own(handle)->field, sizeof handle->field) == NULL;           \
    }

#ifdef IS_ROCBLAS
DEFINE_GETTER(rocblas_get_stream, stream)
DEFINE_GETTER(rocblas_get_pointer_mode, pointer_mode)
DEFINE_GETTER(rocblas_get_math_mode, math)

bool rocblas_is_device_memory_size_query(stand_in_handle *handle) {
    return own(handle)->is_size_query;
}
#else
DEFINE_GETTER(cublasGetStream_v2, stream)
DEFINE_GETTER(cublasGetPointerMode_v2, pointer_mode)
DEFINE_GETTER(cublasGetMathMode, math)
DEFINE_GETTER(cublasGetSmCountTarget, multiprocessors)

/* A routine of cuBLAS that the drop-in does not have, and that calls cuBLASLt. */
int stand_in_call_lt(MATMUL_PARAMETERS, __typeof__(cublasLtMatmul) *matmul) {
    const volatile int status = matmul(MATMUL_ARGUMENTS);
    return status;
}
#endif
