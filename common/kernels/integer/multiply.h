// The portable int8 kernel: a block computes one tile of one plane at a time, and reduces it in its epilogue.
#ifndef CROSSGEMM_KERNELS_INTEGER_MULTIPLY_H
#define CROSSGEMM_KERNELS_INTEGER_MULTIPLY_H

#include "kernels/batch.h"
#include "kernels/tile_copy.h"
#include "planes.h"
#include <crossgemm/detail/warp.h>

namespace gemm_detail {

constexpr int plane_threads = 4 * GEMM_WARP_SIZE;
// Two stages are all that fit sm_75 and CDNA 2 and 3; a second resident block hides their latency elsewhere.
constexpr int plane_shared_bytes = 4 * tile_bytes;

template <bool Bounds>
struct plane_product {
    static constexpr int words = INTEGER_TILE / 4, half = INTEGER_TILE / 2;
    using tile_a = gemm_tile<four_i8, INTEGER_TILE, words, GEMM_ROW_MAJOR, GEMM_CROSSWISE>;
    using tile_b = gemm_tile<four_i8, words, INTEGER_TILE, GEMM_COL_MAJOR, GEMM_CROSSWISE>;
    struct stage {
        tile_a a;
        tile_b b;
    };
    using product = warp_product<i8_atom, tile_a, tile_b, half, half, GEMM_WARP_SIZE == 32 ? 2 : 4>;
    using copy = tile_copy<typename tile_a::detail_shape, true, plane_threads, 16>;
    static_assert(2 * sizeof(stage) == plane_shared_bytes,
                  "The sums pass through the stages on their way out.");

    static GEMM_DEVICE void accumulate(product &sums, const plane_job &job, tile_place at, int row, int col,
                                       int lane) {
        stage *const ring = static_cast<stage *>(dynamic_shared());
        const bool needed = at.row * INTEGER_TILE + row < job.m && at.col * INTEGER_TILE + col < job.n;
        const uintptr_t a = factor_panel(job.at, 0, job.steps, int(at.matrix), int(at.row));
        const uintptr_t b =
            factor_panel(job.at, 1, job.steps, plane_of_b<Bounds>(job, int(at.matrix)), int(at.col));
        const int rows = at_most(job.m - at.row * INTEGER_TILE, INTEGER_TILE),
                  cols = at_most(job.n - at.col * INTEGER_TILE, INTEGER_TILE);
        GEMM_NO_UNROLL
        for (int step = -1; step < job.steps; ++step) {
            stage &next = ring[(step + 1) % 2];
            copy copy_a(a + uintptr_t(step + 1) * tile_bytes, words, 0, rows);
            copy copy_b(b + uintptr_t(step + 1) * tile_bytes, words, 0, cols);
            copy_a.fetch(&next.a, step + 1 < job.steps ? words : 0);
            copy_b.fetch(&next.b, step + 1 < job.steps ? words : 0);
            commit_fetches();
            if (step >= 0 && needed) {
                GEMM_UNROLL
                for (int k = 0; k < words; k += product::step) {
                    typename product::fragments operands;
                    operands.load(ring[step % 2].a, ring[step % 2].b, row, col, k, lane);
                    sums.add(operands, false, false);
                }
            }
            copy_a.land(&next.a);
            copy_b.land(&next.b);
            await_fetches<0>();
        }
    }

    static GEMM_DEVICE void compute(const plane_job &job, tile_place at) {
        const int lane = int(threadIdx.x % GEMM_WARP_SIZE), warp = int(threadIdx.x / GEMM_WARP_SIZE);
        const int row = warp % 2 * half, col = warp / 2 * half;
        product sums;
        accumulate(sums, job, at, row, col, lane);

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
        constexpr int per_unit = plane_unit<Bounds>::entries;
        const plane_place to(job.at, at.matrix);
        const uintptr_t plane = product_plane<Bounds>(job.at, to.member, int(at.row), int(at.col), to.plane);
        for (int index = int(threadIdx.x); index < tile_bytes / per_unit; index += plane_threads) {
            const int unit_row = index % INTEGER_TILE, unit = index / INTEGER_TILE;
            if (at.row * INTEGER_TILE + unit_row < job.m) {
                int32_t values[per_unit];
                GEMM_UNROLL
                for (int e = 0; e < per_unit; ++e) {
                    values[e] = by_slot[unit * per_unit + e][unit_row];
                }
                store_unit<Bounds>(plane + unit_offset(unit_row, unit), values,
                                   job.moduli[Bounds ? 0 : to.plane / job.parts], job.adds);
            }
        }
        barrier();
    }
};

template <bool Bounds>
GEMM_KERNEL(plane_threads, 1)
void residue_gemm(const GEMM_GRID_CONSTANT plane_job job) {
    const tile_grid grid = grid_of_tiles(job.fill, job.m, job.n, INTEGER_TILE, INTEGER_TILE);
    const int64_t tiles = grid.rows * grid.cols * numbered_planes<Bounds>(job);
    for (int64_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        const tile_place at = place_tile<16>(tile, grid);
        if (plane_is_used<Bounds>(reread(job), at.matrix)) {
            plane_product<Bounds>::compute(reread(job), at);
        }
    }
}

} // namespace gemm_detail

#endif
