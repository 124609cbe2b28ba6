// C = A B for stacks of matrices, as calls of the library's strided batches.
#ifndef CROSSGEMM_PYTHON_PRODUCT_H
#define CROSSGEMM_PYTHON_PRODUCT_H

#include "stack.h"

#include <vector>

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
    // The stacks are addressable and outlive this; their shapes and types agree.
    stack_product(const matrix_stack &a, const matrix_stack &b, const matrix_stack &c);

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
    gemm_product batch_at(const char *a, const char *b, char *c) const;

    const matrix_stack &a_, &b_, &c_;
    int64_t m_;
    const gemm_operand *prepared_a_ = nullptr, *prepared_b_ = nullptr;
    batch_axis batch_ = {1, 0, 0, 0}; // the axis that each call covers
    std::vector<batch_axis> loops_;   // the others
};

#endif
