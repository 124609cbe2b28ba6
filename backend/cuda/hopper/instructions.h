// Thin wrappers of Hopper's own instructions: mbarriers, TMA copies and wgmma. Shared memory is named by its
// 32-bit address.
#ifndef CROSSGEMM_HOPPER_INSTRUCTIONS_H
#define CROSSGEMM_HOPPER_INSTRUCTIONS_H

#include <crossgemm/detail/cuda/instructions.h>
#include <cuda.h>

namespace gemm_detail {

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
constexpr bool compiling_for_hopper = true;
#else
constexpr bool compiling_for_hopper = false;
#endif

// This barrier is relaxed: it orders no memory but the mbarriers that publish_barriers has released.
GEMM_DEVICE void cluster_barrier() {
    asm volatile("barrier.cluster.arrive.relaxed;\nbarrier.cluster.wait;" ::: "memory");
}

// Gives true in one lane of the warp. Unless the compiler knows that a thread is alone, it puts each TMA copy
// in a loop over the lanes, which is too slow for narrow tiles.
GEMM_DEVICE bool is_elected() {
    uint32_t elected;
    asm volatile("{\n.reg .pred p;\nelect.sync _|p, 0xFFFFFFFF;\nselp.u32 %0, 1, 0, p;\n}" : "=r"(elected));
    return elected != 0;
}

GEMM_DEVICE void barrier_init(uint32_t barrier, int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

GEMM_DEVICE void publish_barriers() {
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

GEMM_DEVICE void barrier_expect(uint32_t barrier, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
}

// Arrives at the mbarrier with this address in block `rank` of the thread block cluster.
GEMM_DEVICE void barrier_arrive(uint32_t barrier, int rank) {
    asm volatile("{\n.reg .b32 remote;\nmapa.shared::cluster.u32 remote, %0, %1;\n"
                 "mbarrier.arrive.shared::cluster.b64 _, [remote];\n}" ::"r"(barrier),
                 "r"(rank)
                 : "memory");
}

GEMM_DEVICE void barrier_wait(uint32_t barrier, uint32_t parity) {
    uint32_t done;
    do {
        asm volatile("{\n.reg .pred p;\nmbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;\nselp.u32 %0, "
                     "1, 0, p;\n}"
                     : "=r"(done)
                     : "r"(barrier), "r"(parity)
                     : "memory");
    } while (done == 0);
}

GEMM_DEVICE void prefetch_map(const CUtensorMap &map) {
    asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

GEMM_DEVICE void tma_load(uint32_t to, const CUtensorMap &map, int3 at, uint32_t barrier) {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, "
                 "{%2,%3,%4}], [%5];" ::"r"(to),
                 "l"(&map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(barrier)
                 : "memory");
}

// Copies to the same address, and signals the same mbarrier, in both blocks of the cluster.
GEMM_DEVICE void tma_load_multicast(uint32_t to, const CUtensorMap &map, int3 at, uint32_t barrier) {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::"
                 "cluster [%0], [%1, {%2,%3,%4}], [%5], %6;" ::"r"(to),
                 "l"(&map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(barrier), "h"(uint16_t{3})
                 : "memory");
}

template <int Registers>
GEMM_DEVICE void lower_registers() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Registers));
}

template <int Registers>
GEMM_DEVICE void raise_registers() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Registers));
}

GEMM_DEVICE void wgmma_fence() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

GEMM_DEVICE void wgmma_commit() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int Pending>
GEMM_DEVICE void wgmma_wait() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

// A compiler barrier on one register, so that no use of an accumulator moves above the wait for it.
GEMM_DEVICE void pin(float &value) {
    asm volatile("" : "+f"(value)::"memory");
}

GEMM_DEVICE void pin(int32_t &value) {
    asm volatile("" : "+r"(value)::"memory");
}

// The low half of a wgmma matrix descriptor, whose addresses count 16 bytes. In an operand that is contiguous
// along m or n, successive runs of 64 elements are `block_bytes` apart.
GEMM_DEVICE uint32_t descriptor_start(uint32_t address, int block_bytes) {
    return (address & 0x3FFFFU) >> 4 | uint32_t(block_bytes >> 4) << 16;
}

