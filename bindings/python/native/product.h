// A product or a triangular solve for stacks of matrices, as calls of the library's strided batches.
#ifndef CROSSGEMM_PYTHON_PRODUCT_H
#define CROSSGEMM_PYTHON_PRODUCT_H

#include "stack.h"

#include <complex>
#include <vector>

struct operation {
    // C = alpha A B + beta C.
    static operation product(std::complex<double> alpha, std::complex<double> beta) {
        return {GEMM_ROUTINE_GEMM, alpha, beta, GEMM_FULL, false};
    }
    // The same for one triangle of a Hermitian C, where B is the adjoint of A.
    static operation rank_update(double alpha, double beta, bool lower) {
        return {GEMM_ROUTINE_GEMM, alpha, beta, lower ? GEMM_LOWER : GEMM_UPPER, false};
    }
    // C = alpha A^-1 C, for a triangular A. B is C.
    static operation triangular_solve(std::complex<double> alpha, bool lower, bool unit_diagonal) {
        return {GEMM_ROUTINE_TRSM, alpha, 0, lower ? GEMM_LOWER : GEMM_UPPER, unit_diagonal};
    }

    gemm_routine routine;
    std::complex<double> alpha, beta;
    gemm_fill triangle;
    bool has_unit_diagonal;
};

// The library's prepared operand, which the first product that can use one makes.
struct operand_slot {
    operand_slot() = default;
    operand_slot(const operand_slot &) = delete;
    operand_slot &operator=(const operand_slot &) = delete;
    ~operand_slot();

    gemm_operand *operand = nullptr;
};

class stack_product {
  public:
    // The stacks are addressable and outlive this; their shapes agree, and so do their precisions.
    stack_product(const operation &what, const matrix_stack &a, const matrix_stack &b, const matrix_stack &c);

    // The slot may be null. Otherwise that side's stack is one matrix, which is the same in each of its
    // products.
    gemm_status use_prepared(gemm_context *ctx, gemm_side side, operand_slot *slot);
    gemm_status workspace_size(gemm_context *ctx, size_t *bytes) const;
    gemm_status run(gemm_context *ctx) const;

  private:
    struct batch_axis {
        int64_t extent, a, b, c; // and the three strides
    };

    gemm_op op(const matrix_stack &operand) const;
    bool is_real_beside_complex(const matrix_stack &factor) const;
    uint32_t flags() const;
    gemm_product batch_at(const char *a, const char *b, char *c) const;

    const operation what_;
    const std::complex<float> alpha_f32_, beta_f32_;
    const matrix_stack &a_, &b_, &c_;
    int64_t m_;
    const gemm_operand *prepared_a_ = nullptr, *prepared_b_ = nullptr;
    batch_axis batch_ = {1, 0, 0, 0}; // the axis that each call covers
    std::vector<batch_axis> loops_;   // the others
};

#endif
