// The steps of level 3 that treat each entry by itself. core/structured.h says what they do.
#ifndef CROSSGEMM_KERNELS_ENTRYWISE_H
#define CROSSGEMM_KERNELS_ENTRYWISE_H

#include "core/structured.h"
#include "epilogue.h"

namespace gemm_detail {

// A block takes a square of entries at a time, so that it reads whole memory sectors even when it transposes.
constexpr int entrywise_side = 16, entrywise_threads = entrywise_side * entrywise_side;

template <class Visit>
GEMM_DEVICE void for_each_entry(int64_t rows, int64_t cols, Visit visit) {
    const int64_t down = (rows + entrywise_side - 1) / entrywise_side,
                  across = (cols + entrywise_side - 1) / entrywise_side;
    for (int64_t square = blockIdx.x; square < down * across; square += gridDim.x) {
        const int64_t row = square % down * entrywise_side + threadIdx.x % entrywise_side,
                      col = square / down * entrywise_side + threadIdx.x / entrywise_side;
        if (row < rows && col < cols) {
            visit(row, col);
        }
    }
}

template <class T>
GEMM_DEVICE uintptr_t entry_address(const gemm_matrix &matrix, int64_t row, int64_t col) {
    return reinterpret_cast<uintptr_t>(matrix.data) + uintptr_t(col * matrix.ld + row) * sizeof(T);
}

template <class T>
GEMM_KERNEL(entrywise_threads, 4)
void expand_square(const GEMM_GRID_CONSTANT structured_problem x) {
    await_earlier_kernels();
    for_each_entry(x.p.k, x.p.k, [&](int64_t row, int64_t col) {
        const bool is_stored = (row > col) == x.is_lower;
        T entry = load_entry<T, false>(
            entry_address<T>(*square_of(&x), is_stored ? row : col, is_stored ? col : row));
        if constexpr (element<T>::parts == 2) {
            entry.im = x.diagonal != DIAGONAL_REAL ? entry.im
                       : row == col                ? 0
                                                   : negated_if(!is_stored, entry.im);
        }
        store_entry<T, true>(entry_address<T>(x.p.c, row, col), entry);
    });
}

template <class T>
GEMM_KERNEL(entrywise_threads, 4)
void make_diagonal_real(const GEMM_GRID_CONSTANT structured_problem x) {
    using real = typename element<T>::scalar;
    await_earlier_kernels();
    for (int64_t i = int64_t{blockIdx.x} * entrywise_threads + threadIdx.x; i < x.p.n;
         i += int64_t{gridDim.x} * entrywise_threads) {
        store_global(entry_address<T>(x.p.c, i, i) + sizeof(real), real(0));
    }
}

template <class T>
GEMM_KERNEL(entrywise_threads, 4)
void clear_if_alpha_is_zero(const GEMM_GRID_CONSTANT structured_problem x) {
    await_earlier_kernels();
    if (!epilogue<T>(x.p.alpha, x.p.beta).uses_sums()) {
        for_each_entry(x.p.m, x.p.n, [&](int64_t row, int64_t col) {
            store_entry<T, false>(entry_address<T>(x.p.c, row, col), T{});
        });
    }
}

} // namespace gemm_detail

#endif
