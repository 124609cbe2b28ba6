// From residues back to C: the Chinese remainder theorem in exact limbs, one rounding, then alpha and beta.
#ifndef CROSSGEMM_KERNELS_INTEGER_REBUILD_H
#define CROSSGEMM_KERNELS_INTEGER_REBUILD_H

#include "result.h"

namespace gemm_detail {

// Reduces the number in the limbs modulo P, to within P / 2 of zero, and rounds it to a double. All products
// are exact, so fused multiply-adds change nothing. Unless it `breaks_ties`, a near tie may go either way.
template <int Limbs>
GEMM_DEVICE double reduced_and_rounded(double (&limbs)[Limbs], const crt_system &system, bool breaks_ties) {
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
    // Only three limbs need this: two are rounded just once anyway, and REPRODUCIBLE never has four.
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

// The sums of residues times their weights, for two or all of the four entries that share a word of a plane.
template <int Slots, int Parts, int Limbs>
struct slot_sums {
    double limbs[Slots][Parts][Limbs];

    GEMM_DEVICE explicit slot_sums(const crt_system &system) {
        GEMM_UNROLL
        for (int i = 0; i < Slots * Parts * Limbs; ++i) {
            limbs[i / Limbs / Parts][i / Limbs % Parts][i % Limbs] =
                system.first_limbs[i / Limbs % Parts][i % Limbs];
        }
    }

    // A complex entry's real part takes the sum of a modulus's two planes, its imaginary their difference.
    static GEMM_DEVICE int32_t residue_of(const uint32_t (&words)[Parts], int first_slot, int slot, int part,
                                          int32_t bias) {
        // For complex data, this has both planes' bytes of two slots.
        const uint32_t word = Parts == 1 ? words[0]
                                         : permute_bytes(words[0], words[Parts - 1],
                                                         0x5140 + 0x2222 * uint32_t((first_slot + slot) / 2));
        const uint32_t signs = Parts == 1 ? 1U << 8 * slot : (part == 0 ? 0x0101U : 0xFF01U) << slot % 2 * 16;
        return dot4(word, signs, bias);
    }

    // A residue needs no conversion: its bits, read as a double, are the residue times 2^-1074.
    // The first `Usual` moduli need no test, since the weights of those that are not in use are 0.
    template <int Usual, int Index = 0, int Most>
    GEMM_DEVICE void add(const uint32_t (&words)[Most][Parts], int first_slot, int moduli,
                         const crt_system &system) {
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
            if (Index + 1 < Usual || Index + 1 < moduli) {
                add<Usual, Index + 1>(words, first_slot, moduli, system);
            }
        }
    }

    // Gives the same limbs as `add` in integer arithmetic. It reads the planes' words again, from the cache.
    GEMM_DEVICE void sum_in_halves(uintptr_t from, int first_slot, int moduli, const crt_system &system) {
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

// A block takes a band of a tile's rows at a time. A thread has one row of that, and four slots of each
// packet.
constexpr int rebuild_threads = 128, band_rows = rebuild_threads / 4,
              bands_of_tile = INTEGER_TILE / band_rows;
constexpr int packets_of_row = INTEGER_TILE / 16;

// These flags say which entries of a tile another kernel writes.
enum skipped_entries { SKIPS_NONE = 0, SKIPS_REPAIRED = 1, SKIPS_UNENCODED = 2 };

// The count of moduli is at most `Most`, and at least `Usual` unless there is a tolerance.
template <class T, int Limbs, int Usual, int Most>
class row_rebuilder {
    static constexpr int parts = element<T>::parts;
    // The limbs of this many slots fit the registers at once.
    static constexpr int slots = parts * Limbs > 6 ? 2 : 4;
    const integer_job &job;
    const integer_choice &choice;
    const crt_system &system;
    const int tile_row, tile_col, tile, row_in_tile;
    const int64_t row, first_col;
    // The columns of the tile that the fill includes in this row.
    int first_filled, end_filled;

    GEMM_DEVICE const vector_scaling &of_col(int col) const {
        return (job.operands[1].scalings + first_col)[col];
    }

    // Leaves out the entries that are repaired, and those of vectors that are not encoded.
    GEMM_DEVICE void find_wanted(bool (&wanted)[slots], int first_slot, skipped_entries skipped) const {
        GEMM_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            const int col = column_of_slot(first_slot) + column_of_slot(slot);
            wanted[slot] = first_filled <= col && col < end_filled;
        }
        if (skipped == SKIPS_NONE) {
            return;
        }
        const uint32_t failing =
            (skipped & SKIPS_REPAIRED) != 0
                ? failing_bytes(entry_levels_at(job, tile, row_in_tile, first_slot / 4 * 4), choice.level) >>
                      first_slot % 4 * 8
                : 0;
        GEMM_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            wanted[slot] = wanted[slot] && (failing >> 8 * slot & 0xFF) == 0 &&
                           ((skipped & SKIPS_UNENCODED) == 0 ||
                            of_col(column_of_slot(first_slot + slot)).kind == VECTOR_ENCODED);
        }
    }

    GEMM_DEVICE void finish_slots(const uint32_t (&words)[Most][parts], uintptr_t from, int first_slot,
                                  skipped_entries skipped, int row_exponent) const {
        const int first = column_of_slot(first_slot);
        const auto distance = [](int slot) { return column_of_slot(slot); };
        bool wanted[slots];
        find_wanted(wanted, first_slot, skipped);
        entry_writer<T>(job).prefetch(row, first_col + first, wanted, distance);
        const vector_scaling *const cols = &of_col(first);
        int col_exponents[slots];
        GEMM_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            col_exponents[slot] = wanted[slot] ? cols[distance(slot)].exponents[choice.level] : 0;
        }
        slot_sums<slots, parts, Limbs> sums(system);
        const int within_word = slots == 4 ? 0 : first_slot % 4;
        if (job.operands.rules.avoids_f64) {
            sums.sum_in_halves(from, within_word, choice.moduli, system);
        } else {
            sums.template add<Usual>(words, within_word, choice.moduli, system);
        }
        double products[slots][parts];
        // With the branch outside the loop, the entries' chains of operations overlap.
        const auto round_all = [&](bool breaks_ties) {
            GEMM_UNROLL
            for (int i = 0; i < slots * parts; ++i) {
                products[i / parts][i % parts] =
                    reduced_and_rounded(sums.limbs[i / parts][i % parts], system, breaks_ties);
            }
        };
        Limbs == 3 && job.operands.rules.reproducible_bits > 0 ? round_all(true) : round_all(false);
        GEMM_UNROLL
        for (int i = 0; i < slots * parts; ++i) {
            // Multiplying by unscale's first factor is exact unless the result is 0, so nothing rounds twice.
            const power_of_two unscale(-limb_unit_exponent - row_exponent - col_exponents[i / parts]);
            products[i / parts][i % parts] = unscale(products[i / parts][i % parts]);
        }
        if (choice.has_outliers != 0) {
            GEMM_UNROLL
            for (int slot = 0; slot < slots; ++slot) {
                const int col = wanted[slot] ? first + distance(slot) : 0;
                for_each_outlier_term<T>(
                    job.operands, row, first_col + col, job.operands[0].scalings[row].outlier_k,
                    of_col(col).outlier_k,
                    [&](const auto &a, const auto &b) { add_term(products[slot], a, b); });
            }
        }
        entry_writer<T>(job).write(row, first_col + first, products, wanted, distance);
    }

