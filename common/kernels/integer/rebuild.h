// From residues back to C: the Chinese remainder theorem in exact limbs, one rounding, then alpha and beta.
#ifndef CROSSGEMM_KERNELS_INTEGER_REBUILD_H
#define CROSSGEMM_KERNELS_INTEGER_REBUILD_H

#include "result.h"
#include "vectors.h"

namespace gemm_detail {

// The integer of least magnitude that the limbs are congruent to, rounded, in their unit. Every product here
// is exact, so fusing it with its sum changes nothing. Unless it `breaks_ties`, a near tie may go the wrong
// way.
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
        const double carry = (limbs[0] * (1 / base) + rounder * limb_unit) - rounder * limb_unit;
        const double low = limbs[0] - carry * base, middle = limbs[1] + carry;
        const double high = limbs[Limbs - 1] * base + middle,
                     lost = middle - (high - limbs[Limbs - 1] * base);
        // Where `high` was rounded, ties lie on multiples of the base, so only the sign of `low` matters.
        const double nudge = low > 0 ? base / 4 * limb_unit : low < 0 ? -base / 4 * limb_unit : 0;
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

// A whole number's bits, read as a double, are a subnormal multiple of it. So a residue needs no conversion.
template <int Parts, int Limbs>
GEMM_DEVICE void add_residues(double (&limbs)[4][Parts][Limbs], const uint32_t (&words)[Parts],
                              const double (&weights)[2][most_limbs]) {
    // Each of these has both planes' bytes of two slots.
    const uint32_t pairs[2] = {permute_bytes(words[0], words[Parts - 1], 0x5140),
                               permute_bytes(words[0], words[Parts - 1], 0x7362)};
    GEMM_UNROLL
    for (int e = 0; e < 4 * Parts; ++e) {
        const int slot = e / Parts, part = e % Parts;
        const uint32_t signs = Parts == 1 ? 1U << 8 * slot : (part == 0 ? 0x0101U : 0xFF01U) << slot % 2 * 16;
        const double residue =
            from_bits(uint32_t(dot4(Parts == 1 ? words[0] : pairs[slot / 2], signs, residue_bias)));
        GEMM_UNROLL
        for (int limb = 0; limb < Limbs; ++limb) {
            limbs[slot][part][limb] = fma(residue, weights[part][limb], limbs[slot][part][limb]);
        }
    }
}

// Rebuilds the integers of the four slots whose residues start at `from`. They are times limb_unit.
template <int Limbs, int Most, int Parts>
GEMM_DEVICE void rebuild_slots(double (&integers)[4][Parts], uintptr_t from, int moduli,
                               const remainder_system &system, bool breaks_ties) {
    // This many moduli are on their way while one is summed.
    constexpr int ahead = 6;
    uint32_t words[ahead][Parts] = {};
    double limbs[4][Parts][Limbs];
    GEMM_UNROLL
    for (int i = 0; i < 4 * Parts * Limbs; ++i) {
        limbs[i / Limbs / Parts][i / Limbs % Parts][i % Limbs] =
            system.first_limbs[i / Limbs % Parts][i % Limbs];
    }
    GEMM_UNROLL
    for (int i = -ahead; i < Most; ++i) {
        if (i >= 0 && i < moduli) {
            add_residues(limbs, words[i % ahead], system.weights[i]);
        }
        GEMM_UNROLL
        for (int part = 0; part < Parts; ++part) {
            if (i + ahead < Most && i + ahead < moduli) {
                words[(i + ahead) % ahead][part] =
                    load_global<uint32_t>(from + uintptr_t((i + ahead) * Parts + part) * tile_bytes);
            }
        }
    }
    GEMM_UNROLL
    for (int i = 0; i < 4 * Parts; ++i) {
        integers[i / Parts][i % Parts] = centred(limbs[i / Parts][i % Parts], system, breaks_ties);
    }
}

// A block takes an eighth of a tile at a time. A thread has one row of that, and four slots of each unit.
constexpr int rebuild_pieces = 8, units_of_piece = 2;

template <class T, int Limbs, int Most>
class row_rebuilder {
    static constexpr int parts = element<T>::parts;
    const integer_job &job;
    const integer_choice &choice;
    const entry_writer<T> writer;
    const int tile, tile_row, tile_col, row_in_tile;
    const int64_t row, first_col;
    // Of the tile's columns, these are the ones that the fill has in this row.
    int first_filled, end_filled;

    GEMM_DEVICE const vector_scaling &of_col(int col) const { return col_scaling(job, first_col + col); }

