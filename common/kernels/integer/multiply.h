// The portable int8 kernel: a block computes one tile of one plane at a time, and reduces it in its epilogue.
#ifndef CROSSGEMM_KERNELS_INTEGER_MULTIPLY_H
#define CROSSGEMM_KERNELS_INTEGER_MULTIPLY_H

#include "kernels/batch.h"
#include "kernels/tile_copy.h"
#include "planes.h"
#include <crossgemm/detail/warp.h>

namespace gemm_detail {

constexpr int plane_threads = 256;

// A block takes this many panels of A and one of B, through a ring of stages of `stage_k` each.
struct plane_tiling {
    int panels, stage_k, stages;

    constexpr GEMM_HOST_DEVICE int rows() const { return panels * INTEGER_TILE; }
    constexpr GEMM_HOST_DEVICE int shared_bytes() const { return stages * (rows() + INTEGER_TILE) * stage_k; }
};

// With one panel of A, L2 cannot feed the matrix units. Every chip with asynchronous copies has the 96 KiB
// that two need; the others may have only 64.
constexpr GEMM_HOST_DEVICE plane_tiling tiling_of_planes(bool copies_asynchronously) {
    return copies_asynchronously ? plane_tiling{2, INTEGER_TILE / 2, 4} : plane_tiling{1, INTEGER_TILE, 2};
}

template <bool Bounds, bool Asynchronous = has_async_copy>
struct plane_product {
    static constexpr plane_tiling tiling = tiling_of_planes(Asynchronous);
    static constexpr int panels = tiling.panels, stages = tiling.stages, words = tiling.stage_k / 4;
    static constexpr int warps_m = plane_threads / GEMM_WARP_SIZE / 2;
    static constexpr int warp_m = tiling.rows() / warps_m, warp_n = INTEGER_TILE / 2;
    using tile_a = gemm_tile<four_i8, INTEGER_TILE, words, GEMM_ROW_MAJOR, GEMM_CROSSWISE>;
    using tile_b = gemm_tile<four_i8, words, INTEGER_TILE, GEMM_COL_MAJOR, GEMM_CROSSWISE>;
    struct stage {
        tile_a a[panels];
        tile_b b;
    };
    static constexpr bool has_mma_layout = i8_atom::col_lanes == 8 && i8_atom::sum_cols == 2;
    using product = warp_product<i8_atom, tile_a, tile_b, warp_m, warp_n, has_mma_layout ? 2 : 4>;
    using panel_shape = tile_shape<four_i8, INTEGER_TILE, words, GEMM_CROSSWISE>;
    using panel_copy = tile_copy<panel_shape, true, plane_threads, 16>;
    static constexpr int slices = words / product::step, per_unit = plane_unit<Bounds>::entries;

    const plane_job &job;
    const tile_place at;
    const step_range steps;
    const int lane = int(threadIdx.x % GEMM_WARP_SIZE), warp = int(threadIdx.x / GEMM_WARP_SIZE);
    // The warp's sums start at this row and column of one panel's tile.
    const int panel = warp % warps_m * warp_m / INTEGER_TILE, row = warp % warps_m * warp_m % INTEGER_TILE,
              col = warp / warps_m * warp_n;

    GEMM_DEVICE plane_product(const plane_job &given, tile_place place, step_range needed)
        : job(given), at(place), steps(needed) {}

    GEMM_DEVICE int tile_row(int of_panel) const { return int(at.row) * panels + of_panel; }
    GEMM_DEVICE int rows(int of_panel) const {
        return at_most(job.m - int64_t{tile_row(of_panel)} * INTEGER_TILE, INTEGER_TILE);
    }
    GEMM_DEVICE int cols() const { return at_most(job.n - at.col * INTEGER_TILE, INTEGER_TILE); }

    // The copies of one stage. Past the end of k they only write zeros.
    struct feed {
        panel_copy first_a, last_a, b;
        int valid_words;

