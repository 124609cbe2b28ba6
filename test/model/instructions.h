// The model's side of each backend's instructions.h.
#ifndef CROSSGEMM_MODEL_INSTRUCTIONS_H
#define CROSSGEMM_MODEL_INSTRUCTIONS_H

#include "allocations.h"
#include "matrix.h"
#include "shared.h"
#include <crossgemm/detail/element.h>

#define GEMM_TARGET_ARCH MODEL_ARCH
#define GEMM_KERNEL(threads, resident_blocks)
#define GEMM_GRID_CONSTANT

namespace gemm_detail {

inline void barrier() {
    model_barrier();
}

// One kernel runs at a time.
inline void await_earlier_kernels() {}
inline void admit_next_kernel() {}

template <class Argument>
inline const Argument &reread(const Argument &argument) {
    return argument;
}

inline unsigned reread_thread_index() {
    return threadIdx.x;
}

inline void *dynamic_shared() {
    return model_dynamic_shared();
}

template <class Packet>
Packet load_shared(const void *from) {
    return model_shared_access(from, sizeof(Packet), false) ? *static_cast<const Packet *>(from) : Packet{};
}

template <class Packet>
void store_shared(void *to, Packet value) {
    if (model_shared_access(to, sizeof(Packet), true)) {
        *static_cast<Packet *>(to) = value;
    }
}

template <class Packet>
Packet load_global(uintptr_t address) {
    return model_global_access(address, sizeof(Packet), alignof(Packet), false)
               ? *reinterpret_cast<const Packet *>(address)
               : Packet{};
}

template <class Packet>
void store_global(uintptr_t address, Packet value) {
    if (model_global_access(address, sizeof(Packet), alignof(Packet), true)) {
        *reinterpret_cast<Packet *>(address) = value;
    }
}

inline void prefetch_global(uintptr_t address) {
    model_global_access(address, 1, 1, false);
}

template <int Bytes>
void copy_async(void *to, uintptr_t from, bool valid) {
    static_assert(!MODEL_IS_AMD && (Bytes == 4 || Bytes == 8 || Bytes == 16), "There is no such copy.");
    const auto data = valid ? load_global<raw_packet<Bytes>>(from) : raw_packet<Bytes>{};
    model_copy_async(to, &data, Bytes);
}

inline void commit_async() {
    model_commit_async();
}

template <int Pending>
void wait_async() {
    model_wait_async(Pending);
}

inline int32_t dot4(uint32_t a, uint32_t b, int32_t sum) {
    auto total = uint32_t(sum);
    for (int shift = 0; shift < 32; shift += 8) {
        total += uint32_t(int8_t(a >> shift) * int8_t(b >> shift));
    }
    return int32_t(total);
}

inline uint32_t permute_bytes(uint32_t low, uint32_t high, uint32_t selector) {
    const uint64_t bytes = uint64_t{high} << 32 | low;
    uint32_t result = 0;
    for (int i = 0; i < 4; ++i) {
        result |= uint32_t(bytes >> (selector >> 4 * i & 7) * 8 & 0xFF) << 8 * i;
    }
    return result;
}

inline float convert_to_f32(gemm_half x) {
    return gemm_half_to_f32(x);
}

inline int warp_uniform(int value) {
    return value;
}

inline uint32_t shuffle_xor(uint32_t value, int mask) {
    return model_shuffle_xor(value, mask);
}

// One lane runs at a time.
inline uint32_t atomic_add(uint32_t *total, uint32_t value) {
    const auto address = reinterpret_cast<uintptr_t>(total);
    const auto before = load_global<uint32_t>(address);
    store_global(address, before + value);
    return before;
}

inline void store_for_other_blocks(uint64_t *word, uint64_t value) {
    store_global(reinterpret_cast<uintptr_t>(word), value);
}

inline uint64_t poll_other_blocks(const uint64_t *word) {
    model_let_other_blocks_run();
    return load_global<uint64_t>(reinterpret_cast<uintptr_t>(word));
}

inline void fence_for_host() {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

inline uint32_t atomic_exchange(uint32_t *word, uint32_t value) {
    return __atomic_exchange_n(word, value, __ATOMIC_RELAXED);
}

inline void atomic_max(uint32_t *largest, uint32_t value) {
    const auto address = reinterpret_cast<uintptr_t>(largest);
    if (load_global<uint32_t>(address) < value) {
        store_global(address, value);
    }
}

} // namespace gemm_detail

#if MODEL_IS_AMD
#include "instructions_amd.h"
#else
#include "instructions_nvidia.h"
#endif

#endif
