// The portable product: a block computes tiles of C from a ring of shared-memory stages.
//
// Contract: any sizes, leading dimensions, batch and grid; arrays aligned to one real scalar. Only C's m by n
// entries are written, each once, and with beta = 0 none is read. k = 0 reads neither A nor B.
#ifndef CROSSGEMM_KERNELS_TILED_H
#define CROSSGEMM_KERNELS_TILED_H

#include "batch.h"
#include "integer_layout.h"
#include "tile_copy.h"
#include "tiling.h"
#include <crossgemm/detail/warp.h>

namespace gemm_detail {

// `Choice::tiling` is a row of the tile table.
template <class T, class Choice, bool TransposedA, bool TransposedB>
struct tiled_product {
    static constexpr int tile_m = Choice::tiling.m, tile_n = Choice::tiling.n, tile_k = Choice::tiling.k;
    static constexpr int warps_m = Choice::tiling.warps_m, stages = Choice::tiling.stages;
    static constexpr int warp_m = tile_m / warps_m, warp_n = tile_n / Choice::tiling.warps_n;
    static constexpr int threads = warps_m * Choice::tiling.warps_n * GEMM_WARP_SIZE;

    using tile_a = gemm_tile<T, tile_m, tile_k, TransposedA ? GEMM_ROW_MAJOR : GEMM_COL_MAJOR,
                             TransposedA ? GEMM_CROSSWISE : GEMM_CONGRUOUS>;
    using tile_b = gemm_tile<T, tile_k, tile_n, TransposedB ? GEMM_ROW_MAJOR : GEMM_COL_MAJOR,
                             TransposedB ? GEMM_CONGRUOUS : GEMM_CROSSWISE>;
    struct stage {
        tile_a a;
        tile_b b;
    };
    using product =
        warp_product<atom_for<T, Choice::tiling.tf32>, tile_a, tile_b, warp_m, warp_n, Choice::tiling.depth>;
    using result = typename product::result;
    static constexpr int steps = tile_k / product::step;
    static_assert(tile_k % product::step == 0, "A tile's k must be a whole number of steps.");
    static_assert(stages >= 2, "One stage is filled while another is read.");
    static_assert(sizeof(stage) == (tile_m + tile_n) * tile_k * sizeof(T),
                  "The planner assumes unpadded tiles.");

    const gemm_problem &p;
    int lane, warp_row, warp_col;
    int64_t row, col; // of the tile in C
    int rows, cols;   // that the tile really has

    template <int CopyBytes>
    GEMM_DEVICE void accumulate(product &sums, uintptr_t a, uintptr_t b) const {
        stage *const ring = static_cast<stage *>(dynamic_shared());
        tile_copy<typename tile_a::detail_shape, TransposedA, threads, CopyBytes> copy_a(a, p.a.ld, row,
                                                                                         rows);
        tile_copy<typename tile_b::detail_shape, !TransposedB, threads, CopyBytes> copy_b(b, p.b.ld, col,
                                                                                          cols);
        // Past the end of k these only write zeros, which keeps branches out of the main loop.
        const auto fetch = [&](stage &into, int64_t k_left) {
            const int valid = k_left < 0 ? 0 : at_most(k_left, tile_k);
            copy_a.fetch(&into.a, valid);
            copy_b.fetch(&into.b, valid);
            commit_fetches();
        };
        const auto land = [&](stage &into) {
            copy_a.land(&into.a);
            copy_b.land(&into.b);
        };

        GEMM_NO_UNROLL
        for (int s = 0; s < stages - 1; ++s) {
            fetch(ring[s], p.k - s * tile_k);
            land(ring[s]);
        }
        await_fetches<stages - 2>();

        // conj(A) B is conj(A conj(B)), which spares the main loop one sign in three.
        const bool conjugate_b = p.a.conjugated != p.b.conjugated;
        // Fragments load one step ahead, across the barrier too, so that the matrix units never wait.
        int reading = 0, filling = stages - 1;
        typename product::fragments next;
        next.load(ring[0].a, ring[0].b, warp_row, warp_col, 0, lane);
        GEMM_NO_UNROLL
        for (int64_t k_left = p.k; k_left > 0; k_left -= tile_k) {
            GEMM_UNROLL
            for (int step = 0; step < steps; ++step) {
                const typename product::fragments current = next;
                if (step == 0) {
                    fetch(ring[filling], k_left - (stages - 1) * tile_k);
                }
                if (steps == 1) {
                    sums.add(current, false, conjugate_b);
                }
                if (step == steps - 1) {
                    land(ring[filling]);
                    await_fetches<stages - 2>();
                    filling = reading;
                    reading = reading == stages - 1 ? 0 : reading + 1;
                }
                next.load(ring[reading].a, ring[reading].b, warp_row, warp_col,
                          (step + 1) % steps * product::step, lane);
                if (steps > 1) {
                    sums.add(current, false, conjugate_b);
                }
            }
        }
        await_fetches<0>();
    }

