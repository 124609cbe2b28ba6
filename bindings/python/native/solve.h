// B = A^-1 B for one matrix, by the library's LU.
#ifndef CROSSGEMM_PYTHON_SOLVE_H
#define CROSSGEMM_PYTHON_SOLVE_H

#include "stack.h"

#include <optional>

// Gives a packed copy, in the memory of the context's device, of one row-major matrix on the host. It gives
// nothing if the device has no room.
std::optional<matrix_stack> copy_to_device(gemm_context *ctx, const matrix_stack &matrix);

class linear_solve {
  public:
    // Both matrices are packed and row-major. `numbers` is for the info and then the pivots.
    // A is overwritten by its factors, unless it holds them already.
    linear_solve(const matrix_stack &a, const matrix_stack &b, int32_t *numbers, bool is_factored);

    gemm_status workspace_size(gemm_context *ctx, size_t *bytes) const;
    gemm_status run(gemm_context *ctx) const;

  private:
    enum { FACTOR, SOLVE, STEPS };
    gemm_product steps_[STEPS] = {};
    int first_step_;
};

#endif
