#include "solver.h"

#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

static int run_body(const int64_t slots[SLOTS]) {
    routine_body *body;
    memcpy(&body, slots, sizeof body);
    return body(slots);
}

#define SLOT_VALUE(index) slot_##index
#define DEFINE_ROUTINE(name)                                                                                 \
    int name(ALL_SLOTS(SLOT_PARAMETER)) {                                                                    \
        return run_body((const int64_t[]){ALL_SLOTS(SLOT_VALUE)});                                           \
    }
TIMED_NAMES(DEFINE_ROUTINE)

#define DEFINE_GETTER(name, Type)                                                                            \
    int name(void *handle, __typeof__(Type) *value) {                                                        \
        *value = 0;                                                                                          \
        return 0;                                                                                            \
    }
DEFINE_GETTER(cublasGetStream_v2, void *)
DEFINE_GETTER(cublasGetPointerMode_v2, int)
DEFINE_GETTER(cublasGetMathMode, int)
DEFINE_GETTER(cusolverDnGetStream, void *)
DEFINE_GETTER(rocblas_get_stream, void *)
