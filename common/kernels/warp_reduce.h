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

#ifndef GEMM_HAS_WARP_REDUCTIONS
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
#endif

// The best candidate has the highest merit, and of those the lowest rank.
struct candidate {
    uint32_t merit_high, merit_low, rank;

    GEMM_DEVICE uint64_t merit() const { return uint64_t{merit_high} << 32 | merit_low; }

    GEMM_DEVICE bool beats(candidate other) const {
        const uint64_t own = merit(), others = other.merit();
        return (own > others) | ((own == others) & (rank < other.rank));
    }

    GEMM_DEVICE void keep_better(candidate other) {
        const bool is_better = other.beats(*this);
        merit_high = is_better ? other.merit_high : merit_high;
        merit_low = is_better ? other.merit_low : merit_low;
        rank = is_better ? other.rank : rank;
    }
};

GEMM_DEVICE candidate best_of_warp(candidate own) {
    const uint32_t high = warp_max(own.merit_high);
    // Usually one lane alone has the highest word. These three reductions need not wait for one another.
    const bool leads = own.merit_high == high;
    const uint32_t low = warp_max(leads ? own.merit_low : 0), last_rank = warp_max(leads ? own.rank : 0);
    const uint32_t first_rank = ~warp_max(leads ? ~own.rank : 0);
    if (first_rank == last_rank) {
        return {high, low, first_rank};
    }
    return {high, low, ~warp_max(leads && own.merit_low == low ? ~own.rank : 0)};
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
