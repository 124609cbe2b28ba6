// The kernels' side of core/epilogue.h: it fetches alpha and beta, and reads and writes entries of C, which
// may have only the alignment of a real scalar.
#ifndef CROSSGEMM_KERNELS_EPILOGUE_H
#define CROSSGEMM_KERNELS_EPILOGUE_H

#include "batch.h"
#include "core/epilogue.h"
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

// A complex entry is chosen part by part: nvcc 13.0 hangs on a loop that chooses between whole structs.
template <class T, bool Aligned>
GEMM_DEVICE T load_entry_or_zero(uintptr_t address, bool valid) {
    if constexpr (sizeof(T) == 2) {
        return {valid ? load_global<uint16_t>(address) : uint16_t{0}};
    } else if constexpr (element<T>::parts == 1) {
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

// C holds `Stored`, and the arithmetic is done in `Value`.
template <class Stored, class Value = Stored>
class epilogue {
    using real = typename element<Value>::scalar;
    static constexpr int parts = element<Value>::parts;
    real alpha[2], beta[2];

    struct flat_value {
        real part[parts];

        GEMM_DEVICE explicit flat_value(Value x) {
            if constexpr (parts == 2) {
                part[0] = x.re;
                part[1] = x.im;
            } else {
                part[0] = x;
            }
        }

        GEMM_DEVICE Value value() const {
            if constexpr (parts == 2) {
                return {part[0], part[1]};
            } else {
                return part[0];
            }
        }
    };

    static GEMM_DEVICE void fetch(const gemm_scalar &scalar, bool is_complex, real (&value)[2]) {
        using stored = typename element<Stored>::scalar;
        value[0] = real(scalar.value[0]);
        value[1] = is_complex ? real(scalar.value[1]) : 0;
        if (scalar.address != nullptr) {
            // With load_global here, nvcc 13.0 hangs while compiling the real types' tiled kernels.
            const auto *given = static_cast<const stored *>(scalar.address);
            value[0] = given[0];
            value[1] = is_complex && scalar.form != SCALAR_REAL ? given[1] : 0;
            value[1] = is_complex && scalar.form == SCALAR_CONJUGATE ? -value[1] : value[1];
        }
    }

  public:
    // With real scalars, a complex `Value` may stand for two real entries.
    GEMM_DEVICE epilogue(const gemm_scalar &given_alpha, const gemm_scalar &given_beta,
                         bool complex_scalars = parts == 2) {
        fetch(given_alpha, complex_scalars, alpha);
        fetch(given_beta, complex_scalars, beta);
    }

    GEMM_DEVICE bool reads_c() const { return epilogue_reads_c(beta); }
    GEMM_DEVICE bool uses_sums() const { return epilogue_uses_sums(alpha); }
    GEMM_DEVICE bool alpha_is_one() const { return alpha[0] == 1 && alpha[1] == 0; }

    GEMM_DEVICE Value scaled(Value sum, bool uses_sum) const {
        flat_value flat(sum);
        apply_alpha(alpha, beta, uses_sum, parts, flat.part);
        return flat.value();
    }

    GEMM_DEVICE Value with_old(Value scaled_sum, Value old) const {
        flat_value flat(scaled_sum);
        add_beta_c(beta, parts, flat_value(old).part, flat.part);
        return flat.value();
    }
};

// Updates scattered entries. `for_each_entry(visit)` calls visit(i, address, whether it is to be written).
// In the `Common` case, C is aligned and alpha is not 0.
template <bool Common, class Result, int Count, class ForEach>
GEMM_DEVICE void update_entries(const epilogue<Result> &finish, Result (&sums)[Count],
                                ForEach for_each_entry) {
    if (!finish.alpha_is_one()) {
        GEMM_UNROLL
        for (Result &sum : sums) {
            sum = finish.scaled(sum, Common || finish.uses_sums());
        }
    }
    // Reads come in groups, and before the writes, so that their latencies overlap.
    if (finish.reads_c()) {
        constexpr int group = smaller(Count, 128 / int(sizeof(Result)));
        GEMM_UNROLL
        for (int first = 0; first < Count; first += group) {
            Result old[group];
            for_each_entry([&](int i, uintptr_t at, bool inside) {
                if (first <= i && i < first + group) {
                    old[i - first] = load_entry_or_zero<Result, Common>(at, inside);
                }
            });
            GEMM_UNROLL
            for (int i = first; i < smaller(first + group, Count); ++i) {
                sums[i] = finish.with_old(sums[i], old[i - first]);
            }
        }
    }
    for_each_entry([&](int i, uintptr_t at, bool inside) {
        if (inside) {
            store_entry<Result, Common>(at, sums[i]);
        }
    });
}

// The entries of a tile that the fill covers: those with least <= row - col <= most, within the tile.
struct diagonal_band {
    static constexpr int unbounded = 1 << 30;
    int least = -unbounded, most = unbounded;

    // The tile starts at this row and column of C, and the fill covers some of it.
    GEMM_DEVICE diagonal_band(gemm_fill fill, int64_t row, int64_t col) {
        least = fill == GEMM_LOWER ? -at_most(row - col, unbounded) : least;
        most = fill == GEMM_UPPER ? at_most(col - row, unbounded) : most;
    }

    GEMM_DEVICE bool covers(int row, int col) const { return least <= row - col && row - col <= most; }
    GEMM_DEVICE bool covers_all(int rows, int cols) const {
        return covers(0, cols - 1) && covers(rows - 1, 0);
    }
};

} // namespace gemm_detail

#endif
