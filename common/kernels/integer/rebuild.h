// From residues back to C: the Chinese remainder theorem in exact limbs, one rounding, then alpha and beta.
#ifndef CROSSGEMM_KERNELS_INTEGER_REBUILD_H
#define CROSSGEMM_KERNELS_INTEGER_REBUILD_H

#include "result.h"
#include "vectors.h"

namespace gemm_detail {

// Exact, without a conversion instruction, for |x| below 2^31.
GEMM_DEVICE double as_double(int32_t x) {
    return from_bits(uint64_t{0x43300000} << 32 | (uint32_t(x) ^ 0x80000000U)) - (0x1p52 + 0x1p31);
}

// The integer of least magnitude that the limbs are congruent to, rounded. Every product here is exact, so
// fusing it with its sum changes nothing. Unless it `breaks_ties`, a near tie may go the wrong way.
template <int Limbs>
GEMM_DEVICE double centred(double (&limbs)[Limbs], const remainder_system &system, bool breaks_ties) {
    constexpr double base = double(int64_t{1} << limb_bits);
    double estimate = limbs[Limbs - 1];
    GEMM_UNROLL
    for (int i = Limbs - 2; i >= 0; --i) {
        estimate = estimate * base + limbs[i];
    }
    const double quotient = (estimate * system.inverse + rounder) - rounder;
    GEMM_UNROLL
    for (int i = 0; i < Limbs; ++i) {
        limbs[i] -= quotient * system.product_limbs[i];
    }
    // Two limbs are rounded only once, and no mode that breaks ties has four.
    if (Limbs == 3 && breaks_ties) {
        const double carry = (limbs[0] * (1 / base) + rounder) - rounder;
        const double low = limbs[0] - carry * base, middle = limbs[1] + carry;
        const double high = limbs[Limbs - 1] * base + middle,
                     lost = middle - (high - limbs[Limbs - 1] * base);
        // Where `high` was rounded, ties lie on multiples of the base, so only the sign of `low` matters.
        const double nudge = low > 0 ? base / 4 : low < 0 ? -base / 4 : 0;
        return high * base + (lost == 0 ? low : lost * base + nudge);
    }
    // Horner's rule, with each step's rounding error carried into the next.
    double value = limbs[Limbs - 1], lost = 0;
    GEMM_UNROLL
    for (int i = Limbs - 2; i >= 0; --i) {
        const double low = lost * base + limbs[i];
        const double sum = value * base + low;
        lost = low - (sum - value * base);
        value = sum;
    }
    return value;
}

// Finishes four slots of one row, of which `wanted` has a nonzero byte for each that is to be written.
template <class T, int Limbs>
GEMM_DEVICE void write_slots(const integer_job &job, const remainder_system &system, int level, int64_t row,
                             int64_t first_col, uint32_t wanted,
                             double (&limbs)[4][element<T>::parts][Limbs]) {
    constexpr int parts = element<T>::parts;
    const bool is_reproducible = job.reproducible_bits > 0;
    const row_range cols = filled_rows(transposed_fill(job.p.fill), job.p.n, row);
    const vector_scaling &of_row = job.scalings[row], *const of_cols = job.scalings + job.p.m;
    const int row_exponent = of_row.exponents[level];
    double products[4][parts] = {};
    bool writes[4];
    GEMM_UNROLL
    for (int slot = 0; slot < 4; ++slot) {
        const int64_t col = first_col + column_of_slot(slot);
        writes[slot] = cols.first <= col && col < cols.end && (wanted >> 8 * slot & 0xFF) != 0 &&
                       (!is_reproducible || (of_row.usable != 0 && of_cols[col].usable != 0));
        // The first half of this is exact for any integer, so a subnormal result is rounded only by the
        // second.
        const power_of_two unscale(-row_exponent - (writes[slot] ? of_cols[col].exponents[level] : 0));
        GEMM_UNROLL
        for (int part = 0; part < parts; ++part) {
            products[slot][part] = unscale(centred(limbs[slot][part], system, is_reproducible));
        }
    }
    if (job.findings->has_peaks != 0) {
        GEMM_UNROLL
        for (int slot = 0; slot < 4; ++slot) {
            const int64_t col = first_col + (writes[slot] ? column_of_slot(slot) : 0);
            for_each_peak_term<T>(job, row, col, of_row.peak_k, of_cols[col].peak_k,
                                  [&](const auto &a, const auto &b) { add_term(products[slot], a, b); });
        }
    }
    const entry_writer<T> writer(job);
    GEMM_UNROLL
    for (int slot = 0; slot < 4; ++slot) {
        if (writes[slot]) {
            writer.write(row, first_col + column_of_slot(slot), products[slot]);
        }
    }
}

// A block takes a sixteenth of a tile at a time, and a thread four slots of one row of that.
constexpr int rebuild_pieces = 16;

template <class T, int Limbs>
GEMM_DEVICE void rebuild_in(const integer_job &job, const remainder_system &system,
                            const integer_choice &choice) {
    constexpr int parts = element<T>::parts, group = 4;
    const uint32_t tiles = uint32_t(job.at.tiles_m * job.at.tiles_n);
    for (uint32_t item = blockIdx.x; item < tiles * rebuild_pieces; item += gridDim.x) {
        const int tile = int(item / rebuild_pieces), tile_row = tile % job.at.tiles_m,
                  tile_col = tile / job.at.tiles_m;
        const int word = int(item % rebuild_pieces * integer_threads + threadIdx.x);
        const int first_slot = word / (4 * INTEGER_TILE) * 16 + word % 4 * 4;
        const int64_t row = int64_t{tile_row} * INTEGER_TILE + word / 4 % INTEGER_TILE,
                      first_col = int64_t{tile_col} * INTEGER_TILE;
        const tile_fate fate = job.verdicts[tile].fate;
        if (!fill_covers(job.p.fill, tile_row, tile_col) || fate == TILE_NATIVE || row >= job.p.m ||
            first_col + column_of_slot(first_slot) >= job.p.n) {
            continue;
        }
        const uintptr_t from = product_plane<false>(job.at, tile_row, tile_col, 0) + 4 * uintptr_t(word);
        double limbs[4][parts][Limbs] = {};
        // The next group of moduli is on its way while this one is summed.
        uint32_t next[group][parts];
        const auto fetch = [&](int first) {
            GEMM_UNROLL
            for (int i = 0; i < group * parts; ++i) {
                next[i / parts][i % parts] =
                    first + i / parts < choice.moduli
                        ? load_global<uint32_t>(from + uintptr_t(first * parts + i) * tile_bytes)
                        : 0;
            }
        };
        fetch(0);
        GEMM_NO_UNROLL
        for (int first = 0; first < choice.moduli; first += group) {
            uint32_t words[group][parts];
            GEMM_MEMCPY(words, next, sizeof words);
            fetch(first + group);
            GEMM_UNROLL
            for (int i = 0; i < group; ++i) {
                if (first + i >= choice.moduli) {
                    break;
                }
                GEMM_UNROLL
                for (int e = 0; e < 4 * parts; ++e) {
                    const int slot = e / parts, part = e % parts;
                    const int32_t u = signed_byte(words[i][0], slot),
                                  v = signed_byte(words[i][parts - 1], slot);
                    const double residue = as_double(parts == 1 ? u : part == 0 ? u + v : u - v);
                    GEMM_UNROLL
                    for (int limb = 0; limb < Limbs; ++limb) {
                        limbs[slot][part][limb] += residue * system.weights[first + i][part][limb];
                    }
                }
            }
        }
        const uint32_t levels =
            fate == TILE_REPAIRED ? entry_levels_at(job, tile, int(row % INTEGER_TILE), first_slot) : 0;
        write_slots<T>(job, system, choice.level, row, first_col + column_of_slot(first_slot),
                       failing_bytes(levels, choice.level) ^ 0x80808080U, limbs);
    }
}

template <class T>
GEMM_DEVICE void rebuild_with(const integer_job &job, const moduli_tables &tables) {
    constexpr int least_limbs = sizeof(typename element<T>::scalar) == 8 ? 3 : 2;
    const integer_choice choice = *job.at.choice;
    // The fences take many microseconds, which pass unnoticed while the other blocks work.
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        publish_outcome(job, choice);
    }
    if (choice.moduli == 0) {
        return;
    }
    const remainder_system &system = tables.systems[choice.moduli - 1];
    if (system.limbs <= least_limbs) {
        rebuild_in<T, least_limbs>(job, system, choice);
    } else {
        rebuild_in<T, least_limbs + 1>(job, system, choice);
    }
}

} // namespace gemm_detail

#endif
