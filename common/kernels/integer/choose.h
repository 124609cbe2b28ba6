// The cheapest way to finish a chunk: its count of moduli, and which tiles are repaired or go native.
#ifndef CROSSGEMM_KERNELS_INTEGER_CHOOSE_H
#define CROSSGEMM_KERNELS_INTEGER_CHOOSE_H

#include "verdict.h"

namespace gemm_detail {

// A level is a count of moduli above the least. To repair an entry that fails the certificate is to sum it
// again in floating point. Each level has two options: repair a tile if at most 1 entry in 256 fails, or 1
// in 32. The latter costs more than a native tile, but less than a nearly empty wave of them. The last option
// uses no integers.
constexpr int no_integers = 2 * INTEGER_LEVELS, options = no_integers + 1;

// A native tile over the whole of k counts as this much work.
constexpr int whole_work = 256;

// Tiles that go to the native kernel for their short range count as native here.
enum cost_kind { NATIVE_TILES, NATIVE_WORK, REPAIRS, COST_KINDS };
struct option_costs {
    uint32_t of[COST_KINDS][options];
};

// How each option would compute one tile.
struct tile_options {
    const tile_panels panels;
    const int index;
    uint32_t failures[INTEGER_LEVELS / 2], entries;
    uint32_t copies;             // A mirrored tile stands for two.
    tile_method method_by_zeros; // The method that the operands' zeros alone would give the tile.
    k_range range;
    uint32_t work;

