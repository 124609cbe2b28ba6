// Thin wrappers of NVIDIA instructions. Operands are in the order of the PTX ISA.
#ifndef CROSSGEMM_DETAIL_CUDA_INSTRUCTIONS_H
#define CROSSGEMM_DETAIL_CUDA_INSTRUCTIONS_H

#include <crossgemm/detail/element.h>

#ifdef __CUDA_ARCH__
#define GEMM_TARGET_ARCH (__CUDA_ARCH__ / 10)
#else
#define GEMM_TARGET_ARCH 0
#endif

// A multiprocessor of Turing holds only 1024 threads.
#define GEMM_KERNEL(threads, resident_blocks)                                                                \
    __global__ __launch_bounds__(threads, GEMM_TARGET_ARCH == 75                                             \
                                              ? gemm_detail::smaller(resident_blocks, 1024 / (threads))      \
                                              : (resident_blocks))
#define GEMM_GRID_CONSTANT __grid_constant__

namespace gemm_detail {

GEMM_DEVICE void barrier() {
    __syncthreads();
}

// After a programmatic dependent launch, waits until earlier kernels have ended and their writes are visible.
GEMM_DEVICE void await_earlier_kernels() {
#if GEMM_TARGET_ARCH >= 90
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Lets the next kernel of a programmatic dependent launch take its place and start up.
GEMM_DEVICE void admit_next_kernel() {
#if GEMM_TARGET_ARCH >= 90
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// reread and reread_thread_index hide a value from the compiler, so that what depends on it is recomputed for
// each tile and does not occupy registers. On NVIDIA, kernel arguments need no such help.
template <class Argument>
GEMM_DEVICE const Argument &reread(const Argument &argument) {
    return argument;
}

GEMM_DEVICE unsigned reread_thread_index() {
    unsigned index;
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
    __builtin_assume(index < 1024);
    return index;
}

GEMM_DEVICE void *dynamic_shared() {
    extern __shared__ __align__(128) unsigned char gemm_dynamic_shared[];
    return gemm_dynamic_shared;
}

template <class Packet>
GEMM_DEVICE Packet load_shared(const void *from) {
    return *static_cast<const Packet *>(from);
}

// Loads four matrices of 8 lines of 16 bytes from shared memory, where `line_at(matrix, line)` says. Of each,
// a lane gets word lane % 4 of line lane / 4.
template <class LineAt>
GEMM_DEVICE void load_matrices(uint32_t (&words)[4], int lane, LineAt line_at) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(static_cast<uint32_t>(__cvta_generic_to_shared(line_at(lane >> 3, lane & 7))))
                 : "memory");
}

template <class Packet>
GEMM_DEVICE void store_shared(void *to, Packet value) {
    *static_cast<Packet *>(to) = value;
}

template <class Packet>
GEMM_DEVICE Packet load_global(uintptr_t address) {
    return *static_cast<const Packet *>(__cvta_global_to_generic(address));
}

template <class Packet>
GEMM_DEVICE void store_global(uintptr_t address, Packet value) {
    *static_cast<Packet *>(__cvta_global_to_generic(address)) = value;
}

// Brings a line into L2.
GEMM_DEVICE void prefetch_global(uintptr_t address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

GEMM_DEVICE uint32_t shared_address(const void *pointer) {
    return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

// cp.async. If `valid` is false, it reads nothing and writes zeros.
template <int Bytes>
GEMM_DEVICE void copy_async(void *to, uintptr_t from, bool valid) {
    const int read = valid ? Bytes : 0;
    if constexpr (Bytes == 16) {
        asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(shared_address(to)),
                     "l"(from), "r"(read)
                     : "memory");
    } else {
        asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], %2, %3;" ::"r"(shared_address(to)),
                     "l"(from), "n"(Bytes), "r"(read)
                     : "memory");
    }
}

GEMM_DEVICE void commit_async() {
    asm volatile("cp.async.commit_group;" ::: "memory");
}

template <int Pending>
GEMM_DEVICE void wait_async() {
    asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

GEMM_DEVICE void mma_f64_m8n8k4(double (&d)[2], double a, double b) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                 : "+d"(d[0]), "+d"(d[1])
                 : "d"(a), "d"(b));
}

GEMM_DEVICE void mma_f64_m16n8k4(double (&d)[2][2], const double (&a)[2], double b) {
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
                 "{%0,%1,%2,%3};"
                 : "+d"(d[0][0]), "+d"(d[0][1]), "+d"(d[1][0]), "+d"(d[1][1])
                 : "d"(a[0]), "d"(a[1]), "d"(b));
}

GEMM_DEVICE void mma_f64_m16n8k8(double (&d)[2][2], const double (&a)[4], const double (&b)[2]) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
                 "{%0,%1,%2,%3};"
                 : "+d"(d[0][0]), "+d"(d[0][1]), "+d"(d[1][0]), "+d"(d[1][1])
                 : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
}

