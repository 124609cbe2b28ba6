// From residues back to C: the Chinese remainder theorem in exact limbs, one rounding, then alpha and beta.
#ifndef CROSSGEMM_KERNELS_INTEGER_REBUILD_H
#define CROSSGEMM_KERNELS_INTEGER_REBUILD_H

#include "job.h"
#include "kernels/epilogue.h"

namespace gemm_detail {

// Exact, without a conversion instruction, for |x| below 2^31.
GEMM_DEVICE double as_double(int32_t x) {
    return from_bits(uint64_t{0x43300000} << 32 | (uint32_t(x) ^ 0x80000000U)) - (0x1p52 + 0x1p31);
}

// The integer of least magnitude that the limbs are congruent to, rounded. Every product here is exact, so
// fusing it with its sum changes nothing.
template <int Limbs>
GEMM_DEVICE double centred(double (&limbs)[Limbs], const remainder_system &system) {
    constexpr double base = double(int64_t{1} << limb_bits);
    double estimate = limbs[Limbs - 1];
    GEMM_UNROLL
    for (int i = Limbs - 2; i >= 0; --i) {
        estimate = estimate * base + limbs[i];
    }
    const double quotient = (estimate * system.inverse + 0x1.8p52) - 0x1.8p52;
    // Horner's rule, with each step's rounding error carried into the next.
    double value = limbs[Limbs - 1] - quotient * system.product_limbs[Limbs - 1], lost = 0;
    GEMM_UNROLL
    for (int i = Limbs - 2; i >= 0; --i) {
        const double low = lost * base + (limbs[i] - quotient * system.product_limbs[i]);
        const double sum = value * base + low;
        lost = low - (sum - value * base);
        value = sum;
    }
    return value;
}

// The epilogue computes in double, so that an f32 entry is rounded only once.
template <class T>
using wide_entry = std::conditional_t<element<T>::parts == 2, gemm_complex<double>, double>;

template <class T>
GEMM_DEVICE void write_entry(const gemm_problem &p, const epilogue<T, wide_entry<T>> &finish, int64_t row,
                             int64_t col, const double (&product)[element<T>::parts]) {
    using scalar = typename element<T>::scalar;
    const uintptr_t at = reinterpret_cast<uintptr_t>(p.c.data) + uintptr_t(col * p.c.ld + row) * sizeof(T);

    wide_entry<T> value;
    GEMM_MEMCPY(&value, product, sizeof value);
    if (!finish.alpha_is_one()) {
        value = finish.scaled(value, finish.uses_sums());
    }
    if constexpr (element<T>::parts == 1) {
        if (finish.reads_c()) {
            value = finish.with_old(value, load_global<T>(at));
        }
        store_global(at, scalar(value));
    } else {
        if (finish.reads_c()) {
            const T old = load_entry<T, false>(at);
            value = finish.with_old(value, {old.re, old.im});
        }
        const T entry = {scalar(value.re), scalar(value.im)};
        is_aligned<T>(at) ? store_entry<T, true>(at, entry) : store_entry<T, false>(at, entry);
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
        if (!fill_covers(job.p.fill, tile_row, tile_col) || int(job.required_levels[tile]) > choice.level ||
            row >= job.p.m || first_col + column_of_slot(first_slot) >= job.p.n) {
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
        const epilogue<T, wide_entry<T>> finish(job.p.alpha, job.p.beta);
        const row_range cols = filled_rows(transposed_fill(job.p.fill), job.p.n, row);
        const int row_exponent = job.scalings[row].exponents[choice.level];
        GEMM_UNROLL
        for (int slot = 0; slot < 4; ++slot) {
            const int64_t col = first_col + column_of_slot(first_slot + slot);
            if (cols.first <= col && col < cols.end) {
                // The first half of this is exact for any integer, so a subnormal result is rounded only by
                // the second.
                const power_of_two unscale(-row_exponent -
                                           job.scalings[job.p.m + col].exponents[choice.level]);
                double product[parts];
                GEMM_UNROLL
                for (int part = 0; part < parts; ++part) {
                    product[part] = unscale(centred(limbs[slot][part], system));
                }
                write_entry<T>(job.p, finish, row, col, product);
            }
        }
    }
}

// Adds the chunk to its call's outcome. The stamp is void meanwhile, since a graph may run the call again
// while the host is reading.
GEMM_DEVICE void publish_outcome(const integer_job &job, const integer_choice &choice) {
    integer_outcome &slot = *job.receipt.slot;
    const integer_outcome before = job.receipt.chunks > 1 ? slot : integer_outcome{};
    slot.stamp = 0;
    fence_for_host();
    slot.tiles = before.tiles + filled_count(job.p.fill, job.at.tiles_m, job.at.tiles_n);
    slot.native_tiles = before.native_tiles + choice.native.count;
    slot.moduli = larger(before.moduli, choice.moduli);
    fence_for_host();
    slot.stamp = outcome_stamp(&job.receipt);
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
    const remainder_system &system = tables.systems[choice.level];
    if (system.limbs == least_limbs) {
        rebuild_in<T, least_limbs>(job, system, choice);
    } else {
        rebuild_in<T, least_limbs + 1>(job, system, choice);
    }
}

} // namespace gemm_detail

#endif
