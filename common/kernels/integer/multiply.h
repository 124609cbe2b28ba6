// The portable int8 kernel: a block computes one tile of one plane at a time, and reduces it in its epilogue.
#ifndef CROSSGEMM_KERNELS_INTEGER_MULTIPLY_H
#define CROSSGEMM_KERNELS_INTEGER_MULTIPLY_H

#include "core/plane_tiling.h"
#include "kernels/batch.h"
#include "kernels/tile_copy.h"
#include "wavefront_copy.h"
#include <crossgemm/detail/warp.h>

namespace gemm_detail {

constexpr plane_tiling own_plane_tiling =
    tiling_of_planes(GEMM_WARP_SIZE, has_async_copy || has_wavefront_copy);
constexpr int plane_threads = own_plane_tiling.warps * GEMM_WARP_SIZE;

// With 64 lanes, the sums leave no vector registers for a value that the whole wavefront shares.
GEMM_DEVICE int as_scalar(int value) {
    return GEMM_WARP_SIZE == 64 ? warp_uniform(value) : value;
}

template <bool Bounds, bool Asynchronous = has_async_copy, bool HasWideWavefronts = GEMM_WARP_SIZE == 64>
struct plane_product {
    static constexpr plane_tiling tiling = own_plane_tiling;
    static constexpr int panels_m = tiling.panels_m, panels_n = tiling.panels_n;
    static constexpr int stages = tiling.stages, words = tiling.stage_k / 4;
    static constexpr int warps_m = tiling.warps / (2 * panels_n);
    static constexpr int warp_m = panels_m * INTEGER_TILE / warps_m, warp_n = INTEGER_TILE / 2;
    // A warp takes its rows in bands, so that it holds the fragments of only two bands at a time.
    static constexpr int band_m = smaller(warp_m, 64), bands = warp_m / band_m;
    using tile_a = gemm_tile<four_i8, INTEGER_TILE, words, GEMM_ROW_MAJOR, GEMM_CROSSWISE>;
    using tile_b = gemm_tile<four_i8, words, INTEGER_TILE, GEMM_COL_MAJOR, GEMM_CROSSWISE>;
    struct stage {
        tile_a a[panels_m];
        tile_b b[panels_n];
    };
    static constexpr bool has_mma_layout = i8_atom::col_lanes == 8 && i8_atom::sum_cols == 2;
    using product = warp_product<i8_atom, tile_a, tile_b, band_m, warp_n, has_mma_layout ? 2 : 4>;
    using panel_shape = tile_shape<four_i8, INTEGER_TILE, words, GEMM_CROSSWISE>;
    using panel_copy = tile_copy<panel_shape, true, plane_threads, 16>;
    using share_copy = wavefront_copy<panel_shape, int(sizeof(stage))>;
    // A slice is one band's part of one step of the warp's product.
    static constexpr int slices = words / product::step * bands, per_packet = packet_entries<Bounds>;

    const plane_job &job;
    const tile_place at;
    const step_range steps;
    const unsigned thread = HasWideWavefronts ? reread_thread_index() : threadIdx.x;
    const int lane = int(thread % GEMM_WARP_SIZE), warp = as_scalar(int(thread / GEMM_WARP_SIZE));
    // Wavefronts w and w + 4 share a SIMD. With different panels of A, only one is busy if C has a single
    // panel left.
    const int warp_row = (HasWideWavefronts ? warp + warp / 4 : warp) % warps_m;
    // The warp's sums start at this row and column of the tile that these two panels make.
    const int panel_a = warp_row * warp_m / INTEGER_TILE, row = warp_row * warp_m % INTEGER_TILE;
    const int panel_b = panels_n == 1 ? 0 : warp / warps_m * warp_n / INTEGER_TILE,
              col = warp / warps_m * warp_n - panel_b * INTEGER_TILE;

    GEMM_DEVICE plane_product(const plane_job &given, tile_place place, step_range needed)
        : job(given), at(place), steps{as_scalar(needed.first), as_scalar(needed.end), needed.adds} {}

    static GEMM_DEVICE stage &pipeline(int index) { return static_cast<stage *>(dynamic_shared())[index]; }

    // With a mask, AMD's compiler knows which of a pair of stages it has, and saves instructions.
    static GEMM_DEVICE int stage_after(int index) {
        if constexpr (HasWideWavefronts && stages == lowest_bit(stages)) {
            return (index + 1) & (stages - 1);
        } else {
            return index == stages - 1 ? 0 : index + 1;
        }
    }