// The operand is in 128-byte swizzled rows, and groups of 8 rows lie 1024 bytes apart.
GEMM_DEVICE uint64_t matrix_descriptor(uint32_t start) {
    return start | uint64_t{1024 >> 4} << 32 | uint64_t{1} << 62;
}

// clang-format off
#define SUMS_4(c, i) c(d[i]), c(d[(i) + 1]), c(d[(i) + 2]), c(d[(i) + 3])
#define SUMS_16(c, i) SUMS_4(c, i), SUMS_4(c, (i) + 4), SUMS_4(c, (i) + 8), SUMS_4(c, (i) + 12)
#define SUMS_32(c, i) SUMS_16(c, i), SUMS_16(c, (i) + 16)
#define SUMS_64(c, i) SUMS_32(c, i), SUMS_32(c, (i) + 32)
#define TEN(t) "%" #t "0,%" #t "1,%" #t "2,%" #t "3,%" #t "4,%" #t "5,%" #t "6,%" #t "7,%" #t "8,%" #t "9,"
#define FIRST_30 TEN() TEN(1) TEN(2)
#define FIRST_60 FIRST_30 TEN(3) TEN(4) TEN(5)
#define FIRST_90 FIRST_60 TEN(6) TEN(7) TEN(8)
// The accumulators are the asm's first operands, so the others' numbers depend on how many there are.
#define WGMMA_OF(width, shape, sums, a_and_b, adds, tail, ...)                                                    \
    asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, " adds ", 0;\nwgmma.mma_async.sync.aligned.m64n" #width shape \
                 " {" sums "}, " a_and_b ", p" tail ";\n}"                                                       \
                 : __VA_ARGS__ : "l"(a), "l"(b), "r"(int{add}), "n"(int{AAcrossK}), "n"(int{BAcrossK}))
#define WGMMA(c, shape, TAIL)                                                                                    \
    if constexpr (Sums == 32) {                                                                                  \
        WGMMA_OF(64, shape, FIRST_30 "%30,%31", "%32, %33", "%34", TAIL("%35, %36"), SUMS_32(c, 0));             \
    } else if constexpr (Sums == 64) {                                                                           \
        WGMMA_OF(128, shape, FIRST_60 "%60,%61,%62,%63", "%64, %65", "%66", TAIL("%67, %68"), SUMS_64(c, 0));    \
    } else if constexpr (Sums == 96) {                                                                           \
        WGMMA_OF(192, shape, FIRST_90 "%90,%91,%92,%93,%94,%95", "%96, %97", "%98", TAIL("%99, %100"),           \
                 SUMS_64(c, 0), SUMS_32(c, 64));                                                                 \
    } else {                                                                                                     \
        WGMMA_OF(256, shape, FIRST_90 TEN(9) TEN(10) TEN(11) "%120,%121,%122,%123,%124,%125,%126,%127",          \
                 "%128, %129", "%130", TAIL("%131, %132"), SUMS_64(c, 0), SUMS_64(c, 64));                       \
    }
#define SIGNS_AND_LAYOUTS(layouts) ", 1, 1, " layouts
#define SIGNS(layouts) ", 1, 1"
#define NO_TAIL(layouts) ""
// clang-format on

// d = a b, plus d if `add`, for a tile of 64 x (2 Sums) and 32 bytes of k. An operand "across k" is
// contiguous along m or n (MN-major), which wgmma allows only for 16-bit types.
template <class T, bool AAcrossK, bool BAcrossK, class Sum, int Sums>
GEMM_DEVICE void wgmma(Sum (&d)[Sums], uint64_t a, uint64_t b, bool add) {
    if constexpr (std::is_same_v<T, gemm_half>) {
        WGMMA("+f", "k16.f32.f16.f16", SIGNS_AND_LAYOUTS)
    } else if constexpr (std::is_same_v<T, gemm_bf16>) {
        WGMMA("+f", "k16.f32.bf16.bf16", SIGNS_AND_LAYOUTS)
    } else if constexpr (std::is_same_v<T, float>) {
        WGMMA("+f", "k8.f32.tf32.tf32", SIGNS)
    } else if constexpr (std::is_same_v<T, uint8_t>) {
        WGMMA("+r", "k32.s32.u8.u8", NO_TAIL)
    } else {
        WGMMA("+r", "k32.s32.s8.s8", NO_TAIL)
    }
}

} // namespace gemm_detail

#endif
