// The GEMM kernel for skinny and tiny matrices. Each worker, a warp or one lane, loads its operands straight
// into registers. The main loop has no barrier, and a block holds many tiles, of one matrix or of many.
//
// Contract: as tiled.h, but k is at least 1, and m, n, k and the count of tiles are below 2^30.
#ifndef CROSSGEMM_KERNELS_DIRECT_H
#define CROSSGEMM_KERNELS_DIRECT_H

#include "core/direct_runs.h"
#include "divisor.h"
#include "epilogue.h"
#include "shared_sum.h"

namespace gemm_detail {

// The problem comes last, so that a small product reads as few lines of the constant cache as possible.
struct direct_job {
    // Tiles run down bands of `band_rows` rows of tiles, so that a tall A stays in L2 from one column of
    // tiles to the next. blockIdx.y is the band.
    divisor band_rows, tiles_n, slices;
    uint32_t tiles_m;
    uint32_t tiles; // The tiles in one band of all split-k slices of all matrices.
    k_sharing sharing;
    bool stores_sums; // No epilogue is needed: C is no triangle, and alpha = 1 and beta = 0 are known.
    bool prefetches_c;
    direct_runs runs;
    gemm_problem p;
};

template <class TableRow>
using direct_sum =
    shared_sum<block_threads<TableRow>, TableRow::tiling.kind == TILING_WARP ? GEMM_WARP_SIZE : 1>;

template <class T, class TableRow>
struct direct_product {
    static constexpr bool by_warp = TableRow::tiling.kind == TILING_WARP;
    static constexpr int tile_m = TableRow::tiling.m, tile_n = TableRow::tiling.n,
                         depth = TableRow::tiling.depth;
    using result = typename element<T>::result;
    struct lane_atom : fma_atom<typename element<result>::scalar, 1, 1> {
        static GEMM_DEVICE auto prepare(typename element<T>::scalar x) {
            if constexpr (std::is_same_v<T, gemm_half>) {
                return convert_to_f32(x);
            } else if constexpr (std::is_same_v<T, gemm_bf16>) {
                return gemm_bf16_to_f32(x);
            } else {
                return x;
            }
        }
    };
    // A type with only a scalar FMA atom (sum_cols == 1) is widened to the f64 matrix instruction. With FMAs,
    // a warp would load more for each product than single lanes do.
    using warp_atom = std::conditional_t<atom_for<T, false>::sum_cols == 1,
                                         widened<typename element<T>::scalar, f64_atom>, atom_for<T, false>>;
    using atom = std::conditional_t<by_warp, warp_atom, lane_atom>;
    using product = warp_sums<atom, T, tile_m, tile_n, depth>;
    static constexpr int lane_rows = product::lane_rows, lane_cols = product::lane_cols;
    static_assert(product::step == TableRow::tiling.k && lane_rows * atom::row_lanes == tile_m &&
                      product::atoms_n * atom::col_lanes == tile_n,
                  "A tile must be whole instructions, and its k one step.");

    const direct_job &job;
    const direct_sum<TableRow> &sharing;
    int lane, tile_row, tile_col;

    // A warp's tile is contiguous. A lane's rows, columns and k are strided, so that loads coalesce.
    GEMM_DEVICE int row(int slot) const {
        return by_warp ? tile_row * tile_m + slot * atom::row_lanes + atom::lane_row(lane)
                       : tile_row + slot * int(job.tiles_m);
    }

    GEMM_DEVICE int col(int slot, int within) const {
        return by_warp ? tile_col * tile_n + slot * atom::col_lanes + within
                       : tile_col + slot * int(job.tiles_n.value);
    }

    GEMM_DEVICE int first_row_of_run() const {
        return tile_row * tile_m + (by_warp ? atom::lane_row(lane) * lane_rows : 0);
    }

    enum loading { SINGLY, ALONG_K, ACROSS_SLOTS };

    // Walks along k in one row of A, or column of B, for each slot.
    template <int Slots, bool Aligned, loading Loading>
    struct cursor {
        static constexpr int run_slots = Loading == ACROSS_SLOTS ? Slots : 1,
                             run_ks = Loading == ALONG_K ? K_RUN_LENGTH : 1;
        // A run stays in whole words until it is used, or each entry would take a register of its own.
        static constexpr int run_words = (run_slots * run_ks + 1) / 2;
        using run = std::conditional_t<Loading == SINGLY, T, packet<uint32_t, run_words>>;
        uintptr_t at[Slots], along_k;
        run loaded[Slots / run_slots][depth / run_ks];

