// The portable GEMM kernel: a block computes tiles of C through a multistage pipeline in shared memory.
//
// Contract: any sizes, leading dimensions, batch and grid; arrays aligned to one real scalar. Only the
// entries of C's fill are written, each once, and with beta = 0 none is read. k = 0 reads neither A nor B.
#ifndef CROSSGEMM_KERNELS_TILED_H
#define CROSSGEMM_KERNELS_TILED_H

#include "core/integer_layout.h"
#include "epilogue.h"
#include "table_row.h"
#include "three_products.h"
#include "tile_copy.h"
#include <crossgemm/detail/warp.h>

namespace gemm_detail {

struct tiled_job {
    gemm_problem p;
    tile_grid grid;
    int64_t tiles; // The tiles of all split-k slices of all matrices.
};

template <class T, class TableRow, bool TransposedA, bool TransposedB>
struct tiled_product {
    static constexpr int tile_m = TableRow::tiling.m, tile_n = TableRow::tiling.n,
                         tile_k = TableRow::tiling.k;
    static constexpr int warps_m = TableRow::tiling.warps_m, stages = TableRow::tiling.stages;
    static constexpr int warp_m = tile_m / warps_m, warp_n = tile_n / TableRow::tiling.warps_n;
    static constexpr int threads = block_threads<TableRow>;
    // Whether the next tile's first stages are fetched while the current tile is stored.
    static constexpr bool prefetches_tile = has_async_copy && TILING_IS_LARGE(TableRow::tiling);

    static constexpr bool skips_outside_warps =
        TILING_SKIPS_OUTSIDE_WARPS(TableRow::tiling) && has_async_copy;

    using tile_a = gemm_tile<T, tile_m, tile_k, TransposedA ? GEMM_ROW_MAJOR : GEMM_COL_MAJOR,
                             TransposedA ? GEMM_CROSSWISE : GEMM_CONGRUOUS>;
    using tile_b = gemm_tile<T, tile_k, tile_n, TransposedB ? GEMM_ROW_MAJOR : GEMM_COL_MAJOR,
                             TransposedB ? GEMM_CONGRUOUS : GEMM_CROSSWISE>;
    struct stage {
        tile_a a;
        tile_b b;
    };
    static constexpr int depth = TableRow::tiling.depth;
    using widest_atom = std::conditional_t<TableRow::tiling.kind == TILING_FMA, fma_atom<float, 8, 4>,
                                           atom_for<T, TableRow::tiling.kind == TILING_TF32>>;
    static constexpr int real_depth = TableRow::tiling.kind == TILING_3M ? depth : depth * element<T>::parts;
    using atom = std::conditional_t<real_depth % widest_atom::depth == 0, widest_atom,
                                    typename shallowest<widest_atom>::type>;
    using product = warp_product<atom, tile_a, tile_b, warp_m, warp_n, depth,
                                 std::conditional_t<TableRow::tiling.kind == TILING_3M,
                                                    three_product_sums<atom, T, warp_m, warp_n, depth>,
                                                    warp_sums<atom, T, warp_m, warp_n, depth>>>;
    using result = typename product::result;
    static constexpr int steps = tile_k / product::step;
    static_assert(tile_k % product::step == 0, "A tile's k must be a whole number of steps.");
    static constexpr int bursts = TableRow::tiling.bursts;
    static_assert(1 <= bursts && bursts <= steps, "A step holds one burst at most.");
    // Whether fetches past the end of k are skipped. With several bursts, the branches would cost too much.
    static constexpr bool skips_last_fetches = prefetches_tile && bursts == 1;
    static_assert(larger(tile_m, tile_n) % smaller(tile_m, tile_n) == 0,
                  "A triangle is cut into squares of tiles.");
    static_assert(stages >= 2, "One stage is filled while another is read.");
    static_assert(sizeof(stage) == (tile_m + tile_n) * tile_k * sizeof(T),
                  "The planner assumes unpadded tiles.");

    struct tile {
        int64_t row, col;
        int64_t output;     // The index of the matrix or split-k slice of C, or negative for no tile.
        k_range range = {}; // It has one only if it is in the integer path's list, or a factor is triangular.
    };

