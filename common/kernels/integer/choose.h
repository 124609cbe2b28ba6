// The cheapest way to finish a chunk: its count of moduli, and which tiles are repaired or go native.
#ifndef CROSSGEMM_KERNELS_INTEGER_CHOOSE_H
#define CROSSGEMM_KERNELS_INTEGER_CHOOSE_H

#include "job.h"

namespace gemm_detail {

// An option is a level, and whether repairs are sparing or generous. Generous ones cost more than the tiles
// that they save, but less than a wave that is nearly empty.
constexpr int options = 2 * INTEGER_LEVELS;

struct option_costs {
    uint32_t native_tiles[options], repairs[options];
};

struct tile_standing {
    uint32_t failures[INTEGER_LEVELS / 2], entries;
    uint32_t copies; // A mirrored tile stands for two.
    bool is_lost;

    GEMM_DEVICE tile_standing(const integer_job &job, tile_place at)
        : failures{}, entries(uint32_t(at_most(job.p.m - at.row * INTEGER_TILE, INTEGER_TILE) *
                                       at_most(job.p.n - at.col * INTEGER_TILE, INTEGER_TILE))),
          copies(job.mirrors && at.row != at.col ? 2 : 1),
          is_lost(job.findings->hopeless != 0 || tile_is_spoilt(job, int(at.row), int(at.col))) {
        const tile_verdict verdict = job.verdicts[at.col * job.at.tiles_m + at.row];
        GEMM_MEMCPY(failures, verdict.failures, sizeof failures);
    }

    GEMM_DEVICE uint32_t failing(int option) const {
        // An index that is not constant would move the array out of the registers.
        uint32_t pair = 0;
        GEMM_UNROLL
        for (int i = 0; i < INTEGER_LEVELS / 2; ++i) {
            pair |= failures[i] * uint32_t(option / 4 == i);
        }
        return pair >> option / 2 % 2 * 16 & 0xFFFF;
    }

    GEMM_DEVICE bool goes_native(int option) const {
        return is_lost || failing(option) > entries / (option % 2 == 0 ? 256 : 32);
    }
};

// Gives -1 to leave it all to the native kernel. Costs count native tiles.
GEMM_DEVICE int cheapest_option(const integer_job &job, const option_costs &totals, int tiles) {
    const integer_prices &prices = job.prices;
    const auto native_cost = [&](int count) {
        return prices.avoids_native ? 0x1p24 * count
               : count > 0          ? larger(count, smaller(tiles, prices.native_wave))
                                    : 0;
    };
    // Without the certificate's products, only the level at which all vectors are even has been proved.
    const bool is_by_entry = job.certifies && job.at.choice->certificate_planes > 0;
    const int first_level = larger(job.least_level, is_by_entry ? 0 : int(job.findings->even_level));
    int best = -1;
    double least = native_cost(tiles);
    for (int option = 2 * first_level; option < (job.certifies ? options : 2 * first_level + 1); ++option) {
        const double cost = double(prices.modulus_share) * tiles * (job.least_moduli + option / 2) +
                            double(prices.repair_tiles) * totals.repairs[option] +
                            native_cost(int(totals.native_tiles[option]));
        if (cost < least) {
            least = cost;
            best = option;
        }
    }
    return best;
}

GEMM_DEVICE void list_all_tiles(const integer_job &job) {
    const tile_grid grid = grid_of_tiles(fill_of_c(job), job.p.m, job.p.n, INTEGER_TILE, INTEGER_TILE);
    for (int i = int(threadIdx.x); i < tiles_of_c(job); i += integer_threads) {
        const tile_place at = place_tile<8>(i, grid);
        job.native_tiles[i] = {int32_t(at.row), int32_t(at.col)};
    }
}

constexpr int choose_shared_bytes = (integer_threads + 1) * int(sizeof(option_costs));

// One block for each member. Each thread has a run of the tiles, in the order that suits the native kernel's
// use of L2.
template <class T>
GEMM_KERNEL(integer_threads, 1)
void choose_moduli(const GEMM_GRID_CONSTANT integer_job job) {
    option_costs *const by_thread = static_cast<option_costs *>(dynamic_shared());
    option_costs &totals = by_thread[integer_threads];
    const tile_grid grid = grid_of_tiles(job.p.fill, job.p.m, job.p.n, INTEGER_TILE, INTEGER_TILE);
    const int tiles = int(grid.rows * grid.cols), thread = int(threadIdx.x);
    const int run = (tiles + integer_threads - 1) / integer_threads, busy_threads = (tiles + run - 1) / run;
    const int first = smaller(tiles, thread * run), end = smaller(tiles, first + run);
    await_earlier_kernels();

    option_costs own = {};
    for (int i = first; i < end; ++i) {
        const tile_standing tile(job, place_tile<8>(i, grid));
        GEMM_UNROLL
        for (int option = 0; option < options; ++option) {
            own.native_tiles[option] += tile.goes_native(option) ? tile.copies : 0;
            own.repairs[option] += tile.goes_native(option) ? 0 : tile.failing(option);
        }
    }
    by_thread[thread] = own;
    barrier();
    if (thread < options) {
        // Each thread's count of native tiles becomes the place of its first one in the list.
        uint32_t native_tiles = 0, repairs = 0;
        for (int other = 0; other < busy_threads; ++other) {
            const uint32_t count = by_thread[other].native_tiles[thread];
            by_thread[other].native_tiles[thread] = native_tiles;
            native_tiles += count;
            repairs += by_thread[other].repairs[thread];
        }
        totals.native_tiles[thread] = native_tiles;
        totals.repairs[thread] = repairs;
    }
    barrier();

    const int option = cheapest_option(job, totals, tiles_of_c(job));
    const int native_tiles = option < 0 ? tiles_of_c(job) : int(totals.native_tiles[option]),
              repairs = option < 0 ? 0 : int(totals.repairs[option]);
    if (option < 0) {
        list_all_tiles(job);
    }
    tile_index *next = job.native_tiles + by_thread[thread].native_tiles[larger(option, 0)];
    for (int i = first; i < end && option >= 0 && (native_tiles > 0 || repairs > 0); ++i) {
        const tile_place at = place_tile<8>(i, grid);
        const tile_standing tile(job, at);
        job.verdicts[at.col * job.at.tiles_m + at.row].fate = tile.goes_native(option)   ? TILE_NATIVE
                                                              : tile.failing(option) > 0 ? TILE_REPAIRED
                                                                                         : TILE_REBUILT;
        for (uint32_t copy = 0; copy < tile.copies && tile.goes_native(option); ++copy) {
            *next++ = {int32_t(copy == 0 ? at.row : at.col), int32_t(copy == 0 ? at.col : at.row)};
        }
    }
    if (thread == 0) {
        integer_choice &choice = *job.at.choice;
        choice.moduli = option < 0 ? 0 : job.least_moduli + option / 2;
        choice.level = option / 2;
        choice.repairs = repairs;
        choice.has_peaks = int32_t(job.findings->has_peaks);
        choice.native_tiles = native_tiles;
        job.native_lists[blockIdx.y] = {native_tiles, job.native_tiles};
    }
}

} // namespace gemm_detail

#endif
