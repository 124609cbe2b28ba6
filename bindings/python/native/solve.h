// B = A^-1 B for one matrix, by the library's LU.
#ifndef CROSSGEMM_PYTHON_SOLVE_H
#define CROSSGEMM_PYTHON_SOLVE_H

#include "stack.h"

class linear_solve {
  public:
    // Both matrices are packed and row-major. `numbers` is an int32 array for the info and then the pivots.
    // A is overwritten by its factors, unless it holds them already.
    linear_solve(const matrix_stack &a, const matrix_stack &b, const dlpack_array &numbers, bool is_factored);

    gemm_status workspace_size(gemm_context *ctx, size_t *bytes) const;
    gemm_status run(gemm_context *ctx) const;

  private:
    enum { FACTOR, SOLVE, STEPS };
    gemm_product steps_[STEPS] = {};
    int first_step_;
};

#endif