    const gemm_problem &p;
    unsigned thread;
    int lane, warp_row, warp_col;
    int64_t row, col, output;
    int rows, cols; // The tile's rows and columns that lie within C.
    k_range range;

    GEMM_DEVICE tiled_product(const gemm_problem &problem, tile where)
        : p(problem), thread(reread_thread_index()), lane(int(thread % GEMM_WARP_SIZE)),
          warp_row(warp_position(where) % warps_m * warp_m),
          warp_col(warp_position(where) / warps_m * warp_n), row(where.row), col(where.col),
          output(where.output), rows(at_most(p.m - row, tile_m)), cols(at_most(p.n - col, tile_n)),
          range(where.range) {}

    // A warp's index decides which matrix unit it uses. Its position in the tile rotates from tile to tile,
    // so that the warps which lie outside C are spread evenly over the units.
    GEMM_DEVICE int warp_position(tile where) const {
        const uint32_t rotation =
            skips_outside_warps
                ? (uint32_t(where.output) + uint32_t(where.row + where.col) / 16) * 0x9E3779B9U >> 29
                : 0;
        return int((thread / GEMM_WARP_SIZE + rotation) % (threads / GEMM_WARP_SIZE));
    }

    static GEMM_DEVICE stage *buffers() { return static_cast<stage *>(dynamic_shared()); }

    // Loads successive tiles of A and B into the pipeline's stages.
    template <int CopyBytes>
    struct loader {
        tile_copy<typename tile_a::detail_shape, TransposedA, threads, CopyBytes> a;
        tile_copy<typename tile_b::detail_shape, !TransposedB, threads, CopyBytes> b;

        GEMM_DEVICE loader(const tiled_product &block, const slice<T> &from)
            : a(from.a, block.p.a.ld, block.row, block.rows, block.thread),
              b(from.b, block.p.b.ld, block.col, block.cols, block.thread) {}

        // Past the end of k this only writes zeros.
        GEMM_DEVICE void fetch(stage &into, int64_t k_left, int burst = 0, int of = 1) {
            const int valid = k_left < 0 ? 0 : at_most(k_left, tile_k);
            a.fetch(&into.a, valid, burst, of);
            b.fetch(&into.b, valid, burst, of);
            if (burst == of - 1) {
                commit_fetches();
            }
        }

        GEMM_DEVICE void land(stage &into) const {
            a.land(&into.a);
            b.land(&into.b);
        }
    };

    template <int Bytes>
    GEMM_DEVICE bool operands_aligned(const slice<T> &from) const {
        return columns_aligned<T, Bytes>(from.a, p.a.ld, TransposedA ? p.k : p.m) &&
               columns_aligned<T, Bytes>(from.b, p.b.ld, TransposedB ? p.n : p.k);
    }

    // Calls use(loader, k), with the widest copies that the operands' alignment allows.
    template <class Use>
    GEMM_DEVICE void with_loader(Use use) const {
        const int64_t matrix = p.slices == 1 ? output : uint32_t(output) / uint32_t(p.slices);
        slice<T> from(p, matrix, output - matrix * p.slices);
        if (sizeof(T) > 2 && (p.only != nullptr || p.terms != ALL_TERMS)) {
            from.narrow(p, output - matrix * p.slices, range);
        }
        if (operands_aligned<16>(from)) {
            return use(loader<16>(*this, from), from.k);
        }
        // An asynchronous copy takes at least 4 bytes, which is a pair of 16-bit entries.
        if constexpr (sizeof(T) == 2) {
            if (operands_aligned<4>(from)) {
                return use(loader<4>(*this, from), from.k);
            }
        }
        use(loader<sizeof(typename element<T>::scalar)>(*this, from), from.k);
    }

    template <class Feed>
    static GEMM_DEVICE void fill_pipeline(Feed &operands, int64_t k) {
        GEMM_NO_UNROLL
        for (int s = 0; s < stages - 1; ++s) {
            operands.fetch(buffers()[s], k - s * tile_k);
            operands.land(buffers()[s]);
        }
    }

