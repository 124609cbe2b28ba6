// CDNA's atoms: an MFMA for every type, on 64 lanes.
#ifndef CROSSGEMM_DETAIL_HIP_CDNA_ATOMS_H
#define CROSSGEMM_DETAIL_HIP_CDNA_ATOMS_H

#include <crossgemm/detail/atom.h>

#include GEMM_TARGET_INSTRUCTIONS

namespace gemm_detail {

// An MFMA gives a lane sums from one column. The atoms compute D^T = B^T A^T, so that they are from one row.
template <class Scalar, class Sum, int Depth>
struct mfma_layout {
    using scalar = Scalar;
    using operand = Scalar;
    using sum = Sum;
    static constexpr int row_lanes = 16, col_lanes = 16, k_lanes = 4;
    static constexpr int rows = 1, depth = Depth, sum_cols = 4;

    static GEMM_DEVICE int lane_row(int lane) { return lane & 15; }
    static GEMM_DEVICE int lane_col(int lane) { return lane & 15; }
    static GEMM_DEVICE int lane_k(int lane) { return lane >> 4; }
    static GEMM_DEVICE int sum_col(int lane, int item) { return 4 * (lane >> 4) + item; }
    static GEMM_DEVICE operand prepare(scalar x) { return x; }
};

struct f64_16x16x4 : mfma_layout<double, double, 1> {
    static GEMM_DEVICE int sum_col(int lane, int item) { return 4 * item + (lane >> 4); }
    static GEMM_DEVICE void multiply(double (&sums)[1][4], const double (&a)[1][1], const double (&b)[1]) {
        mfma_f64_16x16x4(sums[0], b[0], a[0][0]);
    }
};

struct f32_16x16x4 : mfma_layout<float, float, 1> {
    static GEMM_DEVICE void multiply(float (&sums)[1][4], const float (&a)[1][1], const float (&b)[1]) {
        mfma_f32_16x16x4(sums[0], b[0], a[0][0]);
    }
};

struct xf32_16x16x8 : mfma_layout<float, float, 2> {
    static GEMM_DEVICE void multiply(float (&sums)[1][4], const float (&a)[1][2], const float (&b)[2]) {
        mfma_xf32_16x16x8(sums[0], b, a[0]);
    }
};

template <class Half>
struct half_16x16x16 : mfma_layout<Half, float, 4> {
    static GEMM_DEVICE void multiply(float (&sums)[1][4], const Half (&a)[1][4], const Half (&b)[4]) {
        if constexpr (std::is_same_v<Half, gemm_half>) {
            mfma_f16_16x16x16(sums[0], b, a[0]);
        } else {
            mfma_bf16_16x16x16(sums[0], b, a[0]);
        }
    }
};

// gfx90a's 16-bit instructions flush subnormal numbers to zero, which breaks the error bound.
template <class Half>
struct half_as_f32 : f32_16x16x4 {
    using scalar = Half;
    static GEMM_DEVICE float prepare(Half x) {
        if constexpr (std::is_same_v<Half, gemm_half>) {
            return convert_to_f32(x);
        } else {
            return gemm_bf16_to_f32(x);
        }
    }
};

template <class Half>
using half_atom = std::conditional_t<GEMM_TARGET_ARCH == 910, half_as_f32<Half>, half_16x16x16<Half>>;

struct i8_16x16x64 : mfma_layout<four_i8, int32_t, 4> {
    static GEMM_DEVICE void multiply(int32_t (&sums)[1][4], const four_i8 (&a)[1][4], const four_i8 (&b)[4]) {
        mfma_i8_16x16x64(sums[0], b, a[0]);
    }
};

using f64_atom = f64_16x16x4;
using f32_atom = f32_16x16x4;
using tf32_atom = rounded_to_tf32<std::conditional_t<GEMM_TARGET_ARCH == 942, xf32_16x16x8, f32_16x16x4>>;
using f16_atom = half_atom<gemm_half>;
using bf16_atom = half_atom<gemm_bf16>;
using i8_atom = i8_16x16x64;

} // namespace gemm_detail

#endif
