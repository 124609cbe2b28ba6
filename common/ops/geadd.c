/* GEADD: C = alpha A + beta C. The call's B is its C. */
#include "in_buffer.h"

typedef matrix_view view_cutter(matrix_view x, int64_t first, int64_t end);

static gemm_status add_part(const executor *ex, normalised_call call, view_cutter *cut, int64_t first,
                            int64_t end) {
    call.a = cut(call.a, first, end);
    call.b = call.c = cut(call.c, first, end);
    return ex->routine(ex, &call);
}

gemm_status geadd_algorithm(const executor *ex, const normalised_call *call) {
    if (!ex->stages_arrays) {
        return apply_kernel(ex, ADD_MATRIX, call);
    }
    bool fits;
    const gemm_status status = execute_in_buffer(ex, call, &fits);
    const matrix_view c = call->c;
    const int64_t length = c.batch > 1 ? c.batch : max64(c.rows, c.cols);
    if (fits || length == 1) {
        return status;
    }
    view_cutter *cut = c.batch > 1 ? batch_part : c.rows > c.cols ? row_block : column_block;
    TRY(add_part(ex, *call, cut, 0, length / 2));
    return add_part(ex, *call, cut, length / 2, length);
}
