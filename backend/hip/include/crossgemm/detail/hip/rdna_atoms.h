// RDNA's atoms, on 32 lanes: a WMMA for int8 and the 16-bit types, and multiply-add for the others.
#ifndef CROSSGEMM_DETAIL_HIP_RDNA_ATOMS_H
#define CROSSGEMM_DETAIL_HIP_RDNA_ATOMS_H

#include <crossgemm/detail/atom.h>

#include GEMM_TARGET_INSTRUCTIONS

namespace gemm_detail {

// RDNA4 gives each half of the wavefront half of k. RDNA3 wants all of k in both halves, and gives them
// alternate sums. As with an MFMA, the atom computes D^T = B^T A^T, so that a lane's sums are from one row.
template <class Scalar, int K>
struct wmma_16x16x16 {
    using scalar = Scalar;
    using operand = Scalar;
    using sum = typename element<Scalar>::result;
    static constexpr int row_lanes = 16, col_lanes = 16, k_lanes = GEMM_TARGET_ARCH >= 1200 ? 2 : 1;
    static constexpr int rows = 1, depth = K / k_lanes, sum_cols = 8;

    static GEMM_DEVICE int lane_row(int lane) { return lane & 15; }
    static GEMM_DEVICE int lane_col(int lane) { return lane & 15; }
    static GEMM_DEVICE int lane_k(int lane) { return k_lanes == 2 ? lane >> 4 : 0; }
    static GEMM_DEVICE int sum_col(int lane, int item) {
        return k_lanes == 2 ? 8 * (lane >> 4) + item : 2 * item + (lane >> 4);
    }
    static GEMM_DEVICE operand prepare(scalar x) { return x; }
    static GEMM_DEVICE void multiply(sum (&sums)[1][8], const Scalar (&a)[1][depth],
                                     const Scalar (&b)[depth]) {
        wmma(sums[0], b, a[0]);
    }
};

// The compiler would put plain multiply-adds off until after the next barrier, and so hold the operands of a
// whole stage in registers.
template <class Real>
struct pinned_fma : fma_atom<Real, 8, 4> {
    static GEMM_DEVICE void pin(Real (&sums)[1][1]) { compute_now(sums[0][0]); }
};

template <class Real>
constexpr bool pins_sums<pinned_fma<Real>> = true;

using f64_atom = pinned_fma<double>;
using f32_atom = pinned_fma<float>;
using tf32_atom = rounded_to_tf32<f32_atom>;
using f16_atom = wmma_16x16x16<gemm_half, 16>;
using bf16_atom = wmma_16x16x16<gemm_bf16, 16>;
using i8_atom = wmma_16x16x16<four_i8, 4>;

} // namespace gemm_detail

#endif
