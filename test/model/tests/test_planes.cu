// The portable int8 kernel by itself. With one or two planes, the model has time for products of many tiles.
#include "banks.h"
#include "kernels/integer/multiply.h"
#include "launch.h"
#include "scalars/device_array.h"

#include <algorithm>
#include <random>
#include <set>

using namespace gemm_detail;

namespace {

struct planes_case {
    int m, n, steps;
    gemm_fill fill = GEMM_FULL;
    int members = 1;
    bool has_ranges = false, adds = false;
};

// Each member has room for two planes. The first member uses one of them, unless it is alone.
constexpr int planes = 2, prime = 251;

int planes_used(const planes_case &x, int member) {
    return member == 0 && x.members > 1 ? 1 : planes;
}

// Pairs of panels have entries in only some steps, and the third pair has none.
k_range range_of(const planes_case &x, int panel) {
    const k_range ranges[] = {{INTEGER_TILE, x.steps * INTEGER_TILE}, {0, 2 * INTEGER_TILE}, empty_range()};
    return x.has_ranges ? ranges[panel / 2 % 3] : k_range{0, x.steps * INTEGER_TILE};
}

struct factor {
    int panels, steps;
    std::vector<int8_t> bytes;

    factor(const planes_case &x, int vectors, std::mt19937 &source)
        : panels(int(ceil_div(vectors, INTEGER_TILE))), steps(x.steps),
          bytes(size_t(x.members * planes * panels * steps * tile_bytes)) {
        std::generate(bytes.begin(), bytes.end(), [&] { return int8_t(int(source() % prime) - prime / 2); });
    }

    int at(int plane, int vector, int k) const {
        return bytes[size_t((plane * panels + vector / INTEGER_TILE) * steps * tile_bytes) +
                     offset_in_panel(vector % INTEGER_TILE, k)];
    }

    operand_planes on_device(bool adds) const {
        return {reinterpret_cast<char *>(upload(bytes.data(), bytes.size())), planes, 0, panels, adds, steps};
    }
};

template <class T>
member_array<T> for_members(const std::vector<T> &items, int members) {
    return {reinterpret_cast<char *>(upload(items.data(), items.size())),
            int64_t(items.size() * sizeof(T)) / members};
}

template <bool Bounds>
void check_planes(const planes_case &x) {
    using entry = std::conditional_t<Bounds, int32_t, int8_t>;
    constexpr int per_packet = packet_entries<Bounds>;
    constexpr entry earlier = 77;
    gemm_device device = {};
    CHECK_OK(backend_describe(0, &device));
    std::mt19937 source(unsigned(x.m + x.n));
    const factor a(x, x.m, source), b(x, x.n, source);
    std::vector<integer_choice> choices;
    std::vector<k_range> ranges;
    for (int member = 0; member < x.members; ++member) {
        integer_choice choice = {};
        choice.certificate_planes = choice.moduli = planes_used(x, member);
        choice.has_ranges = x.has_ranges;
        choices.push_back(choice);
        for (int tile = 0; tile < a.panels * b.panels; ++tile) {
            ranges.push_back(common_range(range_of(x, tile % a.panels), range_of(x, tile / a.panels)));
        }
    }
    std::vector<entry> products(ranges.size() * planes * tile_bytes, earlier);
    entry *const results = upload(products.data(), products.size());
    plane_job job = {a.on_device(x.adds),
                     b.on_device(x.adds),
                     {reinterpret_cast<char *>(results), planes * int(sizeof(entry)), a.panels, b.panels},
                     for_members(choices, x.members),
                     for_members(ranges, x.members),
                     a.panels,
                     x.m,
                     x.n,
                     x.fill,
                     x.members,
                     1,
                     false,
                     {}};
    job.moduli[0] = job.moduli[1] = make_modulus(prime, 0);
    CHECK_OK(launch_plane_products(job, Bounds, &device, nullptr));
    CHECK_OK(gemm_synchronize(nullptr));
    products = download_and_free(results, products.size());

    for (int i = 0; i < x.members * planes * x.n * x.m; ++i) {
        const int row = i % x.m, col = i / x.m % x.n, plane = i / x.m / x.n, member = plane / planes;
        const int tile = (member * b.panels + col / INTEGER_TILE) * a.panels + row / INTEGER_TILE;
        const k_range range = ranges[size_t(tile)];
        const bool is_computed = plane % planes < planes_used(x, member) && range_length(range) > 0;
        int32_t expected = x.adds || !is_computed ? earlier : 0;
        for (int k = range.first; is_computed && k < range.end; ++k) {
            expected += a.at(plane, row, k) * b.at(plane, col, k);
        }
        const int slot = slot_of_column(col % INTEGER_TILE);
        const int32_t found = products[size_t(
            (tile * planes + plane % planes) * tile_bytes +
            (slot / per_packet * INTEGER_TILE + row % INTEGER_TILE) * per_packet + slot % per_packet)];
        CHECK_THAT(
            !fill_covers(x.fill, row, col) || (Bounds ? found == expected : (found - expected) % prime == 0),
            "%d x %d, plane %d, entry (%d, %d): %d for %d", x.m, x.n, plane, row, col, found, expected);
    }
    for (char *memory : {job.a.data, job.b.data, job.choice.first, job.ranges.first}) {
        download_and_free(memory, 1);
    }
}

} // namespace

TEST(int8_kernel_is_exact_at_edges_and_in_batches) {
    check_planes<true>({257, 70, 3});
    check_planes<false>({130, 300, 1, GEMM_FULL, 2});
}

TEST(int8_kernel_adds_to_an_earlier_part_of_k) {
    check_planes<true>({129, 129, 1, GEMM_FULL, 1, false, true});
    check_planes<false>({9, 200, 2, GEMM_FULL, 1, false, true});
}

TEST(int8_kernel_covers_both_triangles) {
    check_planes<false>({260, 260, 1, GEMM_LOWER});
    check_planes<true>({260, 260, 1, GEMM_UPPER});
}

TEST(int8_kernel_keeps_to_each_tiles_range) {
    check_planes<false>({520, 260, 3, GEMM_FULL, 1, true});
}

#if MODEL_LANES == 64
TEST(int8_kernel_has_no_bank_conflicts) {
    model_start_counting_banks();
    check_planes<false>({256, 256, 1});
    const bank_count count = model_stop_counting_banks();
    CHECK(count.instructions > 0 && count.lost_cycles == 0);
}
#endif

LABELLED_TEST(blocks_on_several_dies_take_each_tile_once, "host") {
    for (int dies = 1; dies <= 8; ++dies) {
        for (int tiles = 1; tiles < 600; ++tiles) {
            std::vector<int> taken(size_t(tiles), 0);
            for (int block = 0; block < tiles; ++block) {
                const int64_t tile = tile_of_block(block, tiles, dies);
                CHECK(0 <= tile && tile < tiles && ++taken[size_t(tile)] == 1);
            }
        }
    }
}

LABELLED_TEST(a_dies_blocks_share_their_panels, "host") {
    constexpr int dies = 8, blocks_a_die = 32;
    const tile_grid grid = grid_of_tiles(GEMM_FULL, 8192, 8192, 256, 256);
    for (int die = 0; die < dies; ++die) {
        std::set<int64_t> rows, cols;
        for (int turn = 0; turn < blocks_a_die; ++turn) {
            const tile_place at =
                place_tile<8>(tile_of_block(turn * dies + die, grid.rows * grid.cols, dies), grid);
            rows.insert(at.row);
            cols.insert(at.col);
        }
        CHECK(rows.size() + cols.size() == 12);
    }
}