  public:
    // `band` counts through the piece of C whose products the job has.
    GEMM_DEVICE row_rebuilder(const integer_job &given, const integer_choice &chosen,
                              const crt_system &of_moduli, uint32_t band)
        : job(given), choice(chosen), system(of_moduli),
          tile_row(job.first_tile_row + int(band / bands_of_tile) % job.products.tiles_m),
          tile_col(job.first_tile_col + int(band / bands_of_tile) / job.products.tiles_m),
          tile(tile_col * job.tiles_m + tile_row),
          row_in_tile(int(band % bands_of_tile * band_rows + threadIdx.x / 4)),
          row(int64_t{tile_row} * INTEGER_TILE + row_in_tile), first_col(int64_t{tile_col} * INTEGER_TILE) {
        const row_range cols = filled_rows(transposed_fill(job.p.fill), job.p.n, row);
        first_filled = at_most(cols.first - first_col, INTEGER_TILE);
        end_filled = row < job.p.m ? at_most(cols.end - first_col, INTEGER_TILE) : 0;
    }

    GEMM_DEVICE void rebuild(int first_packet) const {
        if (first_filled >= end_filled || end_filled <= 0) {
            return;
        }
        skipped_entries skipped = SKIPS_NONE;
        if (choice.has_ranges != 0 || choice.repairs > 0 || job.operands.rules.reproducible_bits > 0) {
            const tile_method method = job.statuses[tile].method;
            if (method >= TILE_SPARSE || job.operands[0].scalings[row].kind != VECTOR_ENCODED) {
                return;
            }
            skipped = skipped_entries(
                (method == TILE_REPAIRED ? SKIPS_REPAIRED : SKIPS_NONE) |
                (tile_panels(job, tile_row, tile_col).is_all_encoded() ? SKIPS_NONE : SKIPS_UNENCODED));
        }
        const int row_exponent = job.operands[0].scalings[row].exponents[choice.level];
        uintptr_t from = job.products.address<false>(blockIdx.y, tile_row - job.first_tile_row,
                                                     tile_col - job.first_tile_col, 0) +
                         packet_offset(row_in_tile, first_packet) + threadIdx.x % 4 * 4;
        GEMM_NO_UNROLL
        for (int index = first_packet; index < first_packet + job.rebuilt_packets;
             ++index, from += packet_offset(0, 1)) {
            const int first_slot = 16 * index + int(threadIdx.x % 4 * 4);
            if (column_of_slot(first_slot) >= end_filled) {
                continue;
            }
            // All loads are issued before the first is used, so that their latencies overlap.
            uint32_t words[Most][parts];
            const auto load_words = [&](int unconditional) {
                GEMM_UNROLL
                for (int plane = 0; plane < Most * parts; ++plane) {
                    words[plane / parts][plane % parts] =
                        plane / parts < unconditional || plane / parts < choice.moduli
                            ? load_global<uint32_t>(from + uintptr_t(plane) * tile_bytes)
                            : 0;
                }
            };
            choice.moduli >= Usual ? load_words(Usual) : load_words(0);
            GEMM_NO_UNROLL
            for (int done = 0; done < 4; done += slots) {
                finish_slots(words, from, first_slot + done, skipped, row_exponent);
            }
        }
    }
};

