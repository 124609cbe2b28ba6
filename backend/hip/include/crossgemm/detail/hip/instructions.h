// Thin wrappers of AMD instructions. They use only compiler builtins, and so need no device library.
#ifndef CROSSGEMM_DETAIL_HIP_INSTRUCTIONS_H
#define CROSSGEMM_DETAIL_HIP_INSTRUCTIONS_H

#include <crossgemm/detail/element.h>

#if defined(__gfx1200__) || defined(__gfx1201__)
#define GEMM_TARGET_ARCH 1200
#elif defined(__GFX11__)
#define GEMM_TARGET_ARCH 1100
#elif defined(__gfx950__)
#define GEMM_TARGET_ARCH 950
#elif defined(__gfx942__)
#define GEMM_TARGET_ARCH 942
#elif defined(__gfx90a__)
#define GEMM_TARGET_ARCH 910
#else
#define GEMM_TARGET_ARCH 0
#endif

#define GEMM_KERNEL(threads, resident_blocks)                                                                \
    __global__ __launch_bounds__(threads, gemm_detail::wavefronts_a_simd((threads) * (resident_blocks)))
#define GEMM_GRID_CONSTANT

namespace gemm_detail {

// HIP's second launch bound counts wavefronts on each of the four SIMDs of a compute unit, or of RDNA's pair
// of them. It is clamped, since the other family's rows are compiled too, as empty kernels.
GEMM_HOST_DEVICE constexpr int wavefronts_a_simd(int resident_threads) {
    const int lanes = GEMM_TARGET_ARCH >= 1100 ? 32 : 64, most = GEMM_TARGET_ARCH >= 1100 ? 16 : 8;
    return smaller(round_up(resident_threads, 4 * lanes) / (4 * lanes), most);
}

GEMM_DEVICE void barrier() {
    __syncthreads();
}

// HIP has no programmatic dependent launch.
GEMM_DEVICE void await_earlier_kernels() {}
GEMM_DEVICE void admit_next_kernel() {}

// reread and reread_thread_index hide a kernel's argument and the thread's index from the compiler. It would
// otherwise hoist all that depends on them out of the loop over tiles, and spill it.
template <class Argument>
GEMM_DEVICE const Argument &reread(const Argument &argument) {
    int zero;
    asm volatile("" : "=s"(zero) : "0"(0));
    return (&argument)[zero];
}

GEMM_DEVICE unsigned reread_thread_index() {
    unsigned index = threadIdx.x;
    asm volatile("" : "+v"(index));
    __builtin_assume(index < 1024);
    return index;
}

// The compiler must have the value in a register by this point.
template <class Real>
GEMM_DEVICE void compute_now(Real &value) {
    asm volatile("" : "+v"(value));
}

GEMM_DEVICE void *dynamic_shared() {
    extern __shared__ __attribute__((aligned(256))) unsigned char gemm_dynamic_shared[];
    return gemm_dynamic_shared;
}

// A packet as the compiler's own vector type, which it moves with one instruction.
template <int Bytes>
struct words {
    using word = std::conditional_t<Bytes == 1, uint8_t, std::conditional_t<Bytes == 2, uint16_t, uint32_t>>;
    typedef word type __attribute__((vector_size(Bytes), may_alias));
};

template <class Packet>
using words_of = typename words<sizeof(Packet)>::type;

template <class Packet>
GEMM_DEVICE Packet load_shared(const void *from) {
    return __builtin_bit_cast(Packet, *static_cast<const words_of<Packet> *>(from));
}

template <class Packet>
GEMM_DEVICE void store_shared(void *to, Packet value) {
    *static_cast<words_of<Packet> *>(to) = __builtin_bit_cast(words_of<Packet>, value);
}

// These chips have no prefetch instruction for a lane.
GEMM_DEVICE void prefetch_global(uintptr_t) {}

// Address space 1 is global memory. A flat access would also make every wait for LDS wait for it.
template <class Packet>
GEMM_DEVICE Packet load_global(uintptr_t address) {
    return __builtin_bit_cast(Packet, *(const __attribute__((address_space(1))) words_of<Packet> *)address);
}

template <class Packet>
GEMM_DEVICE void store_global(uintptr_t address, Packet value) {
    *(__attribute__((address_space(1))) words_of<Packet> *)address =
        __builtin_bit_cast(words_of<Packet>, value);
}

// Never defined: portable code names these only where has_async_copy is true.
template <int Bytes>
__device__ void copy_async(void *to, uintptr_t from, bool valid);
__device__ void commit_async();
template <int Pending>
__device__ void wait_async();

// gfx950 only. A lane copies 16 bytes from `from + Offset + lane_offset` to byte `to + Offset + 16 * lane` of
// dynamic shared memory. The whole wavefront takes part, with the same `to` and `from`.
//
// With the builtin, the compiler would wait for every copy in flight before each read of LDS. It does not
// look into assembly, so the s_nop has the five wait states that a load may need after a write to a scalar
// operand.
template <int Offset>
GEMM_DEVICE void copy_wavefront_async(uint32_t to, uintptr_t from, uint32_t lane_offset) {
    static_assert(0 <= Offset && Offset < 4096, "The instruction has no room for this offset.");
    // Address space 3 is LDS.
    const auto target =
        int(uint32_t(uintptr_t((__attribute__((address_space(3))) void *)dynamic_shared())) + to);
    using address = words<8>::type;
    asm volatile("s_nop 4\n\tglobal_load_lds_dwordx4 %0, %1 offset:%2"
                 :
                 : "v"(lane_offset),
                   "s"(address{uint32_t(__builtin_amdgcn_readfirstlane(int(from))),
                               uint32_t(__builtin_amdgcn_readfirstlane(int(from >> 32)))}),
                   "n"(Offset), "{m0}"(__builtin_amdgcn_readfirstlane(target))
                 : "memory");
}

// Loads end in order, so this leaves at most the wavefront's newest `Pending` copies in flight.
template <int Pending>
GEMM_DEVICE void wait_wavefront_copies() {
    asm volatile("s_waitcnt vmcnt(%0)" : : "n"(Pending) : "memory");
}

// Ends a stretch of code, within which the compiler is to follow each of up to `Accesses` accesses to memory
// with the int8 MFMAs of one 16 x 16 x 64 product. It would otherwise issue the accesses together, while the
// matrix cores stand idle.
template <int Accesses>
GEMM_DEVICE void spread_accesses() {
    constexpr int mfma = 0x8, global_load = 0x20, lds = 0x80;
    constexpr int apart = GEMM_TARGET_ARCH == 950 ? 1 : GEMM_TARGET_ARCH == 942 ? 2 : 4;
    if constexpr (Accesses == 0) {
        __builtin_amdgcn_sched_barrier(0);
    } else {
        __builtin_amdgcn_sched_group_barrier(global_load | lds, 1, 0);
        __builtin_amdgcn_sched_group_barrier(mfma, apart, 0);
        spread_accesses<Accesses - 1>();
    }
}

template <class T, int N>
using vector_of = T __attribute__((ext_vector_type(N)));

// An array's bits as a vector of `T`.
template <class T, class Item, int N>
GEMM_DEVICE vector_of<T, N> as_vector(const Item (&items)[N]) {
    vector_of<T, N> vector;
    GEMM_UNROLL
    for (int i = 0; i < N; ++i) {
        vector[i] = __builtin_bit_cast(T, items[i]);
    }
    return vector;
}

template <class T, int N, class Vector>
GEMM_DEVICE void unpack(T (&items)[N], Vector vector) {
    GEMM_UNROLL
    for (int i = 0; i < N; ++i) {
        items[i] = vector[i];
    }
}

#if GEMM_TARGET_ARCH >= 1100
#if GEMM_TARGET_ARCH >= 1200
#define GEMM_DETAIL_WMMA(result, input) __builtin_amdgcn_wmma_##result##_16x16x16_##input##_w32_gfx12
#else
#define GEMM_DETAIL_WMMA(result, input) __builtin_amdgcn_wmma_##result##_16x16x16_##input##_w32
#endif

// A lane's operands are twice as long on RDNA3 as on RDNA4.
template <int N>
GEMM_DEVICE void wmma(float (&d)[8], const gemm_half (&a)[N], const gemm_half (&b)[N]) {
    unpack(d,
           GEMM_DETAIL_WMMA(f32, f16)(as_vector<_Float16>(a), as_vector<_Float16>(b), as_vector<float>(d)));
}

template <int N>
GEMM_DEVICE void wmma(float (&d)[8], const gemm_bf16 (&a)[N], const gemm_bf16 (&b)[N]) {
    unpack(d, GEMM_DETAIL_WMMA(f32, bf16)(as_vector<short>(a), as_vector<short>(b), as_vector<float>(d)));
}

template <int N>
GEMM_DEVICE void wmma(int32_t (&d)[8], const four_i8 (&a)[N], const four_i8 (&b)[N]) {
    constexpr bool is_signed = true, saturates = false;
    unpack(d, GEMM_DETAIL_WMMA(i32, iu8)(is_signed, as_vector<int32_t>(a), is_signed, as_vector<int32_t>(b),
                                         as_vector<int32_t>(d), saturates));
}

#undef GEMM_DETAIL_WMMA
#else
GEMM_DEVICE void mfma_f64_16x16x4(double (&d)[4], double a, double b) {
    unpack(d, __builtin_amdgcn_mfma_f64_16x16x4f64(a, b, as_vector<double>(d), 0, 0, 0));
}

GEMM_DEVICE void mfma_f32_16x16x4(float (&d)[4], float a, float b) {
    unpack(d, __builtin_amdgcn_mfma_f32_16x16x4f32(a, b, as_vector<float>(d), 0, 0, 0));
}

// gfx942 only.
GEMM_DEVICE void mfma_xf32_16x16x8(float (&d)[4], const float (&a)[2], const float (&b)[2]) {
    unpack(d, __builtin_amdgcn_mfma_f32_16x16x8_xf32(as_vector<float>(a), as_vector<float>(b),
                                                     as_vector<float>(d), 0, 0, 0));
}

GEMM_DEVICE void mfma_f16_16x16x16(float (&d)[4], const gemm_half (&a)[4], const gemm_half (&b)[4]) {
    unpack(d, __builtin_amdgcn_mfma_f32_16x16x16f16(as_vector<_Float16>(a), as_vector<_Float16>(b),
                                                    as_vector<float>(d), 0, 0, 0));
}

GEMM_DEVICE void mfma_bf16_16x16x16(float (&d)[4], const gemm_bf16 (&a)[4], const gemm_bf16 (&b)[4]) {
    unpack(d, __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(as_vector<short>(a), as_vector<short>(b),
                                                        as_vector<float>(d), 0, 0, 0));
}

// This is one instruction on gfx950, two on gfx942 and four on gfx90a. They take their parts of whole
// operands: if the compiler saw the parts apart, it would read some of them from LDS twice.
GEMM_DEVICE void mfma_i8_16x16x64(int32_t (&d)[4], const four_i8 (&a)[4], const four_i8 (&b)[4]) {
    const auto of_a = as_vector<int32_t>(a), of_b = as_vector<int32_t>(b);
    auto sums = as_vector<int32_t>(d);
#if GEMM_TARGET_ARCH == 950
    sums = __builtin_amdgcn_mfma_i32_16x16x64_i8(of_a, of_b, sums, 0, 0, 0);
#elif GEMM_TARGET_ARCH == 942
    using halves = vector_of<int64_t, 2>;
    GEMM_UNROLL
    for (int i = 0; i < 2; ++i) {
        sums = __builtin_amdgcn_mfma_i32_16x16x32_i8(__builtin_bit_cast(halves, of_a)[i],
                                                     __builtin_bit_cast(halves, of_b)[i], sums, 0, 0, 0);
    }
#else
    GEMM_UNROLL
    for (int i = 0; i < 4; ++i) {
        sums = __builtin_amdgcn_mfma_i32_16x16x16i8(of_a[i], of_b[i], sums, 0, 0, 0);
    }
#endif
    unpack(d, sums);
}
#endif

GEMM_DEVICE float convert_to_f32(gemm_half x) {
    return __builtin_bit_cast(_Float16, x);
}

// `sum` plus the four products of signed bytes.
GEMM_DEVICE int32_t dot4(uint32_t a, uint32_t b, int32_t sum) {
#if GEMM_TARGET_ARCH >= 1100
    return __builtin_amdgcn_sudot4(true, int(a), true, int(b), sum, false);
#else
    return __builtin_amdgcn_sdot4(int(a), int(b), sum, false);
#endif
}

// Byte i of the result is the byte of (high:low) that nibble i of `selector` names, from 0 to 7.
GEMM_DEVICE uint32_t permute_bytes(uint32_t low, uint32_t high, uint32_t selector) {
    const uint32_t pairs = (selector | selector << 8) & 0x00FF00FFU;
    return __builtin_amdgcn_perm(high, low, (pairs | pairs << 4) & 0x07070707U);
}

// Tells the compiler that the whole wavefront has this value, so that it can live in a scalar register.
GEMM_DEVICE int warp_uniform(int value) {
    return __builtin_amdgcn_readfirstlane(value);
}

// The value of the lane whose number differs by `mask`. The whole wavefront takes part.
GEMM_DEVICE uint32_t shuffle_xor(uint32_t value, int mask) {
    const unsigned low = __builtin_amdgcn_mbcnt_lo(~0U, 0);
    const int lane = int(GEMM_TARGET_ARCH >= 1100 ? low : __builtin_amdgcn_mbcnt_hi(~0U, low));
    return uint32_t(__builtin_amdgcn_ds_bpermute(4 * (lane ^ mask), int(value)));
}

// The atomics are for global memory.
GEMM_DEVICE uint32_t atomic_add(uint32_t *total, uint32_t value) {
    return atomicAdd(total, value);
}

GEMM_DEVICE uint32_t atomic_exchange(uint32_t *word, uint32_t value) {
    return __atomic_exchange_n(word, value, __ATOMIC_RELAXED);
}

GEMM_DEVICE void atomic_max(uint32_t *largest, uint32_t value) {
    atomicMax(largest, value);
}

// These two move a word whole between the blocks of a running kernel, and order nothing else.
GEMM_DEVICE void store_for_other_blocks(uint64_t *word, uint64_t value) {
    __hip_atomic_store(word, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

GEMM_DEVICE uint64_t poll_other_blocks(const uint64_t *word) {
    return __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

// The host sees this thread's earlier writes before its later ones.
GEMM_DEVICE void fence_for_host() {
    __threadfence_system();
}

} // namespace gemm_detail

#endif