    GEMM_DEVICE int tile_row(int panel) const { return int(at.row) * panels_m + panel; }
    GEMM_DEVICE int tile_col(int panel) const { return int(at.col) * panels_n + panel; }
    GEMM_DEVICE int rows(int panel) const {
        return at_most(job.m - int64_t{tile_row(panel)} * INTEGER_TILE, INTEGER_TILE);
    }
    GEMM_DEVICE int cols(int panel) const {
        return at_most(job.n - (at.col * panels_n + panel) * INTEGER_TILE, INTEGER_TILE);
    }

    GEMM_DEVICE uintptr_t panel_address(int side, int panel) const {
        const int plane = side == 0 ? int(at.matrix) : plane_of_b<Bounds>(job, int(at.matrix));
        return (side == 0 ? job.a : job.b).address(plane, panel);
    }

    // Copies one stage from global to shared memory, with one panel of B. Past the end of k it writes zeros.
    struct stage_copy {
        panel_copy first_a, last_a, b;
        int valid_words;

        GEMM_DEVICE stage_copy(const plane_product &block, int k)
            : first_a(block.copy_of(0, block.tile_row(0), block.rows(0), k)),
              last_a(block.copy_of(0, block.tile_row(panels_m - 1), block.rows(panels_m - 1), k)),
              b(block.copy_of(1, block.tile_col(0), block.cols(0), k)),
              valid_words(k < block.steps.end * INTEGER_TILE ? words : 0) {}

        GEMM_DEVICE void fetch(int index, int burst = 0, int bursts = 1) {
            stage &into = pipeline(index);
            first_a.fetch(&into.a[0], valid_words, burst, bursts);
            if constexpr (panels_m > 1) {
                last_a.fetch(&into.a[panels_m - 1], valid_words, burst, bursts);
            }
            b.fetch(&into.b[0], valid_words, burst, bursts);
            if (burst == bursts - 1) {
                commit_fetches();
            }
        }

        // Without asynchronous copies, a fetch waits in registers until this. There is then one panel of A.
        GEMM_DEVICE void land(int index) const {
            stage &into = pipeline(index);
            first_a.land(&into.a[0]);
            b.land(&into.b[0]);
        }
    };

    struct stage_copies {
        const plane_product &block;

        GEMM_DEVICE stage_copy operator()(int k) const { return stage_copy(block, k); }
    };

    GEMM_DEVICE panel_copy copy_of(int side, int panel, int vectors, int k) const {
        return panel_copy(panel_address(side, panel) + uint32_t(k) / INTEGER_TILE * uintptr_t{tile_bytes} +
                              uint32_t(k) % INTEGER_TILE,
                          INTEGER_TILE / 4, 0, vectors);
    }

    // Gives the slot of the column that a line of B's tile holds. An MFMA gives a lane four lines of every
    // sixteen, so with those the copy puts the columns in an order that makes a lane's slots consecutive.
    static GEMM_DEVICE int slot_of_line(int line) {
        return HasWideWavefronts ? (line & ~60) | (line & 12) << 2 | (line & 48) >> 2 : slot_of_column(line);
    }

    // Gives a function of k, which gives the copy of the stage that starts there.
    GEMM_DEVICE auto start_copying() const {
        if constexpr (HasWideWavefronts) {
            constexpr int lines = share_copy::lines;
            static_assert(tiling.warps * lines * plane_line == sizeof(stage),
                          "The shares must fill a stage.");
            const int panel = warp * lines / INTEGER_TILE, first = warp * lines % INTEGER_TILE;
            const bool is_b = panel >= panels_m;
            // The last panel stands in for one that lies beyond C.
            const uintptr_t from =
                is_b ? panel_address(1, smaller(tile_col(panel - panels_m), job.products.tiles_n - 1))
                     : panel_address(0, smaller(tile_row(panel), job.products.tiles_m - 1));
            return share_copy(from + offset_in_panel(first, 0), steps, warp, lane,
                              [&](int line) { return is_b ? column_of_slot(slot_of_line(line)) : line; });
        } else {
            return stage_copies{*this};
        }
    }

    // Makes all but the newest `Pending` stages visible to the whole block.
    template <int Pending>
    static GEMM_DEVICE void await_stages() {
        if constexpr (HasWideWavefronts) {
            share_copy::template await<Pending>();
        }
        await_fetches<Pending>();
    }

