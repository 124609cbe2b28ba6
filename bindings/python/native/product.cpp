#include "product.h"

#include <algorithm>

stack_product::stack_product(const matrix_stack &a, const matrix_stack &b, const matrix_stack &c)
    : a_(a), b_(b), c_(c), m_(c.rows) {
    const bool by_rows = a.order == GEMM_ROW_MAJOR && c.order == GEMM_ROW_MAJOR;
    for (size_t i = 0; i + 2 < c.array.ndim(); ++i) {
        const batch_axis axis = {c.batch_extent(i), a.batch_stride(i), b.batch_stride(i), c.batch_stride(i)};
        if (axis.extent == 1) {
            continue;
        }
        batch_axis *inner = loops_.empty() ? nullptr : &loops_.back();
        if (by_rows && axis.b == 0 && axis.a == m_ * a.ld && axis.c == m_ * c.ld) {
            // Matrices that share B and follow each other are one tall matrix.
            m_ *= axis.extent;
        } else if (inner != nullptr && axis.a == inner->extent * inner->a &&
                   axis.b == inner->extent * inner->b && axis.c == inner->extent * inner->c) {
            inner->extent *= axis.extent;
        } else {
            loops_.push_back(axis);
        }
    }
    const auto longest = std::max_element(loops_.begin(), loops_.end(),
                                          [](const auto &x, const auto &y) { return x.extent < y.extent; });
    if (longest != loops_.end()) {
        batch_ = *longest;
        loops_.erase(longest);
    }
}

gemm_op stack_product::op(const matrix_stack &operand) const {
    if (operand.order == c_.order) {
        return operand.conjugated ? GEMM_CONJ : GEMM_NO_TRANS;
    }
    return operand.conjugated ? GEMM_CONJ_TRANS : GEMM_TRANS;
}

gemm_status stack_product::workspace_size(gemm_context *ctx, size_t *bytes) const {
    return gemm_workspace_size(ctx, a_.type, c_.order, op(a_), op(b_), m_, c_.cols, a_.cols, batch_.extent,
                               bytes);
}

gemm_status stack_product::run_batch(gemm_context *ctx, const char *a, const char *b, char *c) const {
    // `input` and `real` stand for their types. alpha and beta have room for an imaginary part.
    const auto call = [&](auto function, auto input, auto real) {
        using input_type = decltype(input);
        using real_type = decltype(real);
        const real_type one[2] = {1, 0};
        const real_type zero[2] = {0, 0};
        return function(ctx, c_.order, op(a_), op(b_), m_, c_.cols, a_.cols, one,
                        reinterpret_cast<const input_type *>(a), a_.ld, batch_.a,
                        reinterpret_cast<const input_type *>(b), b_.ld, batch_.b, zero,
                        reinterpret_cast<real_type *>(c), c_.ld, batch_.c, batch_.extent);
    };
    switch (a_.type) {
    case GEMM_TYPE_COMPLEX_F64:
        return call(gemm_complex_f64_strided_batched, double{}, double{});
    case GEMM_TYPE_COMPLEX_F32:
        return call(gemm_complex_f32_strided_batched, float{}, float{});
    case GEMM_TYPE_F64:
        return call(gemm_real_f64_strided_batched, double{}, double{});
    case GEMM_TYPE_F32:
        return call(gemm_real_f32_strided_batched, float{}, float{});
    case GEMM_TYPE_F16:
        return call(gemm_f16_f32_strided_batched, gemm_half{}, float{});
    default:
        return call(gemm_bf16_f32_strided_batched, gemm_bf16{}, float{});
    }
}

gemm_status stack_product::run(gemm_context *ctx) const {
    int64_t calls = 1;
    for (const batch_axis &axis : loops_) {
        calls *= axis.extent;
    }
    gemm_status status = GEMM_SUCCESS;
    for (int64_t call = 0; call < calls && status == GEMM_SUCCESS; ++call) {
        const char *a = a_.data;
        const char *b = b_.data;
        char *c = c_.data;
        int64_t rest = call;
        for (const batch_axis &axis : loops_) {
            const int64_t index = rest % axis.extent;
            rest /= axis.extent;
            a += index * axis.a * a_.element_bytes;
            b += index * axis.b * b_.element_bytes;
            c += index * axis.c * c_.element_bytes;
        }
        status = run_batch(ctx, a, b, c);
    }
    return status;
}