        // Slots outside the matrix read its last row or column, which costs less than a guard.
        template <class Position>
        GEMM_DEVICE cursor(uintptr_t matrix, factor_pitch pitch, int extent, int k, Position position)
            : along_k(pitch.along_k) {
            GEMM_UNROLL
            for (int slot = 0; slot < Slots; ++slot) {
                at[slot] = matrix + uint32_t(k) * along_k +
                           uint32_t(smaller(position(slot), extent - 1)) * pitch.across;
            }
        }

        GEMM_DEVICE void take(int d, bool valid, int k_to_next) {
            GEMM_UNROLL
            for (int slot = 0; slot < Slots; slot += run_slots) {
                run &into = loaded[slot / run_slots][d / run_ks];
                if constexpr (Loading == SINGLY) {
                    into = load_entry_or_zero<T, Aligned>(at[slot], valid);
                } else if (d % run_ks == 0) {
                    into = {};
                    if (valid) {
                        into = load_global<run>(at[slot]);
                    }
                }
                at[slot] += uint32_t(k_to_next) * (Loading == ALONG_K ? sizeof(T) : along_k);
            }
        }

        GEMM_DEVICE void unpack(T (&values)[Slots][depth]) const {
            GEMM_UNROLL
            for (int i = 0; i < Slots * depth; ++i) {
                const int slot = i / depth, d = i % depth, item = slot % run_slots + d % run_ks;
                const run &from = loaded[slot / run_slots][d / run_ks];
                if constexpr (Loading == SINGLY) {
                    values[slot][d] = from;
                } else {
                    values[slot][d] = {uint16_t(from.item[item / 2] >> item % 2 * 16)};
                }
            }
        }
    };

    // With a short k, waiting for C would be much of a warp's time, so each lane prefetches one column into
    // L2.
    GEMM_DEVICE void prefetch_c(uint32_t output) const {
        const gemm_problem &p = job.p;
        const int column = tile_col * tile_n + lane, first = tile_row * tile_m;
        if (lane < tile_n && column < int(p.n) && sharing.rank == 0) {
            const uintptr_t start =
                matrix_address<result>(p.c, output) + uint32_t(column) * (uintptr_t(p.c.ld) * sizeof(result));
            constexpr int line_rows = 128 / int(sizeof(result));
            GEMM_UNROLL
            for (int offset = 0; offset < tile_m + line_rows; offset += line_rows) {
                prefetch_global(start + uint32_t(smaller(first + smaller(offset, tile_m - 1), int(p.m) - 1)) *
                                            sizeof(result));
            }
        }
    }

    template <bool Aligned, loading OfA = SINGLY, loading OfB = SINGLY>
    GEMM_DEVICE void accumulate(product &sums, const slice<T> &from, uint32_t output) const {
        const gemm_problem &p = job.p;
        // With runs along k, a lane's k are neighbours. Otherwise neighbouring lanes have neighbouring k.
        constexpr bool has_runs = OfA == ALONG_K || OfB == ALONG_K;
        const int first = by_warp || has_runs ? sharing.rank * product::step : sharing.rank;
        const int lane_k = atom::lane_k(lane) * (has_runs ? depth : 1);
        const int spacing = has_runs  ? 1
                            : by_warp ? atom::k_lanes
                                      : sharing.workers,
                  round = sharing.workers * product::step;
        cursor<lane_rows, Aligned, OfA> a(
            from.a, pitch_of<T>(p.a, p.a.transposed), int(p.m) - (OfA == ACROSS_SLOTS ? lane_rows - 1 : 0),
            first + lane_k, [&](int slot) { return OfA == ACROSS_SLOTS ? first_row_of_run() : row(slot); });
        cursor<product::atoms_n, Aligned, OfB> b(from.b, pitch_of<T>(p.b, !p.b.transposed), int(p.n),
                                                 first + lane_k,
                                                 [&](int slot) { return col(slot, atom::lane_col(lane)); });
        int k_left = int(from.k) - first;
        const auto load_round = [&] {
            GEMM_UNROLL
            for (int d = 0; d < depth; ++d) {
                const bool valid = d * spacing + lane_k < k_left;
                const int k_to_next = (by_warp || has_runs) && d == depth - 1 ? round - d * spacing : spacing;
                a.take(d, valid, k_to_next);
                b.take(d, valid, k_to_next);
            }
        };
        // The setup above is much of a small product's time, so it overlaps the end of the previous kernel.
        await_earlier_kernels();
        // With the loads at the end of the loop, the compiler cannot delay some of them behind the products.
        load_round();
        if (by_warp && job.prefetches_c) {
            prefetch_c(output);
        }
        GEMM_NO_UNROLL
        while (true) {
            T from_a[lane_rows][depth], from_b[product::atoms_n][depth];
            a.unpack(from_a);
            b.unpack(from_b);
            // conj(A) B is conj(A conj(B)).
            sums.add(from_a, from_b, false, p.a.conjugated != p.b.conjugated);
            k_left -= round;
            if (k_left <= 0) {
                break;
            }
            load_round();
        }
    }