    // Reads and writes C `Width` scalars at a time.
    template <int Width>
    GEMM_DEVICE void store(const product &sums, uintptr_t c) const {
        using real = typename element<result>::scalar;
        using access = packet<real, Width>;
        constexpr int parts = product::parts, accesses = product::lane_rows * parts / Width;
        // All reads of a group of columns come before its writes, so that their latencies overlap.
        constexpr int group =
            smaller(product::lane_cols, larger(1, 128 / (product::lane_rows * int(sizeof(result)))));
        const result alpha = scalar_of<result>(p.alpha), beta = scalar_of<result>(p.beta);
        const bool reads_c = !is_zero(beta);
        const auto for_each_access = [&](int first, auto visit) {
            GEMM_UNROLL
            for (int j = 0; j < group; ++j) {
                const int tile_col = warp_col + product::col(lane, first + j);
                const uintptr_t column =
                    c + (uintptr_t(col + tile_col) * uintptr_t(p.c.ld) + uintptr_t(row)) * sizeof(result);
                GEMM_UNROLL
                for (int i = 0; i < accesses; ++i) {
                    const int tile_row = warp_row + product::row(lane, i * Width / parts);
                    if (tile_row < rows && tile_col < cols) {
                        visit(j, i, column + uintptr_t(tile_row * parts + i * Width % parts) * sizeof(real));
                    }
                }
            }
        };

        GEMM_UNROLL
        for (int first = 0; first < product::lane_cols; first += group) {
            access memory[group][accesses] = {};
            if (reads_c) {
                for_each_access(first,
                                [&](int j, int i, uintptr_t at) { memory[j][i] = load_global<access>(at); });
            }
            result values[group][product::lane_rows];
            memcpy(values, memory, sizeof values);
            GEMM_UNROLL
            for (int j = 0; j < group; ++j) {
                GEMM_UNROLL
                for (int i = 0; i < product::lane_rows; ++i) {
                    values[j][i] =
                        plus(scaled(alpha, conjugated_if(p.a.conjugated, sums.value(i, first + j))),
                             scaled(beta, values[j][i]));
                }
            }
            memcpy(memory, values, sizeof values);
            for_each_access(first, [&](int j, int i, uintptr_t at) { store_global(at, memory[j][i]); });
        }
    }

    GEMM_DEVICE void compute_tile(int64_t matrix) const {
        product sums;
        if (p.k > 0) {
            const uintptr_t a = matrix_address<T>(p.a, matrix), b = matrix_address<T>(p.b, matrix);
            if (columns_aligned<T, 16>(a, p.a.ld, TransposedA ? p.k : p.m) &&
                columns_aligned<T, 16>(b, p.b.ld, TransposedB ? p.n : p.k)) {
                accumulate<16>(sums, a, b);
            } else {
                accumulate<sizeof(typename element<T>::scalar)>(sums, a, b);
            }
        }
        constexpr int real_bytes = int(sizeof(result)) / product::parts;
        constexpr int run_bytes = smaller(16, product::fragment_a::run * int(sizeof(result)));
        const uintptr_t c = matrix_address<result>(p.c, matrix);
        if (run_bytes > real_bytes && columns_aligned<result, run_bytes>(c, p.c.ld, p.m)) {
            store<run_bytes / real_bytes>(sums, c);
        } else {
            store<1>(sums, c);
        }
    }

    static constexpr int cell_m = INTEGER_CELL / tile_m, cell_n = INTEGER_CELL / tile_n,
                         cell_tiles = cell_m * cell_n;
    static_assert(sizeof(T) == 2 || cell_tiles > 0, "The integer path's cells must be whole tiles.");

    static GEMM_DEVICE tile_place place_in_cells([[maybe_unused]] const gemm_cell_list &list,
                                                 [[maybe_unused]] int64_t tile) {
        if constexpr (cell_tiles > 0) {
            const gemm_cell cell = list.cells[tile / cell_tiles];
            return {0, int64_t{cell.row} * cell_m + tile % cell_m,
                    int64_t{cell.col} * cell_n + tile / cell_m % cell_n};
        } else {
            return {};
        }
    }

    static GEMM_DEVICE void run(const gemm_problem &p) {
        const int warp = int(threadIdx.x / GEMM_WARP_SIZE);
        const int64_t tiles_m = (p.m + tile_m - 1) / tile_m, tiles_n = (p.n + tile_n - 1) / tile_n;
        const int64_t tiles =
            p.only != nullptr ? int64_t{p.only->count} * cell_tiles : tiles_m * tiles_n * p.batch;
        for (int64_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
            const tile_place place = p.only != nullptr
                                         ? place_in_cells(*p.only, tile)
                                         : place_tile<(tile_m < 128 ? 16 : 8)>(tile, tiles_m, tiles_n);
            const int64_t row = place.row * tile_m, col = place.col * tile_n;
            if (row >= p.m || col >= p.n) {
                continue;
            }
            const tiled_product block = {p,
                                         int(threadIdx.x % GEMM_WARP_SIZE),
                                         warp % warps_m * warp_m,
                                         warp / warps_m * warp_n,
                                         row,
                                         col,
                                         at_most(p.m - row, tile_m),
                                         at_most(p.n - col, tile_n)};
            block.compute_tile(place.matrix);
        }
    }
};

template <class Choice>
constexpr int tiled_threads = Choice::tiling.warps_m *Choice::tiling.warps_n *GEMM_WARP_SIZE;

template <class T, class Choice, bool TransposedA, bool TransposedB>
GEMM_KERNEL(tiled_threads<Choice>, Choice::tiling.resident)
void tiled_gemm(const GEMM_GRID_CONSTANT gemm_problem p) {
    if constexpr (Choice::tiling.first_arch <= GEMM_TARGET_ARCH &&
                  GEMM_TARGET_ARCH <= Choice::tiling.last_arch) {
        tiled_product<T, Choice, TransposedA, TransposedB>::run(p);
    }
}

} // namespace gemm_detail

#endif
