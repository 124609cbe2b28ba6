// The step MEND_PRODUCT of core/structured.h. As in leaf.h, the triangle is seen as a lower one on the left.
#ifndef CROSSGEMM_KERNELS_MEND_H
#define CROSSGEMM_KERNELS_MEND_H

#include "entrywise.h"

namespace gemm_detail {

template <class T>
GEMM_DEVICE uintptr_t address_in_lower_form(const structured_problem &x, const gemm_matrix &matrix,
                                            bool is_square, int64_t row, int64_t col) {
    const entry_steps steps = leaf_steps(&x, &matrix, is_square);
    return matrix_address<T>(matrix, blockIdx.y) +
           uintptr_t(steps.first + row * steps.down + col * steps.across) * sizeof(T);
}

template <class T>
GEMM_DEVICE void mend_entry(const structured_problem &x, int64_t row, int64_t vector) {
    const gemm_matrix &square = *square_of(&x), &input = x.is_left ? x.p.b : x.p.a;
    const auto of_input = [&](int64_t l) {
        return load_entry<T, false>(address_in_lower_form<T>(x, input, false, l, vector));
    };
    const bool has_ones = x.diagonal == DIAGONAL_ONES;
    T sum = either(has_ones, of_input(row), T{});
    GEMM_NO_UNROLL
    for (int64_t l = 0; l <= row - has_ones && !is_all_nan(sum); ++l) {
        const T factor = load_entry<T, false>(address_in_lower_form<T>(x, square, true, row, l));
        add_product(sum, conjugated_if(square.conjugated, factor), of_input(l));
    }
    store_entry<T, false>(address_in_lower_form<T>(x, x.p.c, false, row, vector),
                          epilogue<T>(x.p.alpha, x.p.beta).scaled(sum, true));
}

// The last row of the triangle has no zeros, and meets every entry of a vector. So its entry of C is right
// already, and if that is finite, so are all the vector's entries. Blocks that share a group of vectors take
// turns at its rows.
template <class T>
GEMM_KERNEL(entrywise_threads, 4)
void mend_product(const GEMM_GRID_CONSTANT structured_problem x) {
    await_earlier_kernels();
    const int64_t groups = (vectors_of(&x) + entrywise_side - 1) / entrywise_side, last = x.p.k - 1;
    const int64_t shares = groups < gridDim.x ? gridDim.x / uint32_t(groups) : 1;
    for (int64_t item = blockIdx.x; item < groups * shares; item += gridDim.x) {
        const int64_t vector = item / shares * entrywise_side + threadIdx.x / entrywise_side;
        const auto of_c = [&](int64_t row) {
            return load_entry<T, false>(address_in_lower_form<T>(x, x.p.c, false, row, vector));
        };
        if (vector >= vectors_of(&x) || is_all_finite(of_c(last))) {
            continue;
        }
        for (int64_t row = item % shares * entrywise_side + threadIdx.x % entrywise_side; row < last;
             row += shares * entrywise_side) {
            if (!is_all_finite(of_c(row))) {
                mend_entry<T>(x, row, vector);
            }
        }
    }
}

} // namespace gemm_detail

#endif
