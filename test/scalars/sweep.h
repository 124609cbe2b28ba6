// A checksum of each row of a function's 2^32 results, on the host or on the device.
#ifndef CROSSGEMM_TEST_SWEEP_H
#define CROSSGEMM_TEST_SWEEP_H

#include "core/conversion.h"
#include "device_array.h"
#include "launch.h"
#include "operations.h"
#include "rows.h"
#include GEMM_TARGET_INSTRUCTIONS

#include <utility>

// Each step is one-to-one, so a single wrong result always shows.
template <class Function>
GEMM_HOST_DEVICE uint64_t row_checksum(uint32_t row) {
    uint64_t sum = 0;
    for (uint32_t column = 0; column < SWEEP_COLUMNS; ++column) {
        sum = (sum ^ Function::at(row << 16 | column)) * 0x9E3779B97F4A7C15U + 1;
    }
    return sum;
}

constexpr int sweep_threads = 128;

template <class Function>
GEMM_KERNEL(sweep_threads, 1)
void sum_rows(uint64_t *sums) {
    for (uint32_t row = blockIdx.x * sweep_threads + threadIdx.x; row < SWEEP_ROWS;
         row += gridDim.x * sweep_threads) {
        sums[row] = row_checksum<Function>(row);
    }
}

template <class Function>
std::vector<uint64_t> device_checksums() {
    uint64_t *sums = device_zeros<uint64_t>(SWEEP_ROWS);
    CHECK_OK(
        gemm_detail::launch(sum_rows<Function>, SWEEP_ROWS / sweep_threads, sweep_threads, 0, nullptr, sums));
    return download_and_free(sums, SWEEP_ROWS);
}

template <class Function>
std::vector<uint64_t> host_checksums() {
    std::vector<uint64_t> sums(SWEEP_ROWS);
    for_each_row(
        [](void *all, uint32_t row) { static_cast<uint64_t *>(all)[row] = row_checksum<Function>(row); },
        sums.data());
    return sums;
}

inline void check_same_rows(const std::vector<uint64_t> &x, const std::vector<uint64_t> &y, const char *name,
                            int mode = 0) {
    for (uint32_t row = 0; row < SWEEP_ROWS; ++row) {
        CHECK_THAT(x[row] == y[row], "%s in mode %d differs among the inputs %04Xxxxx", name, mode, row);
    }
}

// Spreads an index over the 64-bit types: integers of every length, and doubles around the 16-bit ranges.
template <gemm_type From>
GEMM_HOST_DEVICE uint64_t swept_input(uint32_t index) {
    const uint64_t scattered = index * 0xD1342543DE82EF95U;
    if constexpr (From == GEMM_TYPE_F64) {
        return (scattered & 0x81FFFFFFFFFFFFFFU) + (uint64_t{0x378 + index % 9 * 0x20} << 52);
    } else if constexpr (From == GEMM_TYPE_I64) {
        return uint64_t(int64_t(scattered) >> index % 64);
    } else if constexpr (From == GEMM_TYPE_U64) {
        return scattered >> index % 64;
    } else {
        return index;
    }
}

// Cast number `Index` of every row of the table in every mode.
template <int Index>
struct swept_cast {
    static constexpr int row = Index / ROUNDING_COUNT;
    static constexpr gemm_type to = conversions[row].to, from = conversions[row].from;
    static constexpr gemm_rounding rounding = gemm_rounding(Index % ROUNDING_COUNT);
    static GEMM_HOST_DEVICE uint32_t at(uint32_t index) {
        return convert_bits(to, from, swept_input<from>(index), rounding);
    }
};

template <int Index>
struct swept_operator {
    static constexpr bf16_operation operation = bf16_operation(Index);
    static GEMM_HOST_DEVICE uint32_t at(uint32_t pair) { return apply_bf16(operation, pair); }
};

template <template <int> class Function, class Visitor, int... Indices>
void visit_each(Visitor visit, std::integer_sequence<int, Indices...>) {
    (visit(Function<Indices>()), ...);
}

template <class Visitor>
void for_each_cast(Visitor visit) {
    visit_each<swept_cast>(visit, std::make_integer_sequence<int, CONVERSION_COUNT * ROUNDING_COUNT>());
}

template <class Visitor>
void for_each_operator(Visitor visit) {
    visit_each<swept_operator>(visit, std::make_integer_sequence<int, BF16_OPERATIONS>());
}

#endif