    GEMM_DEVICE void accumulate_in_runs(product &sums, const slice<T> &from, uint32_t output) const {
        static_assert(depth % K_RUN_LENGTH == 0, "A lane's k must be whole runs.");
        if (job.runs == RUNS_ALONG_K) {
            return accumulate<true, ALONG_K, ALONG_K>(sums, from, output);
        }
        if constexpr (lane_rows > 1) {
            if (job.runs == RUNS_DOWN_ROWS) {
                return accumulate<true, ACROSS_SLOTS>(sums, from, output);
            }
            if (job.runs == RUNS_DOWN_ROWS_AND_ALONG_B) {
                return accumulate<true, ACROSS_SLOTS, ALONG_K>(sums, from, output);
            }
        }
        accumulate<true>(sums, from, output);
    }

    // Calls visit(j, column, the address of `first_row` in it) for each of the lane's columns of C. Stepping
    // from one to the next, which is further right, takes fewer instructions than working out each address.
    template <class Visit>
    GEMM_DEVICE void for_each_column(uintptr_t c, int first_row, Visit visit) const {
        const uintptr_t pitch = uintptr_t(job.p.c.ld) * sizeof(result);
        uintptr_t start = c + uint32_t(first_row) * sizeof(result);
        int previous = 0;
        GEMM_UNROLL
        for (int j = 0; j < lane_cols; ++j) {
            const int column = col(j / atom::sum_cols, atom::sum_col(lane, j % atom::sum_cols));
            start += uint32_t(column - previous) * pitch;
            previous = column;
            visit(j, column, start);
        }
    }

    GEMM_DEVICE void store_runs(result (&values)[lane_cols * lane_rows], uintptr_t c) const {
        using run = packet<result, lane_rows>;
        const gemm_problem &p = job.p;
        const auto for_each_run = [&](auto visit) {
            for_each_column(c, first_row_of_run(), [&](int j, int column, uintptr_t start) {
                if (column < int(p.n) && first_row_of_run() < int(p.m)) {
                    visit(j, start);
                }
            });
        };
        if (!job.stores_sums) {
            const epilogue<result> finish(p.alpha, p.beta);
            run old[lane_cols] = {};
            if (finish.reads_c()) {
                for_each_run([&](int j, uintptr_t at) { old[j] = load_global<run>(at); });
            }
            GEMM_UNROLL
            for (int i = 0; i < lane_cols * lane_rows; ++i) {
                values[i] = finish.with_old(finish.scaled(values[i], finish.uses_sums()),
                                            old[i / lane_rows].item[i % lane_rows]);
            }
        }
        for_each_run([&](int j, uintptr_t at) {
            run entries;
            GEMM_MEMCPY(&entries, values + j * lane_rows, sizeof entries);
            store_global(at, entries);
        });
    }

