// Reductions over a warp. All its lanes take part, and each gets a result.
#ifndef CROSSGEMM_KERNELS_WARP_REDUCE_H
#define CROSSGEMM_KERNELS_WARP_REDUCE_H

#include <crossgemm/detail/target.h>

#include GEMM_TARGET_FRAGMENTS

namespace gemm_detail {

// This is shuffle_xor for a value of several words.
template <class Value>
GEMM_DEVICE Value shuffle_value_xor(Value value, int mask) {
    uint32_t words[sizeof(Value) / 4];
    GEMM_MEMCPY(words, &value, sizeof value);
    GEMM_UNROLL
    for (uint32_t &word : words) {
        word = shuffle_xor(word, mask);
    }
    GEMM_MEMCPY(&value, words, sizeof value);
    return value;
}

template <class Combine>
GEMM_DEVICE uint32_t warp_reduce(uint32_t x, Combine combine) {
    GEMM_UNROLL
    for (int mask = 1; mask < GEMM_WARP_SIZE; mask *= 2) {
        x = combine(x, shuffle_xor(x, mask));
    }
    return x;
}

GEMM_DEVICE uint32_t warp_sum(uint32_t x) {
    return warp_reduce(x, [](uint32_t a, uint32_t b) { return a + b; });
}

GEMM_DEVICE uint32_t warp_max(uint32_t x) {
    return warp_reduce(x, [](uint32_t a, uint32_t b) { return a > b ? a : b; });
}

// Gives the sum over the lanes before this one.
GEMM_DEVICE uint32_t warp_prefix_sum(uint32_t x) {
    uint32_t before = 0;
    GEMM_UNROLL
    for (int mask = 1; mask < GEMM_WARP_SIZE; mask *= 2) {
        const uint32_t of_other_half = shuffle_xor(x, mask);
        before += (threadIdx.x & unsigned(mask)) != 0 ? of_other_half : 0;
        x += of_other_half;
    }
    return before;
}

} // namespace gemm_detail

#endif
