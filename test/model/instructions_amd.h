// The instructions that only AMD has.
#ifndef CROSSGEMM_MODEL_INSTRUCTIONS_AMD_H
#define CROSSGEMM_MODEL_INSTRUCTIONS_AMD_H

namespace gemm_detail {

template <class Real>
void compute_now(Real &) {}

template <int Accesses>
void spread_accesses() {}

// GLOBAL_LOAD_LDS_DWORDX4 has one address in LDS for the wavefront, and adds its offset to both addresses.
// The hardware counts instructions, so each copy is a group of its own.
template <int Offset>
void copy_wavefront_async(uint32_t to, uintptr_t from, uint32_t lane_offset) {
    static_assert(MODEL_ARCH == 950 || Offset < 0, "There is no such copy.");
    const auto data = load_global<raw_packet<16>>(model_first_lane_value(from) + lane_offset + Offset);
    const uint64_t target = model_first_lane_value(to) + Offset + threadIdx.x % MODEL_LANES * sizeof data;
    model_copy_async(static_cast<char *>(dynamic_shared()) + target, &data, sizeof data);
    model_commit_async();
}

template <int Pending>
void wait_wavefront_copies() {
    model_wait_async(Pending);
}

inline void mfma_f64_16x16x4(double (&d)[4], double a, double b) {
    model_multiply(MFMA_F64_16X16X4, d, &a, &b);
}

inline void mfma_f32_16x16x4(float (&d)[4], float a, float b) {
    model_multiply(MFMA_F32_16X16X4, d, &a, &b);
}

inline void mfma_xf32_16x16x8(float (&d)[4], const float (&a)[2], const float (&b)[2]) {
    model_multiply(MFMA_XF32_16X16X8, d, a, b);
}

inline void mfma_f16_16x16x16(float (&d)[4], const gemm_half (&a)[4], const gemm_half (&b)[4]) {
    model_multiply(MFMA_F16_16X16X16, d, a, b);
}

inline void mfma_bf16_16x16x16(float (&d)[4], const gemm_bf16 (&a)[4], const gemm_bf16 (&b)[4]) {
    model_multiply(MFMA_BF16_16X16X16, d, a, b);
}

inline void mfma_i8_16x16x64(int32_t (&d)[4], const four_i8 (&a)[4], const four_i8 (&b)[4]) {
    constexpr matrix_opcode opcode = MODEL_ARCH == 950   ? MFMA_I8_16X16X64
                                     : MODEL_ARCH == 942 ? MFMA_I8_16X16X32
                                                         : MFMA_I8_16X16X16;
    for (int word = 0; word < 4; word += matrix_instructions[opcode].k / 16) {
        model_multiply(opcode, d, &a[word], &b[word]);
    }
}

inline void wmma(float (&d)[8], const gemm_half (&a)[16], const gemm_half (&b)[16]) {
    model_multiply(RDNA3_WMMA_F16, d, a, b);
}

inline void wmma(float (&d)[8], const gemm_bf16 (&a)[16], const gemm_bf16 (&b)[16]) {
    model_multiply(RDNA3_WMMA_BF16, d, a, b);
}

inline void wmma(int32_t (&d)[8], const four_i8 (&a)[4], const four_i8 (&b)[4]) {
    model_multiply(RDNA3_WMMA_I8, d, a, b);
}

inline void wmma(float (&d)[8], const gemm_half (&a)[8], const gemm_half (&b)[8]) {
    model_multiply(RDNA4_WMMA_F16, d, a, b);
}

inline void wmma(float (&d)[8], const gemm_bf16 (&a)[8], const gemm_bf16 (&b)[8]) {
    model_multiply(RDNA4_WMMA_BF16, d, a, b);
}

inline void wmma(int32_t (&d)[8], const four_i8 (&a)[2], const four_i8 (&b)[2]) {
    model_multiply(RDNA4_WMMA_I8, d, a, b);
}

} // namespace gemm_detail

#endif