    // Calls visit(i, address, whether it is written) for each of the lane's entries.
    template <bool Full, class Visit>
    GEMM_DEVICE void for_each_entry(uintptr_t c, Visit visit) const {
        const gemm_problem &p = job.p;
        for_each_column(c, row(0), [&](int j, int column, uintptr_t start) {
            const row_range rows = filled_rows(Full ? GEMM_FULL : p.fill, p.m, column);
            GEMM_UNROLL
            for (int i = 0; i < lane_rows; ++i) {
                visit(j * lane_rows + i, start + uint32_t(row(i) - row(0)) * sizeof(result),
                      (Full || int(rows.first) <= row(i)) && row(i) < int(rows.end) && column < int(p.n));
            }
        });
    }

    // A small product spends much of its time fetching instructions, so the usual cases have short paths.
    GEMM_DEVICE void store(result (&values)[lane_cols * lane_rows], uintptr_t c) const {
        if constexpr (sizeof(T) == 2 && lane_rows > 1) {
            if (job.runs >= RUNS_DOWN_ROWS) {
                return store_runs(values, c);
            }
        }
        if (job.stores_sums && is_aligned<result>(c)) {
            for_each_entry<true>(c, [&](int i, uintptr_t at, bool inside) {
                if (inside) {
                    store_entry<result, true>(at, values[i]);
                }
            });
            return;
        }
        const epilogue<result> finish(job.p.alpha, job.p.beta);
        if (is_aligned<result>(c) && job.p.fill == GEMM_FULL && finish.uses_sums()) {
            update_entries<true>(finish, values, [&](auto visit) { for_each_entry<true>(c, visit); });
        } else {
            update_entries<false>(finish, values, [&](auto visit) { for_each_entry<false>(c, visit); });
        }
    }

    // A lane's tile is spread over all of C, so only a warp's can lie outside a triangle.
    GEMM_DEVICE bool meets_fill() const {
        const int offset = tile_row * tile_m - tile_col * tile_n;
        return !by_warp || fill_meets(job.p.fill, offset - (tile_n - 1), offset + (tile_m - 1));
    }

    GEMM_DEVICE void compute_tile(uint32_t output, bool exists) const {
        product sums;
        if (exists) {
            uint32_t matrix = output;
            const uint32_t index = job.slices.take_remainder(matrix);
            if (job.p.a.is_table || job.p.b.is_table) {
                await_earlier_kernels();
            }
            const slice<T> from(job.p, matrix, index);
            if constexpr (sizeof(T) == 2) {
                accumulate_in_runs(sums, from, output);
            } else if (is_aligned<T>(from.a | from.b)) {
                accumulate<true>(sums, from, output);
            } else if constexpr (element<T>::parts == 2) {
                accumulate<false>(sums, from, output);
            }
        }
        result values[lane_cols * lane_rows];
        GEMM_UNROLL
        for (int i = 0; i < lane_cols * lane_rows; ++i) {
            values[i] = conjugated_if(job.p.a.conjugated, sums.value(i % lane_rows, i / lane_rows));
        }
        sharing.add_up(values);
        if (exists && sharing.rank == 0) {
            store(values, matrix_address<result>(job.p.c, output));
        }
    }

    static GEMM_DEVICE void run(const direct_job &job) {
        const direct_sum<TableRow> sharing(job.sharing);
        const auto at_once = uint32_t(sharing.sums_in_block(job.sharing));
        for (uint32_t first = blockIdx.x * at_once; first < job.tiles; first += gridDim.x * at_once) {
            uint32_t index = first + uint32_t(sharing.sum_index);
            const bool is_below_count = index < job.tiles;
            const auto tile_row = int(job.band_rows.take_remainder(index) + blockIdx.y * job.band_rows.value);
            const bool exists = is_below_count && tile_row < int(job.tiles_m);
            const auto tile_col = int(job.tiles_n.take_remainder(index));
            const direct_product worker = {reread(job), sharing,
                                           by_warp ? int(reread_thread_index() % GEMM_WARP_SIZE) : 0,
                                           tile_row, tile_col};
            worker.compute_tile(index, exists && worker.meets_fill());
        }
    }
};

template <class T, class TableRow>
GEMM_KERNEL(block_threads<TableRow>, TableRow::tiling.resident)
void direct_gemm(const GEMM_GRID_CONSTANT direct_job job) {
    if constexpr (compiled_here<TableRow>) {
        direct_product<T, TableRow>::run(job);
    }
}

} // namespace gemm_detail

#endif
