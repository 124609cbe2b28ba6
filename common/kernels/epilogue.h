// Single elements in global memory, which may have only the alignment of a real scalar.
#ifndef CROSSGEMM_KERNELS_EPILOGUE_H
#define CROSSGEMM_KERNELS_EPILOGUE_H

#include "batch.h"
#include <crossgemm/detail/sums.h>

namespace gemm_detail {

template <class T>
GEMM_DEVICE bool is_aligned(uintptr_t address) {
    return element<T>::parts == 1 || address % sizeof(T) == 0;
}

template <class T, bool Aligned>
GEMM_DEVICE T load_entry(uintptr_t address) {
    using real = typename element<T>::scalar;
    if constexpr (Aligned || element<T>::parts == 1) {
        return load_global<T>(address);
    } else {
        return {load_global<real>(address), load_global<real>(address + sizeof(real))};
    }
}

// Part by part: nvcc 13.0 never finishes a loop that chooses between whole complex numbers.
template <class T, bool Aligned>
GEMM_DEVICE T load_entry_or_zero(uintptr_t address, bool valid) {
    if constexpr (element<T>::parts == 1) {
        return valid ? load_global<T>(address) : 0;
    } else {
        typename element<T>::scalar re = 0, im = 0;
        if (valid) {
            const T entry = load_entry<T, Aligned>(address);
            re = entry.re;
            im = entry.im;
        }
        return {re, im};
    }
}

template <class T, bool Aligned>
GEMM_DEVICE void store_entry(uintptr_t address, T value) {
    if constexpr (Aligned || element<T>::parts == 1) {
        store_global(address, value);
    } else {
        store_global(address, value.re);
        store_global(address + sizeof value.re, value.im);
    }
}

// entry = alpha sum + beta entry. `for_each_entry(visit)` calls visit(i, address, whether it lies in C).
template <bool Aligned, class Result, int Count, class ForEach>
GEMM_DEVICE void update_entries(const gemm_problem &p, Result (&sums)[Count], ForEach for_each_entry) {
    const Result alpha = scalar_of<Result>(p.alpha), beta = scalar_of<Result>(p.beta);
    if (p.alpha[0] != 1 || p.alpha[1] != 0) {
        GEMM_UNROLL
        for (Result &sum : sums) {
            sum = scaled(alpha, sum);
        }
    }
    // Reads come in groups, and before the writes, so that their latencies overlap.
    if (!is_zero(beta)) {
        constexpr int group = smaller(Count, 128 / int(sizeof(Result)));
        GEMM_UNROLL
        for (int first = 0; first < Count; first += group) {
            Result old[group];
            for_each_entry([&](int i, uintptr_t at, bool inside) {
                if (first <= i && i < first + group) {
                    old[i - first] = load_entry_or_zero<Result, Aligned>(at, inside);
                }
            });
            GEMM_UNROLL
            for (int i = first; i < smaller(first + group, Count); ++i) {
                sums[i] = plus(sums[i], scaled(beta, old[i - first]));
            }
        }
    }
    for_each_entry([&](int i, uintptr_t at, bool inside) {
        if (inside) {
            store_entry<Result, Aligned>(at, sums[i]);
        }
    });
}

} // namespace gemm_detail

#endif