GEMM_DEVICE void mma_tf32_m16n8k8(float (&d)[2][2], const uint32_t (&a)[4], const uint32_t (&b)[2]) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
                 "{%0,%1,%2,%3};"
                 : "+f"(d[0][0]), "+f"(d[0][1]), "+f"(d[1][0]), "+f"(d[1][1])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

GEMM_DEVICE void mma_f16_m16n8k8(float (&d)[2][2], const uint32_t (&a)[2], uint32_t b) {
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+f"(d[0][0]), "+f"(d[0][1]), "+f"(d[1][0]), "+f"(d[1][1])
        : "r"(a[0]), "r"(a[1]), "r"(b));
}

GEMM_DEVICE void mma_f16_m16n8k16(float (&d)[2][2], const uint32_t (&a)[4], const uint32_t (&b)[2]) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
                 "{%0,%1,%2,%3};"
                 : "+f"(d[0][0]), "+f"(d[0][1]), "+f"(d[1][0]), "+f"(d[1][1])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

GEMM_DEVICE void mma_bf16_m16n8k16(float (&d)[2][2], const uint32_t (&a)[4], const uint32_t (&b)[2]) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
                 "{%0,%1,%2,%3};"
                 : "+f"(d[0][0]), "+f"(d[0][1]), "+f"(d[1][0]), "+f"(d[1][1])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

GEMM_DEVICE void mma_i8_m8n8k16(int32_t (&d)[2], uint32_t a, uint32_t b) {
    asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"
                 : "+r"(d[0]), "+r"(d[1])
                 : "r"(a), "r"(b));
}

GEMM_DEVICE void mma_i8_m16n8k32(int32_t (&d)[2][2], const uint32_t (&a)[4], const uint32_t (&b)[2]) {
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
                 "{%0,%1,%2,%3};"
                 : "+r"(d[0][0]), "+r"(d[0][1]), "+r"(d[1][0]), "+r"(d[1][1])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// `sum` plus the four products of signed bytes.
GEMM_DEVICE int32_t dot4(uint32_t a, uint32_t b, int32_t sum) {
    return __dp4a(int(a), int(b), sum);
}

// Byte i of the result is the byte of (high:low) that nibble i of `selector` names, from 0 to 7.
GEMM_DEVICE uint32_t permute_bytes(uint32_t low, uint32_t high, uint32_t selector) {
    return __byte_perm(low, high, selector);
}

// Tells the compiler that the whole warp has this value, so that it can use uniform registers.
GEMM_DEVICE int warp_uniform(int value) {
    return __shfl_sync(0xFFFFFFFFU, value, 0);
}

// The value of the lane whose number differs by `mask`. The whole warp takes part.
GEMM_DEVICE uint32_t shuffle_xor(uint32_t value, int mask) {
    return __shfl_xor_sync(0xFFFFFFFFU, value, mask);
}

#if GEMM_TARGET_ARCH >= 80
#define GEMM_HAS_WARP_REDUCTIONS
// redux.sync. The whole warp takes part.
GEMM_DEVICE uint32_t warp_sum(uint32_t value) {
    return __reduce_add_sync(0xFFFFFFFFU, value);
}

GEMM_DEVICE uint32_t warp_max(uint32_t value) {
    return __reduce_max_sync(0xFFFFFFFFU, value);
}
#endif

// The atomics are for global memory.
GEMM_DEVICE uint32_t atomic_add(uint32_t *total, uint32_t value) {
    return atomicAdd(total, value);
}

GEMM_DEVICE uint32_t atomic_exchange(uint32_t *word, uint32_t value) {
    return atomicExch(word, value);
}

GEMM_DEVICE void atomic_max(uint32_t *largest, uint32_t value) {
    atomicMax(largest, value);
}

// These two move a word whole between the blocks of a running kernel, and order nothing else.
GEMM_DEVICE void store_for_other_blocks(uint64_t *word, uint64_t value) {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(word)), "l"(value)
                 : "memory");
}

GEMM_DEVICE uint64_t poll_other_blocks(const uint64_t *word) {
    uint64_t value;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];"
                 : "=l"(value)
                 : "l"(__cvta_generic_to_global(word))
                 : "memory");
    return value;
}

// The host sees this thread's earlier writes before its later ones.
GEMM_DEVICE void fence_for_host() {
    __threadfence_system();
}

GEMM_DEVICE float convert_to_f32(gemm_half x) {
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
    return wide;
}

// For mma only: the low 13 bits of the result are unspecified.
GEMM_DEVICE uint32_t convert_to_tf32(float x) {
    uint32_t rounded;
#if GEMM_TARGET_ARCH >= 90
    asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(x));
#else
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(x));
#endif
    return rounded;
}

} // namespace gemm_detail

#endif