    // With a short k, waiting for C would be much of a tile's time, so C is prefetched into L2.
    GEMM_DEVICE void prefetch_c() const {
        constexpr int line_rows = smaller(tile_m, 128 / int(sizeof(result))), lines = tile_m / line_rows;
        const uintptr_t c = matrix_address<result>(p.c, output);
        GEMM_NO_UNROLL
        for (int i = int(thread); i < lines * cols; i += threads) {
            if (i % lines * line_rows < rows) {
                prefetch_global(c + uintptr_t((col + i / lines) * p.c.ld + row + i % lines * line_rows) *
                                        sizeof(result));
            }
        }
    }

    // The main loop of a warp outside C, which does its share of the copies and meets the same barriers.
    template <class Feed>
    static GEMM_DEVICE void only_copy(Feed &operands, int64_t k) {
        GEMM_NO_UNROLL
        for (int filling = stages - 1; k > 0;
             k -= tile_k, filling = filling == stages - 1 ? 0 : filling + 1) {
            operands.fetch(buffers()[filling], k - (stages - 1) * tile_k);
            await_fetches<stages - 2>();
        }
        await_fetches<0>();
    }

    template <class Feed>
    GEMM_DEVICE void accumulate(product &sums, Feed &operands, int64_t k) const {
        stage *const buffers = tiled_product::buffers();
        if constexpr (prefetches_tile) {
            operands.a.skip(stages - 1);
            operands.b.skip(stages - 1);
        } else {
            fill_pipeline(operands, k);
        }
        await_fetches<stages - 2>();

        if (skips_outside_warps && (warp_row >= rows || warp_col >= cols)) {
            only_copy(operands, k);
            return;
        }

        // conj(A) B = conj(A conj(B)), so the main loop never conjugates A: the epilogue conjugates the sums.
        const bool conjugate_b = p.a.conjugated != p.b.conjugated;
        // Fragments load one step ahead, across the barrier too, so that the matrix units never wait.
        int reading = 0, filling = stages - 1;
        typename product::fragments next;
        next.load(buffers[0].a, buffers[0].b, warp_row, warp_col, 0, lane);
        GEMM_NO_UNROLL
        for (int64_t k_left = k; k_left > 0; k_left -= tile_k) {
            GEMM_UNROLL
            for (int step = 0; step < steps; ++step) {
                const typename product::fragments current = next;
                if (step == 0 && skips_last_fetches && k_left <= (stages - 1) * tile_k) {
                    commit_fetches();
                } else if (step < bursts) {
                    operands.fetch(buffers[filling], k_left - (stages - 1) * tile_k, step, bursts);
                }
                if (steps == 1) {
                    sums.add(current, false, conjugate_b);
                }
                if (step == steps - 1) {
                    operands.land(buffers[filling]);
                    await_fetches<stages - 2>();
                    filling = reading;
                    reading = reading == stages - 1 ? 0 : reading + 1;
                }
                next.load(buffers[reading].a, buffers[reading].b, warp_row, warp_col,
                          (step + 1) % steps * product::step, lane);
                if (steps > 1) {
                    sums.add(current, false, conjugate_b);
                }
            }
        }
        await_fetches<0>();
    }