    // Leaves out what the repair, or write_non_finite, is to write.
    GEMM_DEVICE void find_wanted(bool (&wanted)[4], int first_slot, tile_fate fate) const {
        const uint32_t failing =
            fate == TILE_REPAIRED
                ? failing_bytes(entry_levels_at(job, tile, row_in_tile, first_slot), choice.level)
                : 0;
        GEMM_UNROLL
        for (int slot = 0; slot < 4; ++slot) {
            const int col = column_of_slot(first_slot) + column_of_slot(slot);
            wanted[slot] =
                first_filled <= col && col < end_filled && (failing >> 8 * slot & 0xFF) == 0 &&
                (fate != TILE_SPOILT || (job.scalings[row].usable != 0 && of_col(col).usable != 0));
        }
    }

    GEMM_DEVICE void finish_slots(int first_slot, tile_fate fate, int row_exponent,
                                  const remainder_system &system) const {
        const int first = column_of_slot(first_slot);
        bool wanted[4];
        find_wanted(wanted, first_slot, fate);
        int col_exponents[4];
        GEMM_UNROLL
        for (int slot = 0; slot < 4; ++slot) {
            col_exponents[slot] =
                wanted[slot] ? of_col(first + column_of_slot(slot)).exponents[choice.level] : 0;
            writer.prefetch(row, first_col + first + column_of_slot(slot), wanted[slot]);
        }
        double products[4][parts];
        rebuild_slots<Limbs, Most>(products,
                                   product_plane<false>(job.at, tile_row, tile_col, 0) +
                                       unit_offset(row_in_tile, first_slot / 16) + uintptr_t(first_slot % 16),
                                   choice.moduli, system, job.reproducible_bits > 0);
        GEMM_UNROLL
        for (int i = 0; i < 4 * parts; ++i) {
            // The first half of this is exact wherever the result is not 0, so a subnormal one is rounded
            // only once.
            const power_of_two unscale(-limb_unit_exponent - row_exponent - col_exponents[i / parts]);
            products[i / parts][i % parts] = unscale(products[i / parts][i % parts]);
        }
        if (choice.has_peaks != 0) {
            GEMM_UNROLL
            for (int slot = 0; slot < 4; ++slot) {
                const int col = wanted[slot] ? first + column_of_slot(slot) : 0;
                for_each_peak_term<T>(job, row, first_col + col, job.scalings[row].peak_k, of_col(col).peak_k,
                                      [&](const auto &a, const auto &b) { add_term(products[slot], a, b); });
            }
        }
        writer.write(row, first_col + first, products, wanted, [](int slot) { return column_of_slot(slot); });
    }

  public:
    GEMM_DEVICE row_rebuilder(const integer_job &given, const integer_choice &chosen, uint32_t item)
        : job(given), choice(chosen), writer(job), tile(int(item / rebuild_pieces)),
          tile_row(tile % job.at.tiles_m), tile_col(tile / job.at.tiles_m),
          row_in_tile(int(item % 2 * (INTEGER_TILE / 2) + threadIdx.x / 4)),
          row(int64_t{tile_row} * INTEGER_TILE + row_in_tile), first_col(int64_t{tile_col} * INTEGER_TILE) {
        const row_range cols = filled_rows(transposed_fill(job.p.fill), job.p.n, row);
        first_filled = at_most(cols.first - first_col, INTEGER_TILE);
        end_filled = row < job.p.m ? at_most(cols.end - first_col, INTEGER_TILE) : 0;
    }

    GEMM_DEVICE void rebuild(int first_unit, const remainder_system &system) const {
        if (first_filled >= end_filled || end_filled <= 0) {
            return;
        }
        const tile_fate fate = job.reproducible_bits > 0
                                   ? (tile_is_spoilt(job, tile_row, tile_col) ? TILE_SPOILT : TILE_REBUILT)
                               : choice.native.count + choice.repairs == 0 ? TILE_REBUILT
                                                                           : job.verdicts[tile].fate;
        const int row_exponent = job.scalings[row].exponents[choice.level];
        GEMM_NO_UNROLL
        for (int unit = first_unit; unit < first_unit + units_of_piece && fate != TILE_NATIVE; ++unit) {
            const int first_slot = 16 * unit + int(threadIdx.x % 4 * 4);
            if (column_of_slot(first_slot) < end_filled) {
                finish_slots(first_slot, fate, row_exponent, system);
            }
        }
    }
};

template <class T, int Limbs, int Most>
GEMM_DEVICE void rebuild_in(const integer_job &job, const remainder_system &system,
                            const integer_choice &choice) {
    const uint32_t items = uint32_t(job.at.tiles_m * job.at.tiles_n) * rebuild_pieces;
    for (uint32_t item = blockIdx.x; item < items; item += gridDim.x) {
        row_rebuilder<T, Limbs, Most>(job, choice, item)
            .rebuild(int(item % rebuild_pieces / 2 * units_of_piece), system);
    }
}

template <class T, int Most>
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
        rebuild_in<T, least_limbs, smaller(Most, most_moduli_in(element<T>::parts == 2, least_limbs))>(
            job, system, choice);
    } else {
        rebuild_in<T, least_limbs + 1, Most>(job, system, choice);
    }
}

} // namespace gemm_detail

#endif
