// The portable int8 kernel: a block computes one tile of one plane at a time, and reduces it in its epilogue.
#ifndef CROSSGEMM_KERNELS_INTEGER_MULTIPLY_H
#define CROSSGEMM_KERNELS_INTEGER_MULTIPLY_H

#include "kernels/batch.h"
#include "kernels/tile_copy.h"
#include "planes.h"
#include <crossgemm/detail/warp.h>

namespace gemm_detail {

constexpr int plane_threads = 256;

// A block takes this many panels of A and one of B, through a multistage pipeline of `stage_k` a stage.
struct plane_tiling {
    int panels, stage_k, stages;

    constexpr GEMM_HOST_DEVICE int rows() const { return panels * INTEGER_TILE; }
    constexpr GEMM_HOST_DEVICE int shared_bytes() const { return stages * (rows() + INTEGER_TILE) * stage_k; }
};

// With one panel of A, L2 cannot feed the matrix units. Every chip with asynchronous copies has the 96 KiB of
// shared memory that two need; the others may have only 64.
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
    static constexpr int slices = words / product::step, per_packet = packet_entries<Bounds>;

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

    // Copies one stage from global to shared memory. Past the end of k it writes zeros.
    struct stage_copy {
        panel_copy first_a, last_a, b;
        int valid_words;

        GEMM_DEVICE stage_copy(const plane_product &block, int k)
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

        // Without asynchronous copies, a fetch waits in registers until this. There is then one panel of A.
        GEMM_DEVICE void land(stage &into) const {
            first_a.land(&into.a[0]);
            b.land(&into.b);
        }
    };

    GEMM_DEVICE panel_copy copy_of(int side, int of_panel, int vectors, int k) const {
        const int plane = side == 0 ? int(at.matrix) : plane_of_b<Bounds>(job, int(at.matrix));
        return panel_copy((side == 0 ? job.a : job.b).address(plane, of_panel) +
                              uint32_t(k) / INTEGER_TILE * uintptr_t{tile_bytes} + uint32_t(k) % INTEGER_TILE,
                          INTEGER_TILE / 4, 0, vectors);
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

    GEMM_DEVICE void load(typename product::fragments &into, const stage &from, int k) const {
        if constexpr (has_mma_layout) {
            load_fragment<true>(into.a.value, &from.a[panel], row, k);
            load_fragment<false>(into.b.value, &from.b, col, k);
        } else {
            into.load(from.a[panel], from.b, row, col, k, lane);
        }
    }

    GEMM_DEVICE void accumulate(product &sums, bool is_needed) const {
        constexpr int bursts = Asynchronous ? slices : 1, ahead = (stages - 1) * tiling.stage_k;
        stage *const pipeline = static_cast<stage *>(dynamic_shared());
        GEMM_NO_UNROLL
        for (int s = 0; s < stages - 1; ++s) {
            stage_copy operands(*this, steps.first * INTEGER_TILE + s * tiling.stage_k);
            operands.fetch(pipeline[s]);
            operands.land(pipeline[s]);
        }
        await_fetches<stages - 2>();
        // Fragments load one slice ahead, across the barrier too, so that the matrix units never wait.
        int reading = 0, filling = stages - 1;
        typename product::fragments next;
        load(next, pipeline[0], 0);
        GEMM_NO_UNROLL
        for (int k = steps.first * INTEGER_TILE; k < steps.end * INTEGER_TILE; k += tiling.stage_k) {
            stage_copy operands(*this, k + ahead);
            GEMM_UNROLL
            for (int slice = 0; slice < slices; ++slice) {
                const typename product::fragments current = next;
                if (slice < bursts) {
                    operands.fetch(pipeline[filling], slice, bursts);
                }
                if (slice == slices - 1) {
                    operands.land(pipeline[filling]);
                    await_fetches<stages - 2>();
                    filling = reading;
                    reading = reading == stages - 1 ? 0 : reading + 1;
                }
                if (is_needed) {
                    load(next, pipeline[reading], (slice + 1) % slices * product::step);
                    sums.add(current, false, false);
                }
            }
        }
        await_fetches<0>();
    }

    // A warp outside C only copies. On chips where warps may meet at different barrier instructions, it gets
    // its own copy of the loop, which keeps the branch out of the busy warps' loop.
    GEMM_DEVICE void accumulate(product &sums) const {
        const bool is_needed = row < rows(panel) && col < cols();
        if (Asynchronous && is_needed) {
            accumulate(sums, true);
        } else {
            accumulate(sums, !Asynchronous && is_needed);
        }
    }

    GEMM_DEVICE void store(int32_t (&values)[per_packet], int packet_row, int packet_index) const {
        const plane_place to(job, at.matrix);
        if (packet_row < rows(panel)) {
            store_packet<Bounds>(
                job.products.address<Bounds>(to.member, tile_row(panel), int(at.col), to.plane) +
                    packet_offset(packet_row, packet_index),
                values, job.moduli[Bounds ? 0 : to.plane >> (job.parts - 1)], steps.adds);
        }
    }

    // With NVIDIA's accumulators, a lane's columns are consecutive slots.
    GEMM_DEVICE void store_from_registers(const product &sums) const {
        GEMM_UNROLL
        for (int i = 0; i < product::lane_rows; ++i) {
            GEMM_UNROLL
            for (int first = 0; first < product::lane_cols; first += per_packet) {
                int32_t values[per_packet];
                GEMM_UNROLL
                for (int e = 0; e < per_packet; ++e) {
                    values[e] = sums.value(i, first + e);
                }
                store(values, row + product::row(lane, i),
                      slot_of_column(col + product::col(lane, first)) / per_packet);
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

    GEMM_DEVICE void store(const product &sums) const {
        if constexpr (has_mma_layout) {
            store_from_registers(sums);
        } else {
            store_through_shared_memory(sums);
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
        // A triangle's grid is rounded up to whole square tiles, so its last column may lie beyond C.
        if (steps.first < steps.end && at.col < job.products.tiles_n) {
            typename block::product sums;
            block(reread(job), at, steps).accumulate(sums);
            block(reread(job), at, steps).store(sums);
        }
    }
}

} // namespace gemm_detail

#endif
