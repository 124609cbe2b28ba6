#include "solve.h"

#include "contexts.h"
#include "errors.h"

#include <algorithm>

std::optional<matrix_stack> copy_to_device(gemm_context *ctx, const matrix_stack &matrix) {
    void *memory = nullptr;
    const gemm_status status =
        wheel_library.malloc(ctx, &memory, size_t(matrix.rows * matrix.cols * matrix.element_bytes));
    if (status == GEMM_OUT_OF_MEMORY) {
        return std::nullopt;
    }
    check(status);
    // The copy outlasts the context's lease. The thread that made it frees it, after its solve.
    const std::shared_ptr<void> owner(memory, [](void *copy) { wheel_library.free(last_context(), copy); });

    // GEADD takes a leading dimension, and moves pageable memory on several threads, unlike gemm_copy.
    static constexpr double one_f64[2] = {1, 0}, zero[2] = {0, 0};
    static constexpr float one_f32[2] = {1, 0};
    const bool is_f64 = matrix.type == GEMM_TYPE_COMPLEX_F64 || matrix.type == GEMM_TYPE_F64;
    gemm_product call = {};
    call.size = sizeof call;
    call.routine = GEMM_ROUTINE_GEADD;
    call.type = matrix.type;
    call.order = GEMM_ROW_MAJOR;
    call.m = matrix.rows;
    call.n = call.ldc = matrix.cols;
    call.alpha = is_f64 ? static_cast<const void *>(one_f64) : one_f32;
    call.beta = zero;
    call.a = matrix.data;
    call.lda = matrix.ld;
    call.c = memory;
    check(wheel_library.multiply(ctx, &call));
    return matrix_stack(memory, matrix.type, {{matrix.rows, matrix.cols}, {matrix.cols, 1}}, false, owner);
}

linear_solve::linear_solve(const matrix_stack &a, const matrix_stack &b, int32_t *numbers, bool is_factored)
    : first_step_(is_factored ? SOLVE : FACTOR) {
    for (const int step : {FACTOR, SOLVE}) {
        const matrix_stack &output = step == FACTOR ? a : b;
        gemm_product &call = steps_[step];
        call.size = sizeof call;
        call.routine = step == FACTOR ? GEMM_ROUTINE_GETRF : GEMM_ROUTINE_GETRS;
        call.type = a.type;
        call.order = GEMM_ROW_MAJOR;
        call.m = output.rows;
        call.n = call.ldc = output.cols;
        call.a = a.data;
        call.lda = a.cols;
        call.c = output.data;
        call.pivots = numbers + 1;
    }
    steps_[FACTOR].info = numbers;
    steps_[SOLVE].op_a = GEMM_NO_TRANS;
    steps_[SOLVE].b = b.data;
    steps_[SOLVE].ldb = b.cols;
}

gemm_status linear_solve::workspace_size(gemm_context *ctx, size_t *bytes) const {
    gemm_status status = GEMM_SUCCESS;
    *bytes = 0;
    for (int step = first_step_; step < STEPS && status == GEMM_SUCCESS; ++step) {
        gemm_prediction prediction = {};
        prediction.size = sizeof prediction;
        status = wheel_library.query(ctx, &steps_[step], &prediction);
        *bytes = std::max(*bytes, prediction.workspace_bytes);
    }
    return status;
}

gemm_status linear_solve::run(gemm_context *ctx) const {
    gemm_status status = GEMM_SUCCESS;
    for (int step = first_step_; step < STEPS && status == GEMM_SUCCESS; ++step) {
        status = wheel_library.multiply(ctx, &steps_[step]);
    }
    return status;
}