        GEMM_DEVICE feed(const plane_product &block, int k)
            : first_a(block.copy_of(0, block.tile_row(0), block.rows(0), k)),
              last_a(block.copy_of(0, block.tile_row(panels - 1), block.rows(panels - 1), k)),
              b(block.copy_of(1, int(block.at.col), block.cols(), k)),
              valid_words(k < block.steps.end * INTEGER_TILE ? words : 0) {}

        GEMM_DEVICE void fetch(stage &into, int burst = 0, int bursts = 1) {
            first_a.fetch(&into.a[0], valid_words, burst, bursts);
            if constexpr (panels > 1) {
                last_a.fetch(&into.a[panels - 1], valid_words, burst, bursts);
            }
            b.fetch(&into.b, valid_words, burst, bursts);
            if (burst == bursts - 1) {
                commit_fetches();
            }
        }

        // Only a single panel waits in registers.
        GEMM_DEVICE void land(stage &into) const {
            first_a.land(&into.a[0]);
            b.land(&into.b);
        }
    };

    GEMM_DEVICE panel_copy copy_of(int side, int of_panel, int vectors, int k) const {
        const int plane = side == 0 ? int(at.matrix) : plane_of_b<Bounds>(job, int(at.matrix));
        return panel_copy(factor_panel(job.at, side, job.steps, plane, of_panel) +
                              uint32_t(k) / INTEGER_TILE * uintptr_t{tile_bytes} + uint32_t(k) % INTEGER_TILE,
                          INTEGER_TILE / 4, 0, vectors);
    }

    // mma.sync wants two slots' words in turn from A, and both words of one slot from B. A plain load would
    // put A's in the wrong registers.
    template <bool SlotsAlternate, int Slots>
    GEMM_DEVICE void load_slots(four_i8 (&values)[Slots][2], const void *tile, int origin, int k) const {
        const auto slot_of = [](int matrix) { return SlotsAlternate ? matrix & 1 : matrix >> 1; };
        const auto word_of = [](int matrix) { return SlotsAlternate ? matrix >> 1 : matrix & 1; };
        GEMM_UNROLL
        for (int first = 0; first < Slots; first += 2) {
            uint32_t loaded[4];
            load_matrices(loaded, lane, [&](int matrix, int line) {
                return static_cast<const char *>(tile) +
                       panel_shape::combine(
                           panel_shape::offset(origin + 8 * slot_of(matrix) + line, 16 * word_of(matrix)),
                           panel_shape::offset(8 * first, 4 * k));
            });
            GEMM_UNROLL
            for (int matrix = 0; matrix < 4; ++matrix) {
                values[first + slot_of(matrix)][word_of(matrix)].bits = loaded[matrix];
            }
        }
    }

    GEMM_DEVICE void load(typename product::fragments &into, const stage &from, int k) const {
        if constexpr (has_mma_layout) {
            load_slots<true>(into.a.value, &from.a[panel], row, k);
            load_slots<false>(into.b.value, &from.b, col, k);
        } else {
            into.load(from.a[panel], from.b, row, col, k, lane);
        }
    }

    GEMM_DEVICE void accumulate(product &sums, bool is_needed) const {
        constexpr int bursts = Asynchronous ? slices : 1, ahead = (stages - 1) * tiling.stage_k;
        stage *const ring = static_cast<stage *>(dynamic_shared());
        GEMM_NO_UNROLL
        for (int s = 0; s < stages - 1; ++s) {
            feed operands(*this, steps.first * INTEGER_TILE + s * tiling.stage_k);
            operands.fetch(ring[s]);
            operands.land(ring[s]);
        }
        await_fetches<stages - 2>();
        // Fragments load one slice ahead, across the barrier too, so that the matrix units never wait.
        int reading = 0, filling = stages - 1;
        typename product::fragments next;
        load(next, ring[0], 0);
        GEMM_NO_UNROLL
        for (int k = steps.first * INTEGER_TILE; k < steps.end * INTEGER_TILE; k += tiling.stage_k) {
            feed operands(*this, k + ahead);
            GEMM_UNROLL
            for (int slice = 0; slice < slices; ++slice) {
                const typename product::fragments current = next;
                if (slice < bursts) {
                    operands.fetch(ring[filling], slice, bursts);
                }
                if (slice == slices - 1) {
                    operands.land(ring[filling]);
                    await_fetches<stages - 2>();
                    filling = reading;
                    reading = reading == stages - 1 ? 0 : reading + 1;
                }
                if (is_needed) {
                    load(next, ring[reading], (slice + 1) % slices * product::step);
                    sums.add(current, false, false);
                }
            }
        }
        await_fetches<0>();
    }

