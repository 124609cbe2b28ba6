// From residues back to C: the Chinese remainder theorem in exact limbs, one rounding, then alpha and beta.
#ifndef CROSSGEMM_KERNELS_INTEGER_REBUILD_H
#define CROSSGEMM_KERNELS_INTEGER_REBUILD_H

#include "result.h"
#include "tiles.h"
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

// The sums of some of the four slots that share a word of each plane.
template <int Slots, int Parts, int Limbs>
struct slot_sums {
    double limbs[Slots][Parts][Limbs];

    GEMM_DEVICE explicit slot_sums(const remainder_system &system) {
        GEMM_UNROLL
        for (int i = 0; i < Slots * Parts * Limbs; ++i) {
            limbs[i / Limbs / Parts][i / Limbs % Parts][i % Limbs] =
                system.first_limbs[i / Limbs % Parts][i % Limbs];
        }
    }

    // For complex data, the real part takes the sum of a modulus's two planes, and the other their
    // difference.
    static GEMM_DEVICE int32_t residue_of(const uint32_t (&words)[Parts], int first_slot, int slot, int part,
                                          int32_t bias) {
        // For complex data, this has both planes' bytes of two slots.
        const uint32_t word = Parts == 1 ? words[0]
                                         : permute_bytes(words[0], words[Parts - 1],
                                                         0x5140 + 0x2222 * uint32_t((first_slot + slot) / 2));
        const uint32_t signs = Parts == 1 ? 1U << 8 * slot : (part == 0 ? 0x0101U : 0xFF01U) << slot % 2 * 16;
        return dot4(word, signs, bias);
    }

    // A whole number's bits, read as a double, are a subnormal multiple of it. So a residue needs no
    // conversion.
    template <int Index = 0, int Most>
    GEMM_DEVICE void add(const uint32_t (&words)[Most][Parts], int first_slot, int moduli,
                         const remainder_system &system) {
        GEMM_UNROLL
        for (int e = 0; e < Slots * Parts; ++e) {
            const int slot = e / Parts, part = e % Parts;
            const double residue =
                from_bits(uint32_t(residue_of(words[Index], first_slot, slot, part, residue_bias)));
            GEMM_UNROLL
            for (int limb = 0; limb < Limbs; ++limb) {
                limbs[slot][part][limb] =
                    fma(residue, system.weights[Index][part][limb], limbs[slot][part][limb]);
            }
        }
        if constexpr (Index + 1 < Most) {
            if (Index + 1 < moduli) {
                add<Index + 1>(words, first_slot, moduli, system);
            }
        }
    }

    // This gives the same limbs with one f64 operation each. It reads the planes' words again, from the
    // cache.
    GEMM_DEVICE void sum_in_halves(uintptr_t from, int first_slot, int moduli,
                                   const remainder_system &system) {
        int32_t halves[Slots * Parts][Limbs][2] = {};
        GEMM_NO_UNROLL
        for (int index = 0; index < moduli; ++index, from += Parts * tile_bytes) {
            uint32_t words[Parts];
            GEMM_UNROLL
            for (int part = 0; part < Parts; ++part) {
                words[part] = load_global<uint32_t>(from + uintptr_t(part) * tile_bytes);
            }
            GEMM_UNROLL
            for (int e = 0; e < Slots * Parts; ++e) {
                const int32_t residue = residue_of(words, first_slot, e / Parts, e % Parts, 0);
                GEMM_UNROLL
                for (int i = 0; i < 2 * Limbs; ++i) {
                    halves[e][i / 2][i % 2] += residue * system.half_limbs[index][e % Parts][i / 2][i % 2];
                }
            }
        }
        GEMM_UNROLL
        for (int i = 0; i < Slots * Parts * Limbs; ++i) {
            const int32_t(&of_limb)[2] = halves[i / Limbs][i % Limbs];
            const int64_t limb = of_limb[1] * (int64_t{1} << limb_bits / 2) + of_limb[0];
            limbs[i / Limbs / Parts][i / Limbs % Parts][i % Limbs] =
                from_bits(gemm_detail_f64_bits(rounder * limb_unit) + uint64_t(limb)) - rounder * limb_unit;
        }
    }
};

