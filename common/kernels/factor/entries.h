// Reading and writing the matrix, the pivots and the info of a factor_problem.
#ifndef CROSSGEMM_KERNELS_FACTOR_ENTRIES_H
#define CROSSGEMM_KERNELS_FACTOR_ENTRIES_H

#include "core/factor.h"
#include "kernels/arithmetic.h"
#include "kernels/epilogue.h"

namespace gemm_detail {

template <class T>
GEMM_DEVICE uintptr_t address_in(const factor_problem &x, int64_t row, int64_t col) {
    return reinterpret_cast<uintptr_t>(x.entries) + uintptr_t(row * x.down + col * x.across) * sizeof(T);
}

GEMM_DEVICE int log2_of(int power_of_two) {
    int log2 = 0;
    while (1 << log2 < power_of_two) {
        ++log2;
    }
    return log2;
}

// Gives the row that a pivot names, counted from 0 within the problem's part of the matrix.
GEMM_DEVICE int64_t load_pivot(const pivot_list &list, int64_t index) {
    const auto first = reinterpret_cast<uintptr_t>(list.pivots);
    const int64_t pivot = list.is_wide ? load_global<int64_t>(first + uintptr_t(index) * 8)
                                       : load_global<int32_t>(first + uintptr_t(index) * 4);
    // A bad pivot may be any number, so this must not overflow.
    return int64_t(uint64_t(pivot) - uint64_t(list.origin + 1));
}

GEMM_DEVICE void store_pivot(const pivot_list &list, int index, int64_t row) {
    const auto first = reinterpret_cast<uintptr_t>(list.pivots);
    if (list.is_wide) {
        store_global(first + uintptr_t(index) * 8, list.origin + row + 1);
    } else {
        store_global(first + uintptr_t(index) * 4, int32_t(list.origin + row + 1));
    }
}

// Only one thread of a kernel may call this.
GEMM_DEVICE void note_failed_column(const pivot_list &list, int col) {
    const auto info = reinterpret_cast<uintptr_t>(list.info);
    if (info != 0 && load_global<int32_t>(info) == 0) {
        store_global(info, int32_t(list.origin + col + 1));
    }
}

} // namespace gemm_detail

#endif
