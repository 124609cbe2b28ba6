// NVIDIA's fragment layouts, the mma instruction for each type, and the swizzles that avoid bank conflicts.
#ifndef CROSSGEMM_DETAIL_CUDA_FRAGMENTS_H
#define CROSSGEMM_DETAIL_CUDA_FRAGMENTS_H

#include <crossgemm/detail/atom.h>

#include GEMM_TARGET_INSTRUCTIONS

#define GEMM_WARP_SIZE 32

namespace gemm_detail {

constexpr bool has_async_copy = GEMM_TARGET_ARCH >= 80, has_wavefront_copy = false;

// Never defined: portable code names these only on chips with 64 lanes.
template <int Offset>
__device__ void copy_wavefront_async(uint32_t to, uintptr_t from, uint32_t lane_offset);
template <int Pending>
__device__ void wait_wavefront_copies();
template <int Accesses>
__device__ void spread_accesses();

// Shared memory serves 128 bytes a cycle, and a swizzle permutes 16-byte pieces within that span.
constexpr int swizzle_span = 128;

// For tiles contiguous along m or n. A cycle reads 32 bytes from each of 4 lines, whose numbers differ in two
// neighbouring bits.
GEMM_DEVICE int congruous_swizzle(int pitch, int line, int) {
    const int row = pitch < swizzle_span ? line * pitch / swizzle_span : line;
    return ((row ^ (row >> 2) ^ (row >> 4)) & 3) << 5;
}

// For tiles contiguous along k. A cycle reads 64, 32 or 16 bytes from each of 2, 4 or 8 consecutive lines.
GEMM_DEVICE int crosswise_swizzle(int pitch, int line) {
    return ((line & 1) << 6 | (line & 2) << 4 | (line & 4) << 2) & (smaller(pitch, swizzle_span) - 1);
}

// Every mma.sync shape gives a row of A, or a column of B, to each group of four lanes.
template <class Scalar, class Sum, int Rows, int Depth>
struct mma_layout {
    using scalar = Scalar;
    using operand = Scalar;
    using sum = Sum;
    static constexpr int row_lanes = 8, col_lanes = 8, k_lanes = 4;
    static constexpr int rows = Rows, depth = Depth, sum_cols = 2;

    static GEMM_DEVICE int lane_row(int lane) { return lane >> 2; }
    static GEMM_DEVICE int lane_col(int lane) { return lane >> 2; }
    static GEMM_DEVICE int lane_k(int lane) { return lane & 3; }
    static GEMM_DEVICE int sum_col(int lane, int item) { return 2 * (lane & 3) + item; }
    static GEMM_DEVICE operand prepare(scalar x) { return x; }
};

struct f64_m8n8k4 : mma_layout<double, double, 1, 1> {
    static GEMM_DEVICE void multiply(double (&sums)[1][2], const double (&a)[1][1], const double (&b)[1]) {
        mma_f64_m8n8k4(sums[0], a[0][0], b[0]);
    }
};

struct f64_m16n8k8 : mma_layout<double, double, 2, 2> {
    static GEMM_DEVICE void multiply(double (&sums)[2][2], const double (&a)[2][2], const double (&b)[2]) {
        mma_f64_m16n8k8(sums, {a[0][0], a[1][0], a[0][1], a[1][1]}, b);
    }
};

struct f64_m16n8k4 : mma_layout<double, double, 2, 1> {
    static GEMM_DEVICE void multiply(double (&sums)[2][2], const double (&a)[2][1], const double (&b)[1]) {
        mma_f64_m16n8k4(sums, {a[0][0], a[1][0]}, b[0]);
    }
};

template <>
struct shallowest<f64_m16n8k8> {
    using type = f64_m16n8k4;
};

struct tf32_m16n8k8 : mma_layout<float, float, 2, 2> {
    static GEMM_DEVICE float prepare(float x) { return gemm_detail_bits_f32(convert_to_tf32(x)); }
    static GEMM_DEVICE void multiply(float (&sums)[2][2], const float (&a)[2][2], const float (&b)[2]) {
        mma_tf32_m16n8k8(sums, {bits(a[0][0]), bits(a[1][0]), bits(a[0][1]), bits(a[1][1])},
                         {bits(b[0]), bits(b[1])});
    }
    static GEMM_DEVICE uint32_t bits(float x) { return gemm_detail_f32_bits(x); }
};

template <class Half>
GEMM_DEVICE uint32_t pair_at(const Half *items) {
    return uint32_t{items[0].bits} | uint32_t{items[1].bits} << 16;
}

struct f16_m16n8k8 : mma_layout<gemm_half, float, 2, 2> {
    static GEMM_DEVICE void multiply(float (&sums)[2][2], const gemm_half (&a)[2][2],
                                     const gemm_half (&b)[2]) {
        mma_f16_m16n8k8(sums, {pair_at(a[0]), pair_at(a[1])}, pair_at(b));
    }
};

template <class Half>
struct half_m16n8k16 : mma_layout<Half, float, 2, 4> {
    static GEMM_DEVICE void multiply(float (&sums)[2][2], const Half (&a)[2][4], const Half (&b)[4]) {
        const uint32_t a_pairs[4] = {pair_at(a[0]), pair_at(a[1]), pair_at(a[0] + 2), pair_at(a[1] + 2)};
        const uint32_t b_pairs[2] = {pair_at(b), pair_at(b + 2)};
        if constexpr (std::is_same_v<Half, gemm_half>) {
            mma_f16_m16n8k16(sums, a_pairs, b_pairs);
        } else {
            mma_bf16_m16n8k16(sums, a_pairs, b_pairs);
        }
    }
};

struct i8_m8n8k16 : mma_layout<four_i8, int32_t, 1, 1> {
    static GEMM_DEVICE void multiply(int32_t (&sums)[1][2], const four_i8 (&a)[1][1], const four_i8 (&b)[1]) {
        mma_i8_m8n8k16(sums[0], a[0][0].bits, b[0].bits);
    }
};

struct i8_m16n8k32 : mma_layout<four_i8, int32_t, 2, 2> {
    static GEMM_DEVICE void multiply(int32_t (&sums)[2][2], const four_i8 (&a)[2][2], const four_i8 (&b)[2]) {
        mma_i8_m16n8k32(sums, {a[0][0].bits, a[1][0].bits, a[0][1].bits, a[1][1].bits},
                        {b[0].bits, b[1].bits});
    }
};

template <class Real>
using warp_fma = fma_atom<Real, 8, 4>;

#if GEMM_TARGET_ARCH >= 80
using f64_atom = std::conditional_t<GEMM_TARGET_ARCH >= 90, f64_m16n8k8, f64_m8n8k4>;
// Hopper's f64 tensor cores match the peak of its f32 units and are far easier to keep fed.
using f32_atom = std::conditional_t<GEMM_TARGET_ARCH == 90, widened<float, f64_m16n8k8>, warp_fma<float>>;
using tf32_atom = tf32_m16n8k8;
using f16_atom = half_m16n8k16<gemm_half>;
using bf16_atom = half_m16n8k16<gemm_bf16>;
using i8_atom = i8_m16n8k32;
#else
using f64_atom = warp_fma<double>;
using f32_atom = warp_fma<float>;
using tf32_atom = rounded_to_tf32<f32_atom>;
using f16_atom = f16_m16n8k8;
using bf16_atom = widened<gemm_bf16, f32_atom>;
using i8_atom = i8_m8n8k16;
#endif

} // namespace gemm_detail

#endif