// A block takes half of a tile's rows at a time. A thread has one row of that, and four slots of each unit.
constexpr int units_of_row = INTEGER_TILE / 16;

// These flags say which entries of a tile another kernel writes.
enum tile_gaps { NO_GAPS = 0, REPAIRED_ENTRIES = 1, UNENCODED_VECTORS = 2 };

template <class T, int Limbs, int Most>
class row_rebuilder {
    static constexpr int parts = element<T>::parts;
    // The limbs of this many slots fit the registers at once.
    static constexpr int slots = parts * Limbs > 6 ? 2 : 4;
    const integer_job &job;
    const integer_choice &choice;
    const remainder_system &system;
    const int tile, tile_row, tile_col, row_in_tile;
    const int64_t row, first_col;
    // Of the tile's columns, these are the ones that the fill has in this row.
    int first_filled, end_filled;

    GEMM_DEVICE const vector_scaling &of_col(int col) const { return (&col_scaling(job, first_col))[col]; }

    // Leaves out the entries that are repaired, and those of vectors that are not encoded.
    GEMM_DEVICE void find_wanted(bool (&wanted)[slots], int first_slot, tile_gaps gaps) const {
        GEMM_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            const int col = column_of_slot(first_slot) + column_of_slot(slot);
            wanted[slot] = first_filled <= col && col < end_filled;
        }
        if (gaps == NO_GAPS) {
            return;
        }
        const uint32_t failing =
            (gaps & REPAIRED_ENTRIES) != 0
                ? failing_bytes(entry_levels_at(job, tile, row_in_tile, first_slot / 4 * 4), choice.level) >>
                      first_slot % 4 * 8
                : 0;
        GEMM_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            wanted[slot] = wanted[slot] && (failing >> 8 * slot & 0xFF) == 0 &&
                           ((gaps & UNENCODED_VECTORS) == 0 ||
                            of_col(column_of_slot(first_slot + slot)).kind == VECTOR_ENCODED);
        }
    }

    GEMM_DEVICE void finish_slots(const uint32_t (&words)[Most][parts], uintptr_t from, int first_slot,
                                  tile_gaps gaps, int row_exponent) const {
        const int first = column_of_slot(first_slot);
        const auto distance = [](int slot) { return column_of_slot(slot); };
        bool wanted[slots];
        find_wanted(wanted, first_slot, gaps);
        entry_writer<T>(job).prefetch(row, first_col + first, wanted, distance);
        const vector_scaling *const cols = &of_col(first);
        int col_exponents[slots];
        GEMM_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            col_exponents[slot] = wanted[slot] ? cols[distance(slot)].exponents[choice.level] : 0;
        }
        slot_sums<slots, parts, Limbs> sums(system);
        const int within_word = slots == 4 ? 0 : first_slot % 4;
        if (job.spares_f64) {
            sums.sum_in_halves(from, within_word, choice.moduli, system);
        } else {
            sums.add(words, within_word, choice.moduli, system);
        }
        double products[slots][parts];
        GEMM_UNROLL
        for (int i = 0; i < slots * parts; ++i) {
            // The first half of this is exact wherever the result is not 0, so a subnormal one is rounded
            // only once.
            const power_of_two unscale(-limb_unit_exponent - row_exponent - col_exponents[i / parts]);
            products[i / parts][i % parts] =
                unscale(centred(sums.limbs[i / parts][i % parts], system, job.reproducible_bits > 0));
        }
        if (choice.has_peaks != 0) {
            GEMM_UNROLL
            for (int slot = 0; slot < slots; ++slot) {
                const int col = wanted[slot] ? first + distance(slot) : 0;
                for_each_peak_term<T>(job, row, first_col + col, job.scalings[row].peak_k, of_col(col).peak_k,
                                      [&](const auto &a, const auto &b) { add_term(products[slot], a, b); });
            }
        }
        entry_writer<T>(job).write(row, first_col + first, products, wanted, distance);
    }

  public:
    GEMM_DEVICE row_rebuilder(const integer_job &given, const integer_choice &chosen,
                              const remainder_system &of_moduli, uint32_t half_tile)
        : job(given), choice(chosen), system(of_moduli), tile(int(half_tile / 2)),
          tile_row(tile % job.at.tiles_m), tile_col(tile / job.at.tiles_m),
          row_in_tile(int(half_tile % 2 * (INTEGER_TILE / 2) + threadIdx.x / 4)),
          row(int64_t{tile_row} * INTEGER_TILE + row_in_tile), first_col(int64_t{tile_col} * INTEGER_TILE) {
        const row_range cols = filled_rows(transposed_fill(job.p.fill), job.p.n, row);
        first_filled = at_most(cols.first - first_col, INTEGER_TILE);
        end_filled = row < job.p.m ? at_most(cols.end - first_col, INTEGER_TILE) : 0;
    }

    GEMM_DEVICE void rebuild(int first_unit) const {
        if (first_filled >= end_filled || end_filled <= 0) {
            return;
        }
        tile_gaps gaps = NO_GAPS;
        if (choice.has_ranges != 0 || choice.repairs > 0 || job.reproducible_bits > 0) {
            const tile_method method = job.verdicts[tile].method;
            if (method >= TILE_LISTED || job.scalings[row].kind != VECTOR_ENCODED) {
                return;
            }
            gaps = tile_gaps(
                (method == TILE_REPAIRED ? REPAIRED_ENTRIES : NO_GAPS) |
                (tile_panels(job, tile_row, tile_col).is_all_encoded() ? NO_GAPS : UNENCODED_VECTORS));
        }
        const int row_exponent = job.scalings[row].exponents[choice.level];
        uintptr_t from = product_plane<false>(job.at, blockIdx.y, tile_row, tile_col, 0) +
                         unit_offset(row_in_tile, first_unit) + threadIdx.x % 4 * 4;
        GEMM_NO_UNROLL
        for (int unit = first_unit; unit < first_unit + job.rebuilt_units;
             ++unit, from += unit_offset(0, 1)) {
            const int first_slot = 16 * unit + int(threadIdx.x % 4 * 4);
            if (column_of_slot(first_slot) >= end_filled) {
                continue;
            }
            // A wait for one load is a wait for most of those after it, so all of them come first.
            uint32_t words[Most][parts];
            GEMM_UNROLL
            for (int plane = 0; plane < Most * parts; ++plane) {
                words[plane / parts][plane % parts] =
                    plane / parts < choice.moduli
                        ? load_global<uint32_t>(from + uintptr_t(plane) * tile_bytes)
                        : 0;
            }
            GEMM_NO_UNROLL
            for (int done = 0; done < 4; done += slots) {
                finish_slots(words, from, first_slot + done, gaps, row_exponent);
            }
        }
    }
};

template <class T, int Limbs, int Most>
GEMM_DEVICE void rebuild_in(const integer_job &job, const remainder_system &system,
                            const integer_choice &choice) {
    constexpr uint32_t units_of_tile = 2 * units_of_row;
    for (uint32_t unit = job.first_tile * units_of_tile + blockIdx.x * uint32_t(job.rebuilt_units);
         unit < job.end_tile * units_of_tile; unit += gridDim.x * uint32_t(job.rebuilt_units)) {
        row_rebuilder<T, Limbs, Most>(job, choice, system, unit / units_of_row)
            .rebuild(int(unit % units_of_row));
    }
}

template <class T, int Most>
GEMM_DEVICE void rebuild_with(const integer_job &job, const moduli_tables &tables) {
    constexpr int least_limbs = sizeof(typename element<T>::scalar) == 8 ? 3 : 2;
    integer_choice choice = *job.at.choice;
    choice.moduli = warp_uniform(choice.moduli);
    choice.level = warp_uniform(choice.level);
    // The fences take many microseconds, which pass unnoticed while the other blocks work.
    if (blockIdx.x + blockIdx.y + threadIdx.x + job.first_tile == 0) {
        publish_outcome(job, job.at.members);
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
