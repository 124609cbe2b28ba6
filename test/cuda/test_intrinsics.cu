// Our device code against CUDA's own intrinsics, and the way to and from CUDA's types.
#include "scalars/sweep.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace {

#define IN_MODE(r, intrinsic, x)                                                                             \
    ((r) == GEMM_ROUND_NEAREST ? intrinsic##_rn(x)                                                           \
     : (r) == GEMM_ROUND_ZERO  ? intrinsic##_rz(x)                                                           \
     : (r) == GEMM_ROUND_DOWN  ? intrinsic##_rd(x)                                                           \
                               : intrinsic##_ru(x))

// Rounding to an odd float first leaves the second rounding as if it were the only one.
__device__ float odd_float(double x) {
    const float truncated = __double2float_rz(x);
    return __uint_as_float(__float_as_uint(truncated) | (double(truncated) != x));
}

__device__ __half cuda_half(gemm_type from, uint64_t bits, gemm_rounding r) {
    const double f64 = __longlong_as_double(int64_t(bits));
    switch (from) {
    case GEMM_TYPE_I16:
        return IN_MODE(r, __short2half, int16_t(bits));
    case GEMM_TYPE_U16:
        return IN_MODE(r, __ushort2half, uint16_t(bits));
    case GEMM_TYPE_I32:
        return IN_MODE(r, __int2half, int32_t(bits));
    case GEMM_TYPE_U32:
        return IN_MODE(r, __uint2half, uint32_t(bits));
    case GEMM_TYPE_I64:
        return IN_MODE(r, __ll2half, int64_t(bits));
    case GEMM_TYPE_U64:
        return IN_MODE(r, __ull2half, bits);
    case GEMM_TYPE_F32:
        return IN_MODE(r, __float2half, __uint_as_float(uint32_t(bits)));
    default:
        return r == GEMM_ROUND_NEAREST ? __double2half(f64) : IN_MODE(r, __float2half, odd_float(f64));
    }
}

__device__ __nv_bfloat16 cuda_bf16(gemm_type from, uint64_t bits, gemm_rounding r) {
    const double f64 = __longlong_as_double(int64_t(bits));
    if (from == GEMM_TYPE_F64 && r == GEMM_ROUND_NEAREST) {
        return __double2bfloat16(f64);
    }
    return IN_MODE(r, __float2bfloat16,
                   from == GEMM_TYPE_F64 ? odd_float(f64) : __uint_as_float(uint32_t(bits)));
}

// CUDA's widening does not promise to keep a NaN's payload, as ours does.
__device__ uint32_t cuda_float(gemm_type from, uint16_t bits) {
    const bool half = from == GEMM_TYPE_F16;
    const float wide =
        half ? __half2float(__ushort_as_half(bits)) : __bfloat162float(__ushort_as_bfloat16(bits));
    const uint32_t same_nan =
        uint32_t(bits & 0x8000) << 16 | 0x7F800000U | uint32_t(bits & 0x7FFF) << (half ? 13 : 16);
    return isnan(wide) ? same_nan : __float_as_uint(wide);
}

template <class Ours>
struct cuda_cast {
    static __device__ uint32_t at(uint32_t index) {
        const uint64_t bits = swept_input<Ours::from>(index);
        return Ours::to == GEMM_TYPE_F16 ? __half_as_ushort(cuda_half(Ours::from, bits, Ours::rounding))
               : Ours::to == GEMM_TYPE_BF16
                   ? __bfloat16_as_ushort(cuda_bf16(Ours::from, bits, Ours::rounding))
                   : cuda_float(Ours::from, uint16_t(bits));
    }
};

template <class Ours>
struct cuda_operator {
    static __device__ uint32_t at(uint32_t pair) {
        const __nv_bfloat16 a = __ushort_as_bfloat16(uint16_t(pair >> 16));
        const __nv_bfloat16 b = __ushort_as_bfloat16(uint16_t(pair));
        // __hmin and __hmax prefer a number to NaN and order the zeros, so they apply only elsewhere.
        const bool differ = __hne(a, b);
        switch (Ours::operation) {
        case BF16_ADD:
            return __bfloat16_as_ushort(__hadd_rn(a, b));
        case BF16_SUB:
            return __bfloat16_as_ushort(__hsub_rn(a, b));
        case BF16_MUL:
            return __bfloat16_as_ushort(__hmul_rn(a, b));
        case BF16_MIN:
            return __bfloat16_as_ushort(differ ? __hmin(a, b) : b);
        case BF16_MAX:
            return __bfloat16_as_ushort(differ ? __hmax(a, b) : a);
        default:
            return pack_comparisons(__heq(a, b), __hneu(a, b), __hlt(a, b), __hle(a, b), __hgt(a, b),
                                    __hge(a, b));
        }
    }
};

} // namespace

LABELLED_TEST(every_cast_matches_cuda, "large exhaustive") {
    for_each_cast([](auto cast) {
        using ours = decltype(cast);
        check_same_rows(device_checksums<ours>(), device_checksums<cuda_cast<ours>>(),
                        conversions[ours::row].name, ours::rounding);
    });
}

LABELLED_TEST(every_bf16_pair_matches_cuda, "large exhaustive") {
    for_each_operator([](auto function) {
        using ours = decltype(function);
        check_same_rows(device_checksums<ours>(), device_checksums<cuda_operator<ours>>(),
                        bf16_operation_name(ours::operation));
    });
}

LABELLED_TEST(cuda_types_convert_by_their_bits, "host") {
    static_assert(sizeof(__half) == sizeof(gemm_half) && alignof(__half) == alignof(gemm_half));
    static_assert(sizeof(__nv_bfloat16) == sizeof(gemm_bf16) && alignof(__nv_bfloat16) == alignof(gemm_bf16));
    const gemm_half half = gemm_u16_as_half(__half_raw(__float2half(-1.5F)).x);
    const gemm_bf16 bf16 = gemm_u16_as_bf16(__nv_bfloat16_raw(__float2bfloat16(-1.5F)).x);
    CHECK(gemm_half_to_f32(half) == -1.5F && gemm_bf16_to_f32(bf16) == -1.5F);
    CHECK(__half2float(__half(__half_raw{half.bits})) == -1.5F);
    CHECK(__bfloat162float(__nv_bfloat16(__nv_bfloat16_raw{bf16.bits})) == -1.5F);
}
