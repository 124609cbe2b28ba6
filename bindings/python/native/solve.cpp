#include "solve.h"

#include "library.h"

#include <algorithm>

linear_solve::linear_solve(const matrix_stack &a, const matrix_stack &b, const dlpack_array &numbers,
                           bool is_factored)
    : first_step_(is_factored ? SOLVE : FACTOR) {
    auto *info = static_cast<int32_t *>(const_cast<void *>(numbers.data()));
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
        call.pivots = info + 1;
    }
    steps_[FACTOR].info = info;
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
