// The split-k reduction: adds each entry's slices in a fixed order, and updates C.
//
// Contract: the slices have fewer than 2^30 entries in all.
#ifndef CROSSGEMM_KERNELS_REDUCE_H
#define CROSSGEMM_KERNELS_REDUCE_H

#include "core/integer_layout.h"
#include "divisor.h"
#include "epilogue.h"
#include "shared_sum.h"

namespace gemm_detail {

struct reduce_job {
    gemm_problem p;
    uintptr_t partials;
    divisor m, n;
    uint32_t entries; // The entries of C, in all matrices of the batch.
    int slices;
    k_sharing sharing;
};

constexpr int reduce_threads = 256, reduce_depth = 8;
using slice_sum = shared_sum<reduce_threads, 1>;

// Adds this worker's share of an entry's slices, with `Depth` loads in flight.
template <int Depth, class Result>
GEMM_DEVICE Result add_slices(uintptr_t first_slice, uint32_t area, int slices, const slice_sum &sharing) {
    Result sum = {};
    GEMM_NO_UNROLL
    for (int done = sharing.rank; done < slices; done += Depth * sharing.workers) {
        Result terms[Depth];
        GEMM_UNROLL
        for (int d = 0; d < Depth; ++d) {
            const int index = done + d * sharing.workers;
            terms[d] = load_entry_or_zero<Result, true>(first_slice + uint32_t(index) * area * sizeof(Result),
                                                        index < slices);
        }
        GEMM_UNROLL
        for (const Result &term : terms) {
            sum = plus(sum, term);
        }
    }
    return sum;
}

// Gives entry `index` of the integer path's listed tiles, or job.entries if it lies outside C.
GEMM_DEVICE uint32_t listed_entry(const reduce_job &job, uint32_t index) {
    const listed_tile tile = job.p.only->tiles[index / (INTEGER_TILE * INTEGER_TILE)];
    const uint32_t row = uint32_t(tile.row) * INTEGER_TILE + index % INTEGER_TILE,
                   col = uint32_t(tile.col) * INTEGER_TILE + index / INTEGER_TILE % INTEGER_TILE;
    return row < job.m.value && col < job.n.value ? col * job.m.value + row : job.entries;
}

template <class Result>
GEMM_KERNEL(reduce_threads, 4)
void reduce_slices(const GEMM_GRID_CONSTANT reduce_job job) {
    const slice_sum sharing(job.sharing);
    const auto at_once = uint32_t(sharing.sums_in_block(job.sharing));
    const uint32_t area = job.m.value * job.n.value;
    await_earlier_kernels();
    const epilogue<Result> finish(job.p.alpha, job.p.beta);
    const tile_list *const only = job.p.only;
    const uint32_t count =
        only != nullptr ? uint32_t(only->count) * INTEGER_TILE * INTEGER_TILE : job.entries;
    for (uint32_t first = blockIdx.x * at_once; first < count; first += gridDim.x * at_once) {
        const uint32_t index = first + uint32_t(sharing.sum_index);
        const uint32_t entry = only != nullptr ? listed_entry(job, index) : index;
        uint32_t matrix = entry;
        const uint32_t row = job.m.take_remainder(matrix), col = job.n.take_remainder(matrix);
        const uint32_t start = entry + matrix * area * uint32_t(job.slices - 1);
        const int slices = entry < job.entries && fill_covers(job.p.fill, row, col) ? job.slices : 0;
        const uintptr_t first_slice = job.partials + start * sizeof(Result);
        // With few slices, loads that are skipped would be most of the work.
        Result sum[1] = {job.slices <= 2 ? add_slices<2, Result>(first_slice, area, slices, sharing)
                         : job.slices <= 4
                             ? add_slices<4, Result>(first_slice, area, slices, sharing)
                             : add_slices<reduce_depth, Result>(first_slice, area, slices, sharing)};
        sharing.add_up(sum);
        if (slices > 0 && sharing.rank == 0) {
            const uintptr_t at = matrix_address<Result>(job.p.c, matrix) +
                                 (col * uintptr_t(job.p.c.ld) + row) * sizeof(Result);
            update_entries<false>(finish, sum, [&](auto visit) { visit(0, at, true); });
        }
    }
}

} // namespace gemm_detail

#endif