    GEMM_DEVICE tile_options(const integer_job &job, tile_place at)
        : panels(job, int(at.row), int(at.col)), index(int(at.col * job.tiles_m + at.row)), failures{},
          entries(uint32_t(at_most(job.p.m - at.row * INTEGER_TILE, INTEGER_TILE) *
                           at_most(job.p.n - at.col * INTEGER_TILE, INTEGER_TILE))),
          copies(job.mirrors && at.row != at.col ? 2 : 1), method_by_zeros(panels.method()),
          range(panels.range()),
          work(copies * uint32_t(1 + (whole_work - 0.5F) * float(range_length(range)) / float(job.p.k))) {
        const tile_status status = job.statuses[index];
        GEMM_MEMCPY(failures, status.failures, sizeof failures);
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
        if (method_by_zeros != TILE_REBUILT) {
            return method_by_zeros;
        }
        if (option == no_integers || failing(option) > entries / (option % 2 == 0 ? 256 : 32)) {
            return TILE_NATIVE;
        }
        return failing(option) > 0 ? TILE_REPAIRED : TILE_REBUILT;
    }
};

// Gives the lowest level that may be chosen. Without the certificate's products, the vectors' statistics
// alone must prove it. If the probe had the survey or the certificate skipped, there is none.
GEMM_DEVICE int first_level(const integer_job &job, const operand_findings &joint) {
    const bool is_certified = job.choice->certificate_planes > 0;
    if (joint.is_surveyed == 0 || (!is_certified && needs_certificate(job, joint))) {
        return INTEGER_LEVELS;
    }
    return larger(larger(job.least_level, int(joint.least_level)), is_certified ? 0 : proved_level(joint));
}

// The unit of cost is one native tile over the whole of k.
GEMM_DEVICE double cost_of_option(const integer_job &job, const option_costs &totals, int option) {
    const integer_prices &prices = job.prices;
    const int tiles = tiles_of_c(job), count = int(totals.of[NATIVE_TILES][option]);
    const double native_cost = prices.avoids_native
                                   ? 0x1p24 * count
                                   : double(totals.of[NATIVE_WORK][option]) / whole_work / larger(count, 1) *
                                         larger(count, smaller(tiles, prices.native_wave));
    // The last option with integers rejects the fewest tiles, so it shows how many they could serve at most.
    const double candidates = totals.of[NATIVE_TILES][no_integers] - totals.of[NATIVE_TILES][no_integers - 1];
    const double work =
        double(totals.of[NATIVE_WORK][no_integers] - totals.of[NATIVE_WORK][no_integers - 1]) / whole_work;
    const double modulus_cost = prices.modulus_share * (tiles - prices.product_part * (tiles - work) -
                                                        prices.rebuild_part * (tiles - candidates));
    if (option == no_integers) {
        return native_cost;
    }
    return uint32_t(count) < totals.of[NATIVE_TILES][no_integers]
               ? modulus_cost * (job.least_moduli + option / 2) +
                     double(prices.repair_tiles) * totals.of[REPAIRS][option] + native_cost
               : double(INFINITY);
}

// Each lane of a warp prices one option. Of equal costs, no integers are best, and then the fewest.
GEMM_DEVICE int cheapest_option(const integer_job &job, const option_costs &totals, int first) {
    const int lane = int(threadIdx.x % GEMM_WARP_SIZE), end = job.certifies ? no_integers : first + 1;
    const int option = first + lane - 1 < end && lane > 0 ? first + lane - 1 : no_integers;
    const uint64_t merit = ~gemm_detail_f64_bits(fmax(0.0, cost_of_option(job, totals, option)));
    const int best = int(best_of_warp({uint32_t(merit >> 32), uint32_t(merit), uint32_t(lane)}).rank);
    return best == 0 ? no_integers : first + best - 1;
}

GEMM_DEVICE void store_choice(const integer_job &job, const operand_findings &joint, int option, int repairs,
                              int native_tiles) {
    integer_choice &choice = *job.choice;
    choice.moduli = option == no_integers ? 0 : job.least_moduli + option / 2;
    choice.level = option / 2;
    choice.repairs = repairs;
    choice.has_outliers = int32_t(joint.has_outliers);
    choice.has_ranges = joint.is_irregular != 0 || native_tiles > 0;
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

    // Counts the tiles that the native kernel would get if no integers were used.
    GEMM_DEVICE uint32_t native_tiles() const {
        uint32_t count = 0;
        for (int i = first; i < end; ++i) {
            const tile_options tile(job, place_tile<8>(i, grid));
            count += tile.method(no_integers) >= TILE_SHORT ? tile.copies : 0;
        }
        return count;
    }

    GEMM_DEVICE option_costs costs() const {
        option_costs own = {};
        for (int i = first; i < end; ++i) {
            const tile_options tile(job, place_tile<8>(i, grid));
            GEMM_UNROLL
            for (int option = 0; option < options; ++option) {
                const tile_method method = tile.method(option);
                own.of[NATIVE_TILES][option] += method >= TILE_SHORT ? tile.copies : 0;
                own.of[NATIVE_WORK][option] += method >= TILE_SHORT ? tile.work : 0;
                own.of[REPAIRS][option] += method == TILE_REPAIRED ? tile.failing(option) : 0;
            }
        }
        return own;
    }

    // Stores each tile's method, appends the native kernel's tiles at `next`, and counts the report's tiles.
    GEMM_DEVICE void assign_methods(int option, listed_tile *next) const {
        const auto k = int32_t(job.p.k);
        uint32_t native = 0, few_term = 0, shortened = 0, list_work[2] = {};
        for (int i = first; i < end; ++i) {
            const tile_place at = place_tile<8>(i, grid);
            const tile_options tile(job, at);
            const tile_method method = tile.method(option);
            job.statuses[tile.index].method = method;
            job.ranges[tile.index] = method < TILE_SPARSE ? tile.range : empty_range();
            const k_range range = range_length(tile.range) > 0 ? tile.range : k_range{0, 0};
            for (uint32_t copy = 0; copy < tile.copies && method >= TILE_SHORT; ++copy) {
                *next++ = {int32_t(copy == 0 ? at.row : at.col), int32_t(copy == 0 ? at.col : at.row), range};
            }
            const bool uses_rows = method < TILE_SHORT && tile.panels.uses_lists(0),
                       uses_cols = method < TILE_SHORT && tile.panels.uses_lists(1);
            list_work[0] += uses_rows ? uint32_t(1 + tile.panels.rows.sparse_terms / list_work_unit) : 0;
            list_work[1] += uses_cols ? uint32_t(1 + tile.panels.cols.sparse_terms / list_work_unit) : 0;
            native += method == TILE_NATIVE ? tile.copies : 0;
            few_term += uses_rows || uses_cols ? tile.copies : 0;
            shortened += !uses_rows && !uses_cols && range_length(tile.range) < k ? tile.copies : 0;
        }
        integer_choice &choice = *job.choice;
        add_warp_sum(choice.native_tiles, native);
        add_warp_sum(choice.few_term_tiles, few_term);
        add_warp_sum(choice.shortened_tiles, shortened);
        add_warp_sum(choice.list_work[0], list_work[0]);
        add_warp_sum(choice.list_work[1], list_work[1]);
    }
};

struct choice_memory {
    option_costs by_warp[integer_threads / 32], totals;
    uint32_t counts_by_warp[integer_threads / 32];
};

// Leaves the block's totals in shared memory.
GEMM_DEVICE void add_up_costs(choice_memory &shared, const option_costs &own) {
    GEMM_UNROLL
    for (int i = 0; i < COST_KINDS * options; ++i) {
        const uint32_t sum = warp_sum(own.of[i / options][i % options]);
        if (threadIdx.x % GEMM_WARP_SIZE == 0) {
            shared.by_warp[threadIdx.x / GEMM_WARP_SIZE].of[i / options][i % options] = sum;
        }
    }
    barrier();
    if (const unsigned kind = threadIdx.x / options, option = threadIdx.x % options; kind < COST_KINDS) {
        uint32_t sum = 0;
        GEMM_UNROLL
        for (int warp = 0; warp < integer_threads / GEMM_WARP_SIZE; ++warp) {
            sum += shared.by_warp[warp].of[kind][option];
        }
        shared.totals.of[kind][option] = sum;
    }
    barrier();
}

// Gives the option with the least cost, and this thread's count of native tiles under it.
GEMM_DEVICE int weigh_options(const integer_job &job, const tile_run &run, int first, choice_memory &shared,
                              uint32_t &native_tiles) {
    const option_costs own = run.costs();
    add_up_costs(shared, own);
    const int option = cheapest_option(job, shared.totals, first);
    // An index that is not constant would move the array out of the registers.
    native_tiles = 0;
    GEMM_UNROLL
    for (int i = 0; i < options; ++i) {
        native_tiles |= own.of[NATIVE_TILES][i] * uint32_t(i == option);
    }
    return option;
}

// Gives the sum of the counts of the threads before this one. It has a barrier.
GEMM_DEVICE uint32_t block_prefix_sum(choice_memory &shared, uint32_t count) {
    const uint32_t of_warp = warp_sum(count);
    if (threadIdx.x % GEMM_WARP_SIZE == 0) {
        shared.counts_by_warp[threadIdx.x / GEMM_WARP_SIZE] = of_warp;
    }
    barrier();
    uint32_t sum = warp_prefix_sum(count);
    for (unsigned warp = 0; warp < threadIdx.x / GEMM_WARP_SIZE; ++warp) {
        sum += shared.counts_by_warp[warp];
    }
    return sum;
}

// The grid has one block for each member.
template <class T>
GEMM_KERNEL(integer_threads, 1)
void choose_moduli(const GEMM_GRID_CONSTANT integer_job job) {
    choice_memory &shared = *static_cast<choice_memory *>(dynamic_shared());
    const tile_run run(job);
    await_earlier_kernels();
    const operand_findings joint = joint_findings(job);
    const int first_option = 2 * first_level(job, joint);
    // Dense data that needed no certificate leaves nothing to weigh.
    if (joint.is_irregular == 0 && job.choice->certificate_planes == 0 && first_option < no_integers) {
        if (threadIdx.x == 0) {
            store_choice(job, joint, first_option, 0, 0);
        }
        return;
    }
    int option = no_integers;
    uint32_t native_tiles;
    if (first_option < no_integers) {
        option = weigh_options(job, run, first_option, shared, native_tiles);
    } else {
        native_tiles = run.native_tiles();
    }
    const uint32_t place = block_prefix_sum(shared, native_tiles);
    run.assign_methods(option, job.native_tiles + place);
    if (threadIdx.x == integer_threads - 1) {
        store_choice(job, joint, option, option == no_integers ? 0 : int(shared.totals.of[REPAIRS][option]),
                     int(place + native_tiles));
    }
}

} // namespace gemm_detail

#endif
