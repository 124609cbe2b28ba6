/* NVIDIA instructions that give the same bits as the portable routines, for every input.
 * The tests labelled `exhaustive` are the proof. None of them is affected by --ftz or --use_fast_math. */
#ifndef CROSSGEMM_DETAIL_CUDA_CONVERSIONS_H
#define CROSSGEMM_DETAIL_CUDA_CONVERSIONS_H

GEMM_DEVICE int gemm_detail_leading_zeros(uint64_t x) {
    return __clzll((long long)x);
}

GEMM_DEVICE uint16_t gemm_detail_hardware_f32_to_half(float x, gemm_rounding r) {
    uint16_t bits;
    if (r == GEMM_ROUND_NEAREST) {
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    } else if (r == GEMM_ROUND_DOWN) {
        asm("cvt.rm.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    } else if (r == GEMM_ROUND_UP) {
        asm("cvt.rp.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    } else {
        asm("cvt.rz.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    }
    return bits;
}

#if __CUDA_ARCH__ >= 800
#define GEMM_DETAIL_HARDWARE_F32_TO_BF16
/* Returns false for a rounding mode that the chip lacks. */
GEMM_DEVICE bool gemm_detail_hardware_f32_to_bf16(float x, gemm_rounding r, uint16_t *bits) {
    if (r == GEMM_ROUND_NEAREST) {
        asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(*bits) : "f"(x));
#if __CUDA_ARCH__ >= 900
    } else if (r == GEMM_ROUND_DOWN) {
        asm("cvt.rm.bf16.f32 %0, %1;" : "=h"(*bits) : "f"(x));
    } else if (r == GEMM_ROUND_UP) {
        asm("cvt.rp.bf16.f32 %0, %1;" : "=h"(*bits) : "f"(x));
#else
    } else if (r == GEMM_ROUND_DOWN || r == GEMM_ROUND_UP) {
        return false;
#endif
    } else {
        asm("cvt.rz.bf16.f32 %0, %1;" : "=h"(*bits) : "f"(x));
    }
    return true;
}

#define GEMM_DETAIL_HARDWARE_BF16_FMA
GEMM_DEVICE uint16_t gemm_detail_hardware_bf16_fma(uint16_t a, uint16_t b, uint16_t c) {
    uint16_t bits;
    asm("fma.rn.bf16 %0, %1, %2, %3;" : "=h"(bits) : "h"(a), "h"(b), "h"(c));
    return bits;
}
#endif

#endif
