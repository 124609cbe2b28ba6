// The steps of level 3 that treat each entry by itself. core/structured.h says what they do. blockIdx.y is
// the member of the batch.
#ifndef CROSSGEMM_KERNELS_ENTRYWISE_H
#define CROSSGEMM_KERNELS_ENTRYWISE_H

#include "arithmetic.h"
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
    return matrix_address<T>(matrix, blockIdx.y) + uintptr_t(col * matrix.ld + row) * sizeof(T);
}

template <class T>
GEMM_KERNEL(entrywise_threads, 4)
void expand_square(const GEMM_GRID_CONSTANT structured_problem x) {
    await_earlier_kernels();
    if (x.only_if != nullptr && load_global<int32_t>(reinterpret_cast<uintptr_t>(x.only_if)) == 0) {
        return;
    }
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
void expand_triangle(const GEMM_GRID_CONSTANT structured_problem x) {
    await_earlier_kernels();
    for_each_entry(x.p.k, x.p.k, [&](int64_t row, int64_t col) {
        const bool is_one = row == col && x.diagonal == DIAGONAL_ONES;
        const bool is_stored = row == col ? !is_one : (row > col) == x.is_lower;
        const T entry = load_entry_or_zero<T, false>(entry_address<T>(*square_of(&x), row, col), is_stored);
        store_entry<T, true>(entry_address<T>(x.p.c, row, col), either(is_one, from_real<T>(1), entry));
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

// A thread adds this many entries of one row, so that their loads overlap.
constexpr int added_columns = 8;

// A block takes this many rows at a time. With fewer rows than threads, it takes more columns.
GEMM_INLINE int added_rows(int64_t m) {
    int rows = entrywise_threads;
    while (rows / 2 >= m) {
        rows /= 2;
    }
    return rows;
}

template <class T>
GEMM_KERNEL(entrywise_threads, 2)
void add_matrix(const GEMM_GRID_CONSTANT structured_problem x) {
    await_earlier_kernels();
    const epilogue<T> finish(x.p.alpha, x.p.beta);
    const gemm_matrix &a = *square_of(&x);
    const int rows = added_rows(x.p.m), step = entrywise_threads / rows, cols = step * added_columns;
    const int64_t down = (x.p.m + rows - 1) / rows, across = (x.p.n + cols - 1) / cols;
    for (int64_t tile = blockIdx.x; tile < down * across; tile += gridDim.x) {
        const int64_t row = tile % down * rows + int(threadIdx.x) % rows,
                      col = tile / down * cols + int(threadIdx.x) / rows;
        const auto for_each_entry_of = [&](const gemm_matrix &matrix, auto visit) {
            uintptr_t at = entry_address<T>(matrix, row, col);
            GEMM_UNROLL
            for (int i = 0; i < added_columns; ++i, at += uintptr_t(step * matrix.ld) * sizeof(T)) {
                visit(i, at, row < x.p.m && col + i * step < x.p.n);
            }
        };
        T entries[added_columns];
        for_each_entry_of(a, [&](int i, uintptr_t at, bool inside) {
            entries[i] = load_entry_or_zero<T, false>(at, inside);
        });
        update_entries<false>(finish, entries, [&](auto visit) { for_each_entry_of(x.p.c, visit); });
    }
}

} // namespace gemm_detail

#endif
