#include "pivots.h"

#include "run/wait.h"

#include <inttypes.h>

gemm_status check_host_pivots(const call_environment *env, const pivot_list *list) {
    if (list->pivots == NULL || !is_host_memory(backend_locate(env->device->index, list->pivots))) {
        return GEMM_SUCCESS;
    }
    /* Earlier work on the stream may still be writing them. */
    TRY(wait_for_stream(env->stream, "a call with pivots in host memory"));
    for (int64_t i = 0; i < list->count; ++i) {
        if (pivot_at(list, i) < 1 || pivot_at(list, i) > list->count) {
            return INVALID("pivots[%" PRId64 "] = %" PRId64 ", must be from 1 to %" PRId64, i,
                           pivot_at(list, i), list->count);
        }
    }
    return GEMM_SUCCESS;
}

gemm_status clear_info(const call_environment *env, int32_t *info) {
    static const int32_t zero = 0;
    if (device_reaches(env->device, info)) {
        return backend_clear(info, sizeof zero, env->stream);
    }
    TRY(wait_for_stream(env->stream, "a call with an info that the device cannot address"));
    TRY(backend_copy(info, sizeof zero, &zero, sizeof zero, sizeof zero, 1, env->stream));
    return backend_synchronize(env->stream);
}