    // A warp outside C only copies. Where barriers may be met in different places, it has a loop of its own,
    // which keeps the branch out of the other.
    GEMM_DEVICE void accumulate(product &sums) const {
        const bool is_needed = row < rows(panel) && col < cols();
        if (Asynchronous && is_needed) {
            accumulate(sums, true);
        } else {
            accumulate(sums, !Asynchronous && is_needed);
        }
    }

    GEMM_DEVICE void store(int32_t (&values)[per_unit], int unit_row, int unit) const {
        const plane_place to(job.at, at.matrix);
        if (unit_row < rows(panel)) {
            store_unit<Bounds>(
                product_plane<Bounds>(job.at, to.member, tile_row(panel), int(at.col), to.plane) +
                    unit_offset(unit_row, unit),
                values, job.moduli[Bounds ? 0 : to.plane >> (job.parts - 1)], steps.adds);
        }
    }

    // With NVIDIA's accumulators, a lane's columns are consecutive slots.
    GEMM_DEVICE void store_from_registers(const product &sums) const {
        GEMM_UNROLL
        for (int i = 0; i < product::lane_rows; ++i) {
            GEMM_UNROLL
            for (int first = 0; first < product::lane_cols; first += per_unit) {
                int32_t values[per_unit];
                GEMM_UNROLL
                for (int e = 0; e < per_unit; ++e) {
                    values[e] = sums.value(i, first + e);
                }
                store(values, row + product::row(lane, i),
                      slot_of_column(col + product::col(lane, first)) / per_unit);
            }
        }
    }

    GEMM_DEVICE void store_through_stages(const product &sums) const {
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
        for (int index = int(threadIdx.x); index < tile_bytes / per_unit; index += plane_threads) {
            const int unit_row = index % INTEGER_TILE, unit = index / INTEGER_TILE;
            int32_t values[per_unit];
            GEMM_UNROLL
            for (int e = 0; e < per_unit; ++e) {
                values[e] = by_slot[unit * per_unit + e][unit_row];
            }
            store(values, unit_row, unit);
        }
        barrier();
    }

    GEMM_DEVICE void store(const product &sums) const {
        if constexpr (has_mma_layout) {
            store_from_registers(sums);
        } else {
            store_through_stages(sums);
        }
    }
};

template <bool Bounds>
GEMM_KERNEL(plane_threads, 1)
void residue_gemm(const GEMM_GRID_CONSTANT plane_job job) {
    using block = plane_product<Bounds>;
    const tile_grid grid = grid_of_tiles(job.fill, job.m, job.n, block::tiling.rows(), INTEGER_TILE);
    const int64_t tiles = grid.rows * grid.cols * numbered_planes<Bounds>(job);
    for (int64_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        const tile_place at = place_tile<16 / block::panels>(tile, grid);
        const step_range steps =
            steps_of_tiles<Bounds, block::panels, 1>(reread(job), at.matrix, [&] { return at; });
        // A triangle's last square may reach past C.
        if (steps.first < steps.end && at.col < job.at.tiles_n) {
            typename block::product sums;
            block(reread(job), at, steps).accumulate(sums);
            block(reread(job), at, steps).store(sums);
        }
    }
}

} // namespace gemm_detail

#endif