    // Reads and writes C `Width` scalars at a time. Without `Scales`, C is just the sums. Only Width = 1
    // handles a tile that crosses a triangle's diagonal, and an alpha of 0.
    template <int Width, bool Scales = true>
    GEMM_DEVICE void store(const product &sums, const epilogue<result> &finish, const diagonal_band &band,
                           uintptr_t c) const {
        using real = typename element<result>::scalar;
        using access = packet<real, Width>;
        constexpr int parts = product::parts, lane_rows = product::lane_rows,
                      accesses = lane_rows * parts / Width;
        // All reads of a group of columns come before its writes, so that their latencies overlap.
        constexpr int group = smaller(product::lane_cols, larger(1, 128 / (lane_rows * int(sizeof(result)))));
        const auto for_each_access = [&](int first, auto visit) {
            GEMM_UNROLL
            for (int j = 0; j < group; ++j) {
                const int tile_col = warp_col + product::col(lane, first + j);
                const uintptr_t column =
                    c + (uintptr_t(col + tile_col) * uintptr_t(p.c.ld) + uintptr_t(row)) * sizeof(result);
                GEMM_UNROLL
                for (int i = 0; i < accesses; ++i) {
                    const int tile_row = warp_row + product::row(lane, i * Width / parts);
                    if (tile_row < rows && tile_col < cols &&
                        (Width > 1 || band.covers(tile_row, tile_col))) {
                        visit(j, i, column + uintptr_t(tile_row * parts + i * Width % parts) * sizeof(real));
                    }
                }
            }
        };

        GEMM_UNROLL
        for (int first = 0; first < product::lane_cols; first += group) {
            access memory[group][accesses] = {};
            if (Scales && finish.reads_c()) {
                for_each_access(first,
                                [&](int j, int i, uintptr_t at) { memory[j][i] = load_global<access>(at); });
            }
            result values[group * lane_rows];
            GEMM_MEMCPY(values, memory, sizeof values);
            GEMM_UNROLL
            for (int i = 0; i < group * lane_rows; ++i) {
                const result sum =
                    conjugated_if(p.a.conjugated, sums.value(i % lane_rows, first + i / lane_rows));
                values[i] =
                    Scales ? finish.with_old(finish.scaled(sum, Width > 1 || finish.uses_sums()), values[i])
                           : sum;
            }
            GEMM_MEMCPY(memory, values, sizeof values);
            for_each_access(first, [&](int j, int i, uintptr_t at) { store_global(at, memory[j][i]); });
        }
    }

    GEMM_DEVICE void store(const product &sums) const {
        constexpr int real_bytes = int(sizeof(result)) / product::parts;
        constexpr int run_bytes = smaller(16, product::fragment_a::run * int(sizeof(result)));
        const uintptr_t c = matrix_address<result>(p.c, output);
        const epilogue<result> finish(p.alpha, p.beta);
        const diagonal_band band(p.fill, row, col);
        if (run_bytes == real_bytes || !columns_aligned<result, run_bytes>(c, p.c.ld, p.m) ||
            !band.covers_all(tile_m, tile_n) || !finish.uses_sums()) {
            store<1>(sums, finish, band, c);
        } else if (prefetches_tile && finish.alpha_is_one() && !finish.reads_c()) {
            store<run_bytes / real_bytes, false>(sums, finish, band, c);
        } else {
            store<run_bytes / real_bytes>(sums, finish, band, c);
        }
    }

    static constexpr int listed_m = INTEGER_TILE / tile_m, listed_n = INTEGER_TILE / tile_n,
                         tiles_per_listed = listed_m * listed_n;
    static_assert(sizeof(T) == 2 || tiles_per_listed > 0, "An integer tile must be a whole number of these.");

    static GEMM_DEVICE tile tile_in_list([[maybe_unused]] const tile_list &list,
                                         [[maybe_unused]] uint32_t index) {
        if constexpr (tiles_per_listed > 0) {
            const uint32_t slice = index / tiles_per_listed / uint32_t(list.count);
            const listed_tile listed = list.tiles[index / tiles_per_listed - slice * uint32_t(list.count)];
            return {(int64_t{listed.row} * listed_m + index % listed_m) * tile_m,
                    (int64_t{listed.col} * listed_n + index / listed_m % listed_n) * tile_n, slice,
                    listed.range};
        } else {
            return {};
        }
    }

    // Finds tile `index` in the integer path's lists, of which each matrix has one. The upper 32 bits of
    // `index` say which list, and the lower 32 which tile in it.
    static GEMM_DEVICE bool take_listed(const gemm_problem &p, int64_t &index, tile &taken) {
        for (; index >> 32 < p.batch; index += int64_t{1} << 32) {
            const tile_list list = p.only[index >> 32];
            const auto tiles = uint32_t(p.slices) * uint32_t(list.count) * tiles_per_listed;
            if (uint32_t(index) < tiles) {
                taken = tile_in_list(list, uint32_t(index));
                taken.output += index >> 32;
                return true;
            }
            index -= tiles;
        }
        return false;
    }

