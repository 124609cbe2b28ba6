// The cheapest way to finish a chunk: its count of moduli, and which tiles are repaired or go native.
#ifndef CROSSGEMM_KERNELS_INTEGER_CHOOSE_H
#define CROSSGEMM_KERNELS_INTEGER_CHOOSE_H

#include "kernels/warp_reduce.h"
#include "tiles.h"

namespace gemm_detail {

// An option is a level, and whether repairs are sparing or generous. Generous ones cost more than the tiles
// that they save, but less than a wave that is nearly empty. The last option uses no integers at all.
constexpr int no_integers = 2 * INTEGER_LEVELS, options = no_integers + 1;

// A tile over the whole of k is this much work.
constexpr int whole_work = 256;

struct option_costs {
    // The native kernel's tiles count those with a short range too.
    uint32_t native_tiles[options], native_work[options], repairs[options];
};

struct tile_standing {
    const tile_panels panels;
    const int index;
    uint32_t failures[INTEGER_LEVELS / 2], entries;
    uint32_t copies; // A mirrored tile stands for two.
    tile_method first_choice;
    k_range range;
    uint32_t work;

    GEMM_DEVICE tile_standing(const integer_job &job, tile_place at)
        : panels(job, int(at.row), int(at.col)), index(int(at.col * job.at.tiles_m + at.row)), failures{},
          entries(uint32_t(at_most(job.p.m - at.row * INTEGER_TILE, INTEGER_TILE) *
                           at_most(job.p.n - at.col * INTEGER_TILE, INTEGER_TILE))),
          copies(job.mirrors && at.row != at.col ? 2 : 1), first_choice(panels.method()),
          range(panels.range()),
          work(copies * uint32_t(1 + (whole_work - 0.5F) * float(range_length(range)) / float(job.p.k))) {
        const tile_verdict verdict = job.verdicts[index];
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

    GEMM_DEVICE tile_method method(int option) const {
        if (first_choice != TILE_REBUILT) {
            return first_choice;
        }
        if (option == no_integers || failing(option) > entries / (option % 2 == 0 ? 256 : 32)) {
            return TILE_NATIVE;
        }
        return failing(option) > 0 ? TILE_REPAIRED : TILE_REBUILT;
    }
};

// Without the certificate's products, only a level at which all vectors are even, or all exact, is proved.
GEMM_DEVICE int first_level(const integer_job &job) {
    const chunk_findings &findings = *job.findings;
    const int proved = job.at.choice->certificate_planes > 0 ? 0 : proved_level(findings);
    return findings.probe_failed != 0 ? INTEGER_LEVELS
                                      : larger(larger(job.least_level, int(findings.least_level)), proved);
}

// Costs count native tiles over the whole of k.
GEMM_DEVICE int cheapest_option(const integer_job &job, const option_costs &totals) {
    const integer_prices &prices = job.prices;
    const int tiles = tiles_of_c(job);
    const auto native_cost = [&](int option) {
        const int count = int(totals.native_tiles[option]);
        return prices.avoids_native ? 0x1p24 * count
                                    : double(totals.native_work[option]) / whole_work / larger(count, 1) *
                                          larger(count, smaller(tiles, prices.native_wave));
    };
    // The last level's option has the fewest rejections, so the difference is what the integers may take.
    const double candidates = totals.native_tiles[no_integers] - totals.native_tiles[no_integers - 1];
    const double work =
        double(totals.native_work[no_integers] - totals.native_work[no_integers - 1]) / whole_work;
    const double modulus_cost = prices.modulus_share * (tiles - prices.product_part * (tiles - work) -
                                                        prices.rebuild_part * (tiles - candidates));
    int best = no_integers;
    double least = native_cost(no_integers);
    const int first = 2 * first_level(job);
    for (int option = first; option < (job.certifies ? no_integers : first + 1); ++option) {
        const double cost = modulus_cost * (job.least_moduli + option / 2) +
                            double(prices.repair_tiles) * totals.repairs[option] + native_cost(option);
        if (cost < least && totals.native_tiles[option] < totals.native_tiles[no_integers]) {
            least = cost;
            best = option;
        }
    }
    return best;
}

GEMM_DEVICE void store_choice(const integer_job &job, int option, int repairs, int native_tiles,
                              bool has_ranges) {
    integer_choice &choice = *job.at.choice;
    choice.moduli = option == no_integers ? 0 : job.least_moduli + option / 2;
    choice.level = option / 2;
    choice.repairs = repairs;
    choice.has_peaks = int32_t(job.findings->has_peaks);
    choice.has_ranges = has_ranges;
    job.native_lists[blockIdx.y] = {native_tiles, job.native_tiles};
}

// Each thread has a run of the tiles, in the order that suits the native kernel's use of L2.
class tile_run {
    const integer_job &job;
    const tile_grid grid = grid_of_tiles(job.p.fill, job.p.m, job.p.n, INTEGER_TILE, INTEGER_TILE);
    const int tiles = int(grid.rows * grid.cols), length = (tiles + integer_threads - 1) / integer_threads;
    const int first = smaller(tiles, int(threadIdx.x) * length), end = smaller(tiles, first + length);

  public:
    GEMM_DEVICE explicit tile_run(const integer_job &given) : job(given) {}

    GEMM_DEVICE option_costs costs() const {
        option_costs own = {};
        for (int i = first; i < end; ++i) {
            const tile_standing tile(job, place_tile<8>(i, grid));
            GEMM_UNROLL
            for (int option = 0; option < options; ++option) {
                const tile_method method = tile.method(option);
                own.native_tiles[option] += method >= TILE_SHORT ? tile.copies : 0;
                own.native_work[option] += method >= TILE_SHORT ? tile.work : 0;
                own.repairs[option] += method == TILE_REPAIRED ? tile.failing(option) : 0;
            }
        }
        return own;
    }

