// The epilogue of the wgmma kernel: how a warp's sums reach C.
//
// In its registers, a thread has pairs of floats from two columns. Written from there, every sector would be
// a request of its own, and a C that is not aligned would get only parts of sectors. So the sums pass through
// shared memory, a few columns in each round, and every access covers whole cache lines of C.
#ifndef CROSSGEMM_HOPPER_UPDATE_H
#define CROSSGEMM_HOPPER_UPDATE_H

#include "instructions.h"
#include "kernels/epilogue.h"

namespace gemm_detail {

// Rows, the leading dimension and the width count floats, of which an entry has `parts`.
template <int Width, bool MayBeComplex>
struct warp_update {
    using pair = gemm_complex<float>;
    static constexpr int columns = 16, round_columns = 4, rounds = columns / round_columns;
    static constexpr int line_floats = 32, lines = Width / line_floats, wide_unit = 4;
    static constexpr int scratch_bytes = round_columns * Width * int(sizeof(float));

    epilogue<pair> finish;
    uintptr_t matrix;
    int64_t ld;
    gemm_fill fill;
    int m, n, parts;
    int first_row, first_column;
    float *scratch;

    // The range of a column's floats that the fill covers, counted from the warp's first row.
    GEMM_DEVICE int first_filled(int column) const {
        return fill == GEMM_LOWER ? column * parts - first_row : 0;
    }

    GEMM_DEVICE int end_filled(int column) const {
        return column >= n ? 0 : (fill == GEMM_UPPER ? (column + 1) * parts : m) - first_row;
    }

    // The XOR swizzle starts each of a round's columns in different banks.
    GEMM_DEVICE float *scratch_at(int slot, int row) const {
        return scratch + slot * Width + (row ^ slot * 8);
    }

    GEMM_DEVICE void share_sums(int round, const float (&sums)[Width / 2]) const {
        const int lane = int(threadIdx.x % 32);
        GEMM_UNROLL
        for (int i = 0; i < 2; ++i) {
            if (round == 2 * i + lane / 16) {
                GEMM_UNROLL
                for (int j = 0; j < Width / 8; ++j) {
                    store_shared(scratch_at(lane / 4 % 4, j % 4 * 8 + lane % 4 * 2) + j / 4 * line_floats,
                                 pair{sums[4 * j + 2 * i], sums[4 * j + 2 * i + 1]});
                }
            }
        }
    }

    // Calls visit(i, its sums, its address, whether it is written) for each of the lane's units in a round. A
    // column's first cache line may start before the tile, and the lanes that this leaves idle take its last.
    template <int Unit, class Visit>
    GEMM_DEVICE void for_each_unit(int round, Visit visit) const {
        constexpr int line_lanes = line_floats / Unit;
        const int lane = int(threadIdx.x % 32);
        GEMM_UNROLL
        for (int i = 0; i < round_columns / Unit; ++i) {
            const int slot = i * Unit + lane / line_lanes,
                      column = first_column + round * round_columns + slot;
            const uintptr_t start = matrix + uintptr_t(column * ld + first_row) * sizeof(float);
            const int lead = lane % line_lanes * Unit - (int(start / sizeof(float) % line_floats) & -parts);
            const int least = first_filled(column) - lead, end = end_filled(column) - lead;
            GEMM_UNROLL
            for (int line = 0; line < lines; ++line) {
                const int offset = line == 0 && lead < 0 ? Width : line * line_floats;
                visit(i * lines + line, scratch_at(slot, lead) + offset,
                      start + uintptr_t(lead * int64_t{sizeof(float)}) + uintptr_t(offset) * sizeof(float),
                      (Unit > 1 || least <= offset) && offset < end);
            }
        }
    }

    GEMM_DEVICE packet<float, wide_unit> with_old(packet<float, wide_unit> sums,
                                                  packet<float, wide_unit> old) const {
        const pair low = finish.with_old({sums.item[0], sums.item[1]}, {old.item[0], old.item[1]}),
                   high = finish.with_old({sums.item[2], sums.item[3]}, {old.item[2], old.item[3]});
        return {{low.re, low.im, high.re, high.im}};
    }

    // The neighbouring lane has the other part of a complex entry. A real beta makes no use of it.
    GEMM_DEVICE packet<float, 1> with_old(packet<float, 1> sum, packet<float, 1> old) const {
        const float own = old.item[0],
                    other = MayBeComplex ? __uint_as_float(shuffle_xor(__float_as_uint(own), 1)) : 0;
        return {{MayBeComplex && threadIdx.x % 2 == 1 ? finish.with_old({0, sum.item[0]}, {other, own}).im
                                                      : finish.with_old({sum.item[0], 0}, {own, other}).re}};
    }

    // A lane reads and writes `Unit` floats at a time.
    template <int Unit, bool ReadsC>
    GEMM_DEVICE void update_in_units(const float (&sums)[Width / 2]) const {
        using unit = packet<float, Unit>;
        // As many rounds as the registers hold are read before any is written, so their latencies overlap.
        constexpr int together = Unit == 1 ? 1 : Width > 128 ? rounds / 2 : rounds;
        GEMM_NO_UNROLL
        for (int done = 0; done < rounds && first_column + done * round_columns < n; done += together) {
            unit values[together][round_columns / Unit * lines] = {};
            if constexpr (ReadsC) {
                GEMM_UNROLL
                for (int round = 0; round < together; ++round) {
                    for_each_unit<Unit>(done + round, [&](int i, const float *, uintptr_t at, bool inside) {
                        if (inside) {
                            values[round][i] = load_global<unit>(at);
                        }
                    });
                }
                // The addresses are computed again for the stores, since keeping them would spill.
                pin(done);
            }
            GEMM_UNROLL
            for (int round = 0; round < together; ++round) {
                share_sums(done + round, sums);
                __syncwarp();
                for_each_unit<Unit>(done + round, [&](int i, const float *own, uintptr_t, bool) {
                    const unit product = load_shared<unit>(own);
                    values[round][i] = ReadsC ? with_old(product, values[round][i]) : product;
                });
                // The barrier also stops the compiler from moving each load into its store's branch.
                __syncwarp();
                for_each_unit<Unit>(done + round, [&](int i, const float *, uintptr_t at, bool inside) {
                    if (inside) {
                        store_global(at, values[round][i]);
                    }
                });
            }
        }
    }

    // A thread's sums[4 j + 2 i + e] are in column lane / 4 + 8 i, and row lane % 4 * 2 + 8 j + e.
    GEMM_DEVICE void run(float (&sums)[Width / 2]) const {
        if (first_row >= m) {
            return;
        }
        if (!finish.alpha_is_one()) {
            GEMM_UNROLL
            for (int i = 0; i < Width / 2; i += 2) {
                const pair product = finish.scaled({sums[i], sums[i + 1]}, finish.uses_sums());
                sums[i] = product.re;
                sums[i + 1] = product.im;
            }
        }
        const bool meets_diagonal = first_filled(first_column + columns - 1) > 0 ||
                                    (fill == GEMM_UPPER && end_filled(first_column) < Width);
        if (!meets_diagonal && columns_aligned<float, 16>(matrix, ld, smaller(m - first_row, Width))) {
            finish.reads_c() ? update_in_units<wide_unit, true>(sums)
                             : update_in_units<wide_unit, false>(sums);
        } else {
            finish.reads_c() ? update_in_units<1, true>(sums) : update_in_units<1, false>(sums);
        }
    }
};

} // namespace gemm_detail

#endif
