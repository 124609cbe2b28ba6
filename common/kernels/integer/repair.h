// The few entries of a tile that failed the certificate, each as a dot product in f64.
#ifndef CROSSGEMM_KERNELS_INTEGER_REPAIR_H
#define CROSSGEMM_KERNELS_INTEGER_REPAIR_H

#include "result.h"

namespace gemm_detail {

struct repair_memory {
    double sums[integer_threads][2];
    uint32_t levels[integer_threads];
};

// The whole block computes one entry, whose terms outside `range` are zero.
template <class T>
GEMM_DEVICE void repair_entry(const integer_job &job, int64_t row, int64_t col, k_range range,
                              repair_memory &shared) {
    constexpr int parts = element<T>::parts, depth = 4;
    const vector_view<T> of_a(job.operands[0], row), of_b(job.operands[1], col);
    double sum[parts] = {};
    GEMM_NO_UNROLL
    for (int first = range.first + int(threadIdx.x); first < range.end; first += depth * integer_threads) {
        double a[depth][parts], b[depth][parts];
        GEMM_UNROLL
        for (int i = 0; i < depth; ++i) {
            const int l = first + i * integer_threads;
            of_a.read_entry(a[i], l, l < range.end);
            of_b.read_entry(b[i], l, l < range.end);
        }
        GEMM_UNROLL
        for (int i = 0; i < depth; ++i) {
            add_term(sum, a[i], b[i]);
        }
    }
    GEMM_NO_UNROLL
    for (unsigned half = integer_threads / 2; half > 0; half /= 2) {
        if (threadIdx.x >= half && threadIdx.x < 2 * half) {
            GEMM_MEMCPY(shared.sums[threadIdx.x], sum, sizeof sum);
        }
        barrier();
        GEMM_UNROLL
        for (int part = 0; part < parts; ++part) {
            sum[part] += threadIdx.x < half ? shared.sums[threadIdx.x + half][part] : 0;
        }
    }
    if (threadIdx.x == 0) {
        entry_writer<T>(job).write(row, col, sum);
    }
    barrier();
}

// A block takes 8 slots of a tile's rows at a time.
constexpr int repair_pieces = 16;

template <class T>
GEMM_DEVICE void repair_entries(const integer_job &job) {
    repair_memory &shared = *static_cast<repair_memory *>(dynamic_shared());
    const integer_choice choice = *job.choice;
    const uint32_t tiles = choice.repairs == 0 ? 0 : uint32_t(job.tiles_m * job.tiles_n);
    for (uint32_t item = blockIdx.x; item < tiles * repair_pieces; item += gridDim.x) {
        const int tile = int(item / repair_pieces), first_slot = int(item % repair_pieces * 8);
        if (job.statuses[tile].method != TILE_REPAIRED) {
            continue;
        }
        const int64_t first_row = int64_t{tile % job.tiles_m} * INTEGER_TILE,
                      first_col = int64_t{tile / job.tiles_m} * INTEGER_TILE;
        const int own_row = int(threadIdx.x % INTEGER_TILE);
        const uint32_t levels =
            first_row + own_row < job.p.m
                ? entry_levels_at(job, tile, own_row, first_slot + int(threadIdx.x / INTEGER_TILE) * 4)
                : 0;
        shared.levels[threadIdx.x] = failing_bytes(levels, choice.level);
        barrier();
        GEMM_NO_UNROLL
        for (int word = 0; word < integer_threads; ++word) {
            int slot = first_slot + word / INTEGER_TILE * 4;
            GEMM_NO_UNROLL
            for (uint32_t failing = shared.levels[word]; failing != 0; failing >>= 8, ++slot) {
                if (failing % 256 != 0) {
                    repair_entry<T>(job, first_row + word % INTEGER_TILE, first_col + column_of_slot(slot),
                                    job.ranges[tile], shared);
                }
            }
        }
        barrier();
    }
}

} // namespace gemm_detail

#endif