    // Gives each tile its method, lists the native kernel's from `next` on, and counts them all.
    GEMM_DEVICE void settle(int option, listed_tile *next) const {
        const auto k = int32_t(job.p.k);
        uint32_t native = 0, few_term = 0, shortened = 0, list_work[2] = {};
        for (int i = first; i < end; ++i) {
            const tile_place at = place_tile<8>(i, grid);
            const tile_standing tile(job, at);
            const tile_method method = tile.method(option);
            job.verdicts[tile.index].method = method;
            job.at.ranges[tile.index] = method < TILE_LISTED ? tile.range : empty_range();
            const k_range range = range_length(tile.range) > 0 ? tile.range : k_range{0, 0};
            for (uint32_t copy = 0; copy < tile.copies && method >= TILE_SHORT; ++copy) {
                *next++ = {int32_t(copy == 0 ? at.row : at.col), int32_t(copy == 0 ? at.col : at.row), range};
            }
            const bool uses_rows = method < TILE_SHORT && tile.panels.uses_lists(0),
                       uses_cols = method < TILE_SHORT && tile.panels.uses_lists(1);
            list_work[0] += uses_rows ? uint32_t(1 + tile.panels.rows.listed_terms / list_work_unit) : 0;
            list_work[1] += uses_cols ? uint32_t(1 + tile.panels.cols.listed_terms / list_work_unit) : 0;
            native += method == TILE_NATIVE ? tile.copies : 0;
            few_term += uses_rows || uses_cols ? tile.copies : 0;
            shortened += !uses_rows && !uses_cols && range_length(tile.range) < k ? tile.copies : 0;
        }
        const auto add_up = [](uint32_t &total, uint32_t own) {
            const uint32_t sum = warp_sum(own);
            if (sum > 0 && threadIdx.x % GEMM_WARP_SIZE == 0) {
                atomic_add(&total, sum);
            }
        };
        integer_choice &choice = *job.at.choice;
        add_up(choice.native_tiles, native);
        add_up(choice.few_term_tiles, few_term);
        add_up(choice.shortened_tiles, shortened);
        add_up(choice.list_work[0], list_work[0]);
        add_up(choice.list_work[1], list_work[1]);
    }
};

struct choice_memory {
    option_costs by_warp[integer_threads / 32], totals;
};

// Leaves the block's totals in shared memory, beside each warp's.
GEMM_DEVICE void add_up_costs(choice_memory &shared, const option_costs &own) {
    option_costs &of_warp = shared.by_warp[threadIdx.x / GEMM_WARP_SIZE];
    GEMM_UNROLL
    for (int option = 0; option < options; ++option) {
        const uint32_t native_tiles = warp_sum(own.native_tiles[option]),
                       native_work = warp_sum(own.native_work[option]),
                       repairs = warp_sum(own.repairs[option]);
        if (threadIdx.x % GEMM_WARP_SIZE == 0) {
            of_warp.native_tiles[option] = native_tiles;
            of_warp.native_work[option] = native_work;
            of_warp.repairs[option] = repairs;
        }
    }
    barrier();
    if (const unsigned option = threadIdx.x; option < options) {
        uint32_t native_tiles = 0, native_work = 0, repairs = 0;
        GEMM_UNROLL
        for (int warp = 0; warp < integer_threads / GEMM_WARP_SIZE; ++warp) {
            native_tiles += shared.by_warp[warp].native_tiles[option];
            native_work += shared.by_warp[warp].native_work[option];
            repairs += shared.by_warp[warp].repairs[option];
        }
        shared.totals.native_tiles[option] = native_tiles;
        shared.totals.native_work[option] = native_work;
        shared.totals.repairs[option] = repairs;
    }
    barrier();
}

// Gives the place of this thread's first tile in the native kernel's list.
GEMM_DEVICE uint32_t place_in_native_list(const choice_memory &shared, const option_costs &own, int option) {
    // An index that is not constant would move the array out of the registers.
    uint32_t count = 0;
    GEMM_UNROLL
    for (int i = 0; i < options; ++i) {
        count |= own.native_tiles[i] * uint32_t(i == option);
    }
    uint32_t place = warp_prefix_sum(count);
    for (unsigned warp = 0; warp < threadIdx.x / GEMM_WARP_SIZE; ++warp) {
        place += shared.by_warp[warp].native_tiles[option];
    }
    return place;
}

// One block for each member.
template <class T>
GEMM_KERNEL(integer_threads, 1)
void choose_moduli(const GEMM_GRID_CONSTANT integer_job job) {
    choice_memory &shared = *static_cast<choice_memory *>(dynamic_shared());
    const tile_run run(job);
    const int thread = int(threadIdx.x);
    await_earlier_kernels();

    // Dense data that needed no certificate leaves nothing to weigh.
    const bool is_irregular = job.findings->is_irregular != 0;
    if (!is_irregular && job.at.choice->certificate_planes == 0 && job.findings->probe_failed == 0) {
        if (thread == 0) {
            store_choice(job, 2 * first_level(job), 0, 0, false);
        }
        return;
    }
    const option_costs own = run.costs();
    add_up_costs(shared, own);
    const option_costs &totals = shared.totals;
    const int option = cheapest_option(job, totals);
    const int native_tiles = int(totals.native_tiles[option]);
    run.settle(option, job.native_tiles + place_in_native_list(shared, own, option));
    if (thread == 0) {
        store_choice(job, option, int(totals.repairs[option]), native_tiles,
                     is_irregular || native_tiles > 0);
    }
}

} // namespace gemm_detail

#endif
