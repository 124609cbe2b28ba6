// Grouped GEMM: many products of different sizes, the members, in one launch. A block takes a tile of any.
//
// Their descriptions reach the workspace as the arguments of small kernels, since a captured graph saves a
// kernel's arguments, but not the source of a copy.
#ifndef CROSSGEMM_KERNELS_GROUP_H
#define CROSSGEMM_KERNELS_GROUP_H

#include "tiled.h"

namespace gemm_detail {

struct group_arrays {
    gemm_problem *members;
    uint32_t *end_tiles; // end_tiles[i] is the number of tiles in members 0 to i.
};

static_assert(sizeof(gemm_problem) + sizeof(uint32_t) <= GROUP_MEMBER_BYTES,
              "The planner sizes these arrays.");

// A compact description of one product, whose sizes are below 2^31.
class member_record {
    union scalar {
        double value[2];
        const void *address;
    };
    enum { TRANSPOSED = 1, CONJUGATED = 2, HAS_ADDRESS = 4 };

    const void *arrays[3];
    scalar scalars[2];
    int32_t lds[3], m, n, k;
    uint8_t flags[2], fill; // The flags are those of A and alpha, and then of B and beta.

  public:
    uint32_t end_tile;

    member_record() = default;

    member_record(const gemm_problem &p, uint32_t end)
        : arrays{p.a.data, p.b.data, p.c.data}, scalars{}, lds{int32_t(p.a.ld), int32_t(p.b.ld),
                                                               int32_t(p.c.ld)},
          m(int32_t(p.m)), n(int32_t(p.n)), k(int32_t(p.k)), flags{}, fill(uint8_t(p.fill)), end_tile(end) {
        for (int i = 0; i < 2; ++i) {
            const gemm_matrix &factor = i == 0 ? p.a : p.b;
            const gemm_scalar &given = i == 0 ? p.alpha : p.beta;
            flags[i] = uint8_t(factor.transposed * TRANSPOSED | factor.conjugated * CONJUGATED |
                               (given.address != nullptr) * HAS_ADDRESS);
            if (given.address != nullptr) {
                scalars[i].address = given.address;
            } else {
                scalars[i] = {{given.value[0], given.value[1]}};
            }
        }
    }

    GEMM_DEVICE gemm_problem problem() const {
        const auto factor = [&](int i) {
            return gemm_matrix{
                arrays[i], lds[i], 0, (flags[i] & TRANSPOSED) != 0, (flags[i] & CONJUGATED) != 0, false};
        };
        const auto scalar_of = [&](int i) {
            return (flags[i] & HAS_ADDRESS) != 0
                       ? gemm_scalar{{}, scalars[i].address, SCALAR_AS_GIVEN}
                       : gemm_scalar{{scalars[i].value[0], scalars[i].value[1]}, nullptr, SCALAR_AS_GIVEN};
        };
        gemm_problem p = {};
        p.fill = gemm_fill(fill);
        p.m = m;
        p.n = n;
        p.k = k;
        p.batch = p.slices = 1;
        p.a = factor(0);
        p.b = factor(1);
        p.c = {arrays[2], lds[2], 0, false, false, false};
        p.alpha = scalar_of(0);
        p.beta = scalar_of(1);
        return p;
    }
};

// 46 records fit the 4 KiB that both vendors allow a kernel's arguments.
constexpr int records_in_launch = 46, describing_threads = 64;

struct describing_job {
    group_arrays to;
    int count;
    member_record records[records_in_launch];
};

template <class T>
GEMM_KERNEL(describing_threads, 1)
void describe_members(const GEMM_GRID_CONSTANT describing_job job) {
    await_earlier_kernels();
    if (int(threadIdx.x) < job.count) {
        job.to.members[threadIdx.x] = job.records[threadIdx.x].problem();
        job.to.end_tiles[threadIdx.x] = job.records[threadIdx.x].end_tile;
    }
}

struct group_job {
    group_arrays at;
    uint32_t count, tiles;
};

GEMM_DEVICE uint32_t member_with_tile(const group_job &job, uint32_t tile) {
    uint32_t first = 0;
    for (uint32_t last = job.count - 1; first < last;) {
        const uint32_t middle = (first + last) / 2;
        const bool is_later = job.at.end_tiles[middle] <= tile;
        first = is_later ? middle + 1 : first;
        last = is_later ? last : middle;
    }
    return first;
}

template <class T, class TableRow>
GEMM_DEVICE void multiply_tiles(const group_job &job) {
    constexpr int tile_m = TableRow::tiling.m, tile_n = TableRow::tiling.n;
    await_earlier_kernels();
    for (uint32_t tile = blockIdx.x; tile < job.tiles; tile += gridDim.x) {
        const auto member = uint32_t(warp_uniform(int(member_with_tile(job, tile))));
        const gemm_problem &p = job.at.members[member];
        const tile_place at = place_tile<16>(tile - (member > 0 ? job.at.end_tiles[member - 1] : 0),
                                             grid_of_tiles(p.fill, p.m, p.n, tile_m, tile_n));
        const int64_t row = at.row * tile_m, col = at.col * tile_n;
        if (row >= p.m || col >= p.n) {
            continue;
        }
        if (p.a.transposed) {
            p.b.transposed ? tiled_product<T, TableRow, true, true>::compute(p, {row, col, 0})
                           : tiled_product<T, TableRow, true, false>::compute(p, {row, col, 0});
        } else {
            p.b.transposed ? tiled_product<T, TableRow, false, true>::compute(p, {row, col, 0})
                           : tiled_product<T, TableRow, false, false>::compute(p, {row, col, 0});
        }
    }
}

template <class T, class TableRow>
GEMM_DEVICE void multiply_members([[maybe_unused]] const group_job &job) {
    if constexpr (compiled_here<TableRow>) {
        multiply_tiles<T, TableRow>(job);
    }
}

} // namespace gemm_detail

#endif