    // The tiles with the most terms come first, so that the last to start are soon done.
    static GEMM_DEVICE tile tile_beside_triangle(const tiled_job &job, uint32_t index) {
        const bool by_rows = job.p.terms <= TERMS_FROM_ROW,
                   ends_there = job.p.terms == TERMS_TO_ROW || job.p.terms == TERMS_TO_COL;
        const auto lines = uint32_t(by_rows ? job.grid.rows : job.grid.cols),
                   length = uint32_t(by_rows ? job.grid.cols : job.grid.rows);
        const uint32_t line = ends_there ? lines - 1 - index / length : index / length,
                       within = index % length;
        const int size = by_rows ? tile_m : tile_n, first = int(line) * size;
        return {int64_t{by_rows ? line : within} * tile_m,
                int64_t{by_rows ? within : line} * tile_n,
                0,
                {ends_there ? 0 : first, ends_there ? first + size : int(job.p.k)}};
    }

    // Gives the block's next tile that has entries to compute, from `index` on, and advances `index` past it.
    static GEMM_DEVICE tile take_tile(const tiled_job &job, int64_t &index) {
        const gemm_problem &p = job.p;
        tile taken = {};
        while (p.only != nullptr ? take_listed(p, index, taken) : index < job.tiles) {
            if (sizeof(T) > 2 && p.terms != ALL_TERMS) {
                taken = tile_beside_triangle(job, uint32_t(index));
            } else if (p.only == nullptr) {
                const tile_place place = place_tile<(tile_m < 128 ? 16 : 8)>(index, job.grid);
                taken = {place.row * tile_m, place.col * tile_n, place.matrix};
            }
            index += gridDim.x;
            const int64_t row = taken.row, col = taken.col;
            if (row < p.m && col < p.n &&
                fill_meets(p.fill, row - col - (tile_n - 1), row - col + (tile_m - 1))) {
                return taken;
            }
        }
        return {0, 0, -1};
    }

    static GEMM_DEVICE tile start_tile(const tiled_job &job, int64_t &index) {
        const tile next = take_tile(reread(job), index);
        // Finding the first tile is slow enough to be worth overlapping with the end of the previous kernel.
        if (!job.p.is_independent) {
            await_earlier_kernels();
        }
        if (prefetches_tile && next.output >= 0 && job.p.k > 0) {
            tiled_product(reread(job).p, next).with_loader([](auto operands, int64_t k) {
                fill_pipeline(operands, k);
            });
        }
        return next;
    }

    GEMM_DEVICE void multiply(product &sums) const {
        if (p.k > 0) {
            if (p.k <= SHORT_K && epilogue<result>(p.alpha, p.beta).reads_c()) {
                prefetch_c();
            }
            with_loader([&](auto operands, int64_t k) { accumulate(sums, operands, k); });
        }
    }

    // Computes a single tile, with no prefetch of a next one. The kernel for groups uses this.
    static GEMM_DEVICE void compute(const gemm_problem &p, tile where) {
        if (prefetches_tile && p.k > 0) {
            tiled_product(p, where).with_loader([](auto operands, int64_t k) { fill_pipeline(operands, k); });
        }
        product sums;
        tiled_product(p, where).multiply(sums);
        tiled_product(p, where).store(sums);
    }

    static GEMM_DEVICE void run(const tiled_job &job) {
        int64_t index = blockIdx.x;
        tile next = prefetches_tile ? start_tile(job, index) : tile{};
        while (true) {
            const tile current = prefetches_tile ? next : start_tile(job, index);
            if (current.output < 0) {
                return;
            }
            product sums;
            tiled_product(reread(job).p, current).multiply(sums);
            if constexpr (prefetches_tile) {
                next = start_tile(job, index);
            }
            tiled_product(reread(job).p, current).store(sums);
        }
    }
};

template <class T, class TableRow, bool TransposedA, bool TransposedB>
GEMM_KERNEL(block_threads<TableRow>, TableRow::tiling.resident)
void tiled_gemm(const GEMM_GRID_CONSTANT tiled_job job) {
    if constexpr (compiled_here<TableRow>) {
        if (job.p.only != nullptr) {
            await_earlier_kernels();
        }
        tiled_product<T, TableRow, TransposedA, TransposedB>::run(job);
        // The next kernel waits only for this one, which therefore must not end before the previous one.
        if (job.p.is_independent && blockIdx.x == gridDim.x - 1) {
            await_earlier_kernels();
        }
    }
}

} // namespace gemm_detail

#endif
