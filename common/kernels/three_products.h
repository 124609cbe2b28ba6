// The 3M formula: a complex product from the real products Ar Br, Ai Bi and (Ar + Ai)(Br + Bi).
#ifndef CROSSGEMM_KERNELS_THREE_PRODUCTS_H
#define CROSSGEMM_KERNELS_THREE_PRODUCTS_H

#include <crossgemm/detail/sums.h>

namespace gemm_detail {

// A replacement for warp_sums, with the same interface.
template <class Atom, class T, int M, int N, int Depth>
struct three_product_sums {
    using result = T;
    using real = typename element<T>::scalar;
    using real_sums = warp_sums<Atom, real, M, N, Depth>;
    static constexpr int parts = 2, step = real_sums::step, atoms_n = real_sums::atoms_n;
    static constexpr int lane_rows = real_sums::lane_rows, lane_cols = real_sums::lane_cols;

    real_sums reals, imaginaries, mixed;

    GEMM_DEVICE result value(int i, int j) const {
        const real re = reals.value(i, j), im = imaginaries.value(i, j);
        return {re - im, mixed.value(i, j) - re - im};
    }

    GEMM_DEVICE void add(const T (&a)[lane_rows][Depth], const T (&b)[atoms_n][Depth], bool conjugate_a,
                         bool conjugate_b) {
        const real_operands<lane_rows> x(a, conjugate_a);
        const real_operands<atoms_n> y(b, conjugate_b);
        reals.add(x.re, y.re, false, false);
        imaginaries.add(x.im, y.im, false, false);
        mixed.add(x.sum, y.sum, false, false);
    }

  private:
    template <int Slots>
    struct real_operands {
        real re[Slots][Depth], im[Slots][Depth], sum[Slots][Depth];

        GEMM_DEVICE real_operands(const T (&from)[Slots][Depth], bool conjugate) {
            GEMM_UNROLL
            for (int slot = 0; slot < Slots; ++slot) {
                GEMM_UNROLL
                for (int d = 0; d < Depth; ++d) {
                    re[slot][d] = from[slot][d].re;
                    im[slot][d] = negated_if(conjugate, from[slot][d].im);
                    sum[slot][d] = re[slot][d] + im[slot][d];
                }
            }
        }
    };
};

} // namespace gemm_detail

#endif
