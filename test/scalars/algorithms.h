// Inputs for the vendors' parallel algorithms, whose answers do not depend on the order of operations.
#ifndef CROSSGEMM_TEST_ALGORITHMS_H
#define CROSSGEMM_TEST_ALGORITHMS_H

#include "device_array.h"

constexpr size_t shuffled_count = 20000;

// Both signs of the numbers with bits 1 to 10000, which are all distinct and include the subnormals.
inline gemm_bf16 ranked_value(size_t rank) {
    const size_t half = shuffled_count / 2;
    return gemm_u16_as_bf16(uint16_t(rank < half ? 0x8000 + half - rank : rank - half + 1));
}

inline gemm_bf16 *upload_shuffled() {
    std::vector<gemm_bf16> values(shuffled_count);
    for (size_t i = 0; i < shuffled_count; ++i) {
        values[i] = ranked_value((i + 1) * 7919 % shuffled_count);
    }
    return upload(values.data(), shuffled_count);
}

inline void check_sorted_and_free(gemm_bf16 *sorted) {
    const std::vector<gemm_bf16> values = download_and_free(sorted, shuffled_count);
    for (size_t rank = 0; rank < shuffled_count; ++rank) {
        CHECK(values[rank].bits == ranked_value(rank).bits);
    }
}

// A one in every hundred places: each partial sum is exact, and the total is 200.
inline gemm_bf16 *upload_sparse_ones() {
    std::vector<gemm_bf16> values(shuffled_count);
    for (size_t i = 0; i < shuffled_count; i += 100) {
        values[i] = gemm_f32_to_bf16(1, GEMM_ROUND_NEAREST);
    }
    return upload(values.data(), shuffled_count);
}

// CUB and rocPRIM are called twice: to ask for the size of their scratch memory, and to run.
template <class Algorithm>
void run_with_scratch(Algorithm algorithm) {
    size_t bytes = 0;
    void *scratch;
    CHECK(algorithm(nullptr, bytes) == 0);
    CHECK_OK(gemm_malloc(nullptr, &scratch, bytes));
    CHECK(algorithm(scratch, bytes) == 0);
    CHECK_OK(gemm_synchronize(nullptr));
    CHECK_OK(gemm_free(nullptr, scratch));
}

// `reduce(values, function, start)` gives the reduction of `shuffled_count` values on the device.
template <class Plus, class Reduce>
void check_reductions(Reduce reduce) {
    gemm_bf16 *shuffled = upload_shuffled(), *ones = upload_sparse_ones();
    CHECK(reduce(shuffled, gemm_bf16_minimum(), gemm_bf16{}).bits == ranked_value(0).bits);
    CHECK(reduce(shuffled, gemm_bf16_maximum(), gemm_bf16{}).bits == ranked_value(shuffled_count - 1).bits);
    CHECK(gemm_bf16_to_f32(reduce(ones, Plus(), gemm_bf16{})) == 200);
    CHECK_OK(gemm_free(nullptr, shuffled));
    CHECK_OK(gemm_free(nullptr, ones));
}

#endif
