#include "product.h"

#include "library.h"

#include <algorithm>

stack_product::stack_product(const operation &what, const matrix_stack &a, const matrix_stack &b,
                             const matrix_stack &c)
    : what_(what), alpha_f32_(what.alpha), beta_f32_(what.beta), a_(a), b_(b), c_(c), m_(c.rows) {
    const bool by_rows = a.order == GEMM_ROW_MAJOR && c.order == GEMM_ROW_MAJOR && what.triangle == GEMM_FULL;
    for (size_t i = 0; i + 2 < c.axes.size(); ++i) {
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
    // The library takes no batch of Hermitian results.
    if (longest != loops_.end() && (flags() & GEMM_HERMITIAN_C) == 0) {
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

bool stack_product::is_real_beside_complex(const matrix_stack &factor) const {
    return c_.is_complex() && !factor.is_complex();
}

uint32_t stack_product::flags() const {
    const bool is_hermitian =
        what_.routine == GEMM_ROUTINE_GEMM && what_.triangle != GEMM_FULL && c_.is_complex();
    return is_hermitian                 ? GEMM_HERMITIAN_C
           : is_real_beside_complex(a_) ? GEMM_REAL_A
           : is_real_beside_complex(b_) ? GEMM_REAL_B
                                        : 0;
}

gemm_product stack_product::batch_at(const char *a, const char *b, char *c) const {
    const bool is_f64 = c_.type == GEMM_TYPE_COMPLEX_F64 || c_.type == GEMM_TYPE_F64;
    gemm_product product = {};
    product.size = sizeof product;
    product.routine = what_.routine;
    product.flags = flags();
    product.type = c_.is_complex() ? c_.type : a_.type;
    product.order = c_.order;
    product.op_a = op(a_);
    product.op_b = op(b_);
    product.m = m_;
    product.n = c_.cols;
    product.k = a_.cols;
    product.alpha = is_f64 ? static_cast<const void *>(&what_.alpha) : &alpha_f32_;
    product.beta = is_f64 ? static_cast<const void *>(&what_.beta) : &beta_f32_;
    product.a = a;
    product.lda = a_.ld;
    product.stride_a = batch_.a;
    product.b = b;
    product.ldb = b_.ld;
    product.stride_b = batch_.b;
    product.c = c;
    product.ldc = c_.ld;
    product.stride_c = batch_.c;
    product.batch = batch_.extent;
    product.prepared_a = prepared_a_;
    product.prepared_b = prepared_b_;
    if (what_.routine == GEMM_ROUTINE_TRSM) {
        // The library names the triangle that is stored, before the op.
        product.uplo = (what_.triangle == GEMM_LOWER) == (a_.order == c_.order) ? GEMM_LOWER : GEMM_UPPER;
        product.side = GEMM_LEFT;
        product.diag = what_.has_unit_diagonal ? GEMM_UNIT : GEMM_NON_UNIT;
    } else {
        product.fill = what_.triangle;
    }
    return product;
}

operand_slot::~operand_slot() {
    wheel_library.release(operand);
}

gemm_status stack_product::use_prepared(gemm_context *ctx, gemm_side side, operand_slot *slot) {
    // A batch, or the complex factor of a mixed product, would make an operand that holds nothing, and that
    // would then fill the slot for good.
    if (slot == nullptr || batch_.extent != 1 || is_real_beside_complex(side == GEMM_LEFT ? b_ : a_)) {
        return GEMM_SUCCESS;
    }
    const gemm_product product = batch_at(a_.data, b_.data, c_.data);
    const gemm_status status =
        slot->operand == nullptr ? wheel_library.prepare(ctx, &product, side, &slot->operand) : GEMM_SUCCESS;
    (side == GEMM_LEFT ? prepared_a_ : prepared_b_) = slot->operand;
    return status;
}

gemm_status stack_product::workspace_size(gemm_context *ctx, size_t *bytes) const {
    const gemm_product first = batch_at(a_.data, b_.data, c_.data);
    gemm_prediction prediction = {};
    prediction.size = sizeof prediction;
    const gemm_status status = first.batch > 0 ? wheel_library.query(ctx, &first, &prediction) : GEMM_SUCCESS;
    *bytes = prediction.workspace_bytes;
    return status;
}

gemm_status stack_product::run(gemm_context *ctx) const {
    int64_t calls = batch_.extent > 0 ? 1 : 0;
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
        const gemm_product product = batch_at(a, b, c);
        status = wheel_library.multiply(ctx, &product);
    }
    return status;
}
