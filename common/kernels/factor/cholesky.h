// Cholesky of a leaf, in one block. Four threads share each row of the lower triangle, and keep it in
// registers: column c is in slot c / 4 of member c % 4.
#ifndef CROSSGEMM_KERNELS_FACTOR_CHOLESKY_H
#define CROSSGEMM_KERNELS_FACTOR_CHOLESKY_H

#include "core/structured.h"
#include "entries.h"
#include "kernels/pivot.h"

namespace gemm_detail {

constexpr int cholesky_team = 4, cholesky_threads = cholesky_team * LEAF_ORDER;

// Two divisions would run one after the other, so the parts share a reciprocal.
template <class T>
GEMM_DEVICE T over_real(T x, typename element<T>::scalar divisor) {
    const pivot<typename element<T>::scalar> quick(divisor);
    if constexpr (element<T>::parts == 2) {
        const T quotient = {quick.quick_quotient(x.re), quick.quick_quotient(x.im)};
        const bool trusts_re = quick.can_trust(quotient.re), trusts_im = quick.can_trust(quotient.im);
        if (trusts_re & trusts_im) {
            return quotient;
        }
        return {x.re / divisor, x.im / divisor};
    } else {
        return x / divisor;
    }
}

template <class T>
GEMM_KERNEL(cholesky_threads, 1)
void factor_cholesky_leaf(const GEMM_GRID_CONSTANT factor_problem x) {
    using real = typename element<T>::scalar;
    constexpr int slots = LEAF_ORDER / cholesky_team;
    __shared__ T column[LEAF_ORDER]; // It is conjugated.
    __shared__ real diagonal;
    await_earlier_kernels();
    const int order = int(x.rows), row = int(threadIdx.x % LEAF_ORDER),
              member = int(threadIdx.x / LEAF_ORDER);
    const auto col_of = [&](int slot) { return slot * cholesky_team + member; };
    const auto is_stored = [&](int slot) { return row < order && col_of(slot) <= row; };
    T entries[slots];
    GEMM_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
        entries[slot] = load_entry_or_zero<T, false>(address_in<T>(x, row, col_of(slot)), is_stored(slot));
    }
    // As in LAPACK, the work ends at a diagonal entry that is not positive, and leaves that entry in place.
    int end = order;
    GEMM_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
        GEMM_NO_UNROLL
        for (int col = slot * cholesky_team; col < smaller(end, (slot + 1) * cholesky_team); ++col) {
            if (col_of(slot) == col && row == col) {
                diagonal = real_part(entries[slot]);
            }
            barrier();
            if (!(diagonal > 0)) {
                end = col;
                break;
            }
            if (col_of(slot) == col) {
                const real root = sqrt(diagonal);
                entries[slot] = over_real(entries[slot], root);
                if (row == col) {
                    entries[slot] = from_real<T>(root);
                }
                column[row] = conjugated_if(true, entries[slot]);
            }
            barrier();
            const T multiplier = negated(conjugated_if(true, column[row]));
            GEMM_UNROLL
            for (int later = slot; later < slots; ++later) {
                if (later > slot || col_of(later) > col) {
                    add_product(entries[later], multiplier, column[col_of(later)]);
                }
            }
        }
    }
    if (end < order && threadIdx.x == 0) {
        note_failed_column(x.pivots, end);
    }
    GEMM_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
        if (col_of(slot) == row) {
            entries[slot] = from_real<T>(real_part(entries[slot]));
        }
        if (is_stored(slot)) {
            store_entry<T, false>(address_in<T>(x, row, col_of(slot)), entries[slot]);
        }
    }
}

} // namespace gemm_detail

#endif
