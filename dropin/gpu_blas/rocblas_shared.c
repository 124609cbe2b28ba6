#include "rocblas_shared.h"

enum { STATUS_INVALID_HANDLE = 1, STATUS_INTERNAL_ERROR = 6 };
enum { POINTER_MODE_DEVICE = 1 };
enum { XF32_XDL_MATH_OP = 1 };

static route_verdict read_handle(const vendor_call *call, handle_state *state) {
    int pointer_mode;
    int math = 0;
    any_function *is_size_query = find_in_vendor("rocblas_is_device_memory_size_query", call);
    if (!get_from_handle(vendor.stream_getter, call, &state->stream) ||
        !get_from_handle("rocblas_get_pointer_mode", call, &pointer_mode)) {
        return BAD_ARGUMENTS;
    }
    /* ROCm 5 has no math modes. */
    get_from_handle("rocblas_get_math_mode", call, &math);
    state->has_device_scalars = pointer_mode == POINTER_MODE_DEVICE;
    state->allows_tf32 = math == XF32_XDL_MATH_OP;
    return is_size_query != NULL && ((bool (*)(void *))is_size_query)(call->handle) ? SIZE_QUERY : TAKEN;
}

const vendor_description vendor = {VENDOR_ROCBLAS, STATUS_INTERNAL_ERROR, STATUS_INVALID_HANDLE, read_handle,
                                   "rocblas_get_stream"};

/* rocBLAS's options have CBLAS's values, as ours do, but it has no GEMM_CONJ. A bad op becomes 0. The library
 * refuses that, so the call is passed on for rocBLAS to report. */
gemm_op op_of(int op) {
    return op >= GEMM_NO_TRANS && op <= GEMM_CONJ_TRANS ? (gemm_op)op : (gemm_op)0;
}

gemm_fill uplo_of(int uplo) {
    return (gemm_fill)uplo;
}