    // One ldmatrix loads two words from each of two bands of 8 rows. mma.sync wants A's registers with the
    // bands alternating, and B's with a band's words together. Any other order would cost moves.
    template <bool BandsAlternate, int Bands>
    GEMM_DEVICE void load_fragment(four_i8 (&values)[Bands][2], const void *tile, int origin, int k) const {
        const auto band_of = [](int matrix) { return BandsAlternate ? matrix & 1 : matrix >> 1; };
        const auto word_of = [](int matrix) { return BandsAlternate ? matrix >> 1 : matrix & 1; };
        GEMM_UNROLL
        for (int first = 0; first < Bands; first += 2) {
            uint32_t loaded[4];
            load_matrices(loaded, lane, [&](int matrix, int line) {
                return static_cast<const char *>(tile) +
                       panel_shape::combine(
                           panel_shape::offset(origin + 8 * band_of(matrix) + line, 16 * word_of(matrix)),
                           panel_shape::offset(8 * first, 4 * k));
            });
            GEMM_UNROLL
            for (int matrix = 0; matrix < 4; ++matrix) {
                values[first + band_of(matrix)][word_of(matrix)].bits = loaded[matrix];
            }
        }
    }

    // A later band keeps the first band's fragment of B. nvcc cannot name the fragments' type to its host
    // compiler.
    template <typename Fragments>
    GEMM_DEVICE void load(Fragments &into, const stage &from, int slice) const {
        const int k = slice / bands * product::step;
        if constexpr (has_mma_layout) {
            load_fragment<true>(into.a.value, &from.a[panel_a], row, k);
            load_fragment<false>(into.b.value, &from.b[panel_b], col, k);
        } else {
            // A factor's panels adjoin, and are read as one tile, so that a lane's offset includes its panel.
            const int band = slice % bands, k_lane = i8_atom::lane_k(lane);
            into.a.load(from.a, panel_a * INTEGER_TILE + row + band * band_m, i8_atom::lane_row(lane), k,
                        k_lane);
            if (band == 0) {
                into.b.load(from.b, panel_b * INTEGER_TILE + col, i8_atom::lane_col(lane), k, k_lane);
            }
        }
    }

    GEMM_DEVICE void accumulate(product (&sums)[bands], bool is_needed) const {
        constexpr int bursts = Asynchronous || has_wavefront_copy ? slices : 1,
                      ahead = (stages - 1) * tiling.stage_k;
        // B's fragments take two sets of registers in turn. If a stage loads only one, the loop takes two
        // stages, which saves moving them.
        constexpr int unrolled = slices == bands ? 2 : 1;
        auto copy_at = start_copying();
        GEMM_NO_UNROLL
        for (int s = 0; s < stages - 1; ++s) {
            auto &&operands = copy_at(steps.first * INTEGER_TILE + s * tiling.stage_k);
            operands.fetch(s);
            operands.land(s);
        }
        await_stages<stages - 2>();
        // Fragments load one slice ahead, across the barrier too, so that the matrix units never wait.
        int reading = 0, filling = stages - 1;
        typename product::fragments next;
        load(next, pipeline(0), 0);
        GEMM_NO_UNROLL
        for (int k = steps.first * INTEGER_TILE; k < steps.end * INTEGER_TILE;
             k += unrolled * tiling.stage_k) {
            GEMM_UNROLL
            for (int s = 0; s < unrolled; ++s) {
                auto &&operands = copy_at(k + s * tiling.stage_k + ahead);
                GEMM_UNROLL
                for (int slice = 0; slice < slices; ++slice) {
                    const typename product::fragments current = next;
                    if (slice < bursts) {
                        operands.fetch(filling, slice, bursts);
                    }
                    if (slice == slices - 1) {
                        operands.land(filling);
                        await_stages<stages - 2>();
                        filling = reading;
                        reading = stage_after(reading);
                    }
                    if (is_needed) {
                        load(next, pipeline(reading), (slice + 1) % slices);
                        sums[slice % bands].add(current, false, false);
                    }
                    if constexpr (HasWideWavefronts) {
                        spread_accesses<product::atoms_m * product::atoms_n>();
                    }
                }
            }
        }
        await_stages<0>();
    }

    // A warp outside C only copies. On chips where warps may meet at different barrier instructions, it gets
    // its own copy of the loop, which keeps the branch out of the busy warps' loop.
    GEMM_DEVICE void accumulate(product (&sums)[bands]) const {
        constexpr bool has_own_loop = Asynchronous || HasWideWavefronts;
        const bool is_needed = row < rows(panel_a) && col < cols(panel_b);
        if (has_own_loop && is_needed) {
            accumulate(sums, true);
        } else {
            accumulate(sums, !has_own_loop && is_needed);
        }
    }