template <class T, int Limbs, int Usual, int Most>
GEMM_DEVICE void rebuild_in(const integer_job &job, const crt_system &system, const integer_choice &choice) {
    constexpr uint32_t packets_of_tile = bands_of_tile * packets_of_row;
    const uint32_t end = uint32_t(job.products.tiles_m * job.products.tiles_n) * packets_of_tile;
    for (uint32_t index = blockIdx.x * uint32_t(job.rebuilt_packets); index < end;
         index += gridDim.x * uint32_t(job.rebuilt_packets)) {
        row_rebuilder<T, Limbs, Usual, Most>(job, choice, system, index / packets_of_row)
            .rebuild(int(index % packets_of_row));
    }
}

template <class T, int Usual, int Most>
GEMM_DEVICE void rebuild_with(const integer_job &job, const moduli_tables &tables) {
    constexpr int least_limbs = sizeof(typename element<T>::scalar) == 8 ? 3 : 2;
    integer_choice choice = *job.choice;
    choice.moduli = warp_uniform(choice.moduli);
    choice.level = warp_uniform(choice.level);
    // Publishing takes many microseconds of fences, which the other blocks' work hides here.
    if (blockIdx.x + blockIdx.y + threadIdx.x == 0 && job.first_tile_row + job.first_tile_col == 0) {
        publish_outcome(job, int(job.p.batch));
    }
    if (choice.moduli == 0) {
        return;
    }
    const crt_system &system = tables.systems[choice.moduli - 1];
    if (system.limbs <= least_limbs) {
        rebuild_in<T, least_limbs, Usual, smaller(Most, most_moduli_in(element<T>::parts == 2, least_limbs))>(
            job, system, choice);
    } else {
        rebuild_in<T, least_limbs + 1, Usual, Most>(job, system, choice);
    }
}

} // namespace gemm_detail

#endif