    GEMM_DEVICE void store(int32_t (&values)[per_packet], int packet_row, int packet_index) const {
        const plane_place to(job, at.matrix);
        if (packet_row < rows(panel_a)) {
            store_packet<Bounds>(
                job.products.address<Bounds>(to.member, tile_row(panel_a), tile_col(panel_b), to.plane) +
                    packet_offset(packet_row, packet_index),
                values, job.moduli[Bounds ? 0 : to.plane >> (job.parts - 1)], steps.adds);
        }
    }

    // This needs a lane's columns to be consecutive slots.
    GEMM_DEVICE void store_from_registers(const product &sums, int first_row) const {
        GEMM_UNROLL
        for (int i = 0; i < product::lane_rows; ++i) {
            GEMM_UNROLL
            for (int first = 0; first < product::lane_cols; first += per_packet) {
                int32_t values[per_packet];
                GEMM_UNROLL
                for (int e = 0; e < per_packet; ++e) {
                    values[e] = sums.value(i, first + e);
                }
                store(values, first_row + product::row(lane, i),
                      slot_of_line(col + product::col(lane, first)) / per_packet);
            }
        }
    }

    GEMM_DEVICE void store_through_shared_memory(const product &sums) const {
        int32_t(*const by_slot)[INTEGER_TILE] = static_cast<int32_t(*)[INTEGER_TILE]>(dynamic_shared());
        GEMM_UNROLL
        for (int j = 0; j < product::lane_cols; ++j) {
            GEMM_UNROLL
            for (int i = 0; i < product::lane_rows; ++i) {
                by_slot[slot_of_column(col + product::col(lane, j))][row + product::row(lane, i)] =
                    sums.value(i, j);
            }
        }
        barrier();
        for (int index = int(threadIdx.x); index < tile_bytes / per_packet; index += plane_threads) {
            const int packet_row = index % INTEGER_TILE, packet_index = index / INTEGER_TILE;
            int32_t values[per_packet];
            GEMM_UNROLL
            for (int e = 0; e < per_packet; ++e) {
                values[e] = by_slot[packet_index * per_packet + e][packet_row];
            }
            store(values, packet_row, packet_index);
        }
        barrier();
    }

    GEMM_DEVICE void store(const product (&sums)[bands]) const {
        if constexpr (!has_mma_layout && !HasWideWavefronts) {
            store_through_shared_memory(sums[0]);
        } else if (panels_n == 1 || cols(panel_b) > 0) {
            GEMM_UNROLL
            for (int band = 0; band < bands; ++band) {
                store_from_registers(sums[band], row + band * band_m);
            }
        }
    }
};

// A chip of several dies deals blocks to them in turn, and each die has its own L2. This gives each die runs
// of consecutive tiles instead, which share their panels: 32 tiles, in a band of 8 rows, have only 12.
GEMM_DEVICE int64_t tile_of_block(int64_t block, int64_t tiles, int dies) {
    constexpr uint32_t longest_run = 32;
    const uint32_t round = longest_run * uint32_t(dies), within = uint32_t(block % round);
    const int64_t first = block - within;
    // The last round has shorter runs, and what is left over keeps its place.
    const uint32_t run = uint32_t(at_most(tiles - first, int(round))) / uint32_t(dies);
    const uint32_t die = within % uint32_t(dies), turn = within / uint32_t(dies);
    return turn < run ? first + die * run + turn : block;
}

struct plane_launch {
    plane_job job;
    int dies;
};

template <bool Bounds>
GEMM_KERNEL(plane_threads, 1)
void residue_gemm(const GEMM_GRID_CONSTANT plane_launch launch) {
    using block = plane_product<Bounds>;
    const plane_job &job = launch.job;
    const tile_grid grid =
        grid_of_tiles(job.fill, job.m, job.n, block::panels_m * INTEGER_TILE, block::panels_n * INTEGER_TILE);
    const int64_t tiles = grid.rows * grid.cols * as_scalar(numbered_planes<Bounds>(job));
    for (int64_t index = blockIdx.x; index < tiles; index += gridDim.x) {
        const int64_t tile = GEMM_WARP_SIZE == 64 ? tile_of_block(index, tiles, launch.dies) : index;
        const tile_place at = place_tile<16 / block::panels_m>(tile, grid);
        const step_range steps = steps_of_tiles<Bounds, block::panels_m, block::panels_n>(
            reread(job), at.matrix, [&] { return at; });
        // A triangle's grid is rounded up to whole square tiles, so its last column may lie beyond C.
        if (steps.first < steps.end && at.col * block::panels_n < job.products.tiles_n) {
            typename block::product sums[block::bands];
            block(reread(job), at, steps).accumulate(sums);
            block(reread(job), at, steps).store(sums);
        }
    }
}

} // namespace gemm_detail

#endif
