// After survey.h and scale.h, this writes an operand's int8 planes: of small magnitudes for the certificate,
// or of residues.
#ifndef CROSSGEMM_KERNELS_INTEGER_ENCODE_H
#define CROSSGEMM_KERNELS_INTEGER_ENCODE_H

#include "vectors.h"

namespace gemm_detail {

GEMM_DEVICE void store_bytes(uintptr_t address, const uint32_t (&x)[8]) {
    store_global(address,
                 packet<uint32_t, 2>{{low_bytes(x[0], x[1], x[2], x[3]), low_bytes(x[4], x[5], x[6], x[7])}});
}

// An int8 kernel takes two panels together, over one range, so each is encoded over the range of both.
GEMM_DEVICE k_range encoded_range(const encoded_operand &x, const encoding_rules &rules, int panel) {
    const panel_summary own = x.panels[panel];
    const int partner = smaller(panel ^ 1, int(uint32_t(x.vectors - 1) / INTEGER_TILE));
    return panel_needs_planes(own, rules) ? joined_range(own.range, x.panels[partner].range) : empty_range();
}

// Says which vectors to encode: the first `count(side)` places have one, and `at(side, place)` gives it.
struct all_vectors {
    const operand_set &set;

    GEMM_DEVICE uint32_t count(int) const { return UINT32_MAX; }
    GEMM_DEVICE uint32_t at(int side, uint32_t place) const {
        return uint32_t(set[side].planes.first_panel * INTEGER_TILE) + place;
    }
};

// Calls `encode(reader, scaling, step, values)` for this thread's entries of the steps that the planes hold,
// with outliers set to zero. With `has_ranges`, it skips the steps in which a panel has only zeros.
template <class T, class Vectors, class Encode>
GEMM_DEVICE void for_each_step(const operand_set &set, Vectors vectors, bool has_ranges, Encode encode) {
    using reader = vector_reader<T>;
    const operand_planes &held = set[0].planes; // One launch encodes the same steps of both operands.
    set.for_each_group(reader::vectors, held.steps, [&](int side, uint32_t first, int step) {
        if (first >= vectors.count(side)) {
            return;
        }
        const auto own = uint32_t(reader::vector_in_group());
        const reader from(set[side], vectors.at(side, first + own) - own);
        if (!from.present) {
            return;
        }
        const int step_k = (held.first_step + step) * INTEGER_TILE;
        if (has_ranges) {
            const k_range needed = encoded_range(from.operand, set.rules, int(from.vector / INTEGER_TILE));
            if (step_k >= needed.end || step_k + INTEGER_TILE <= needed.first) {
                return;
            }
        }
        double values[reader::per_thread][reader::parts];
        from.read(values, step_k, set.rules.k);
        const vector_scaling &scaling = from.operand.scalings[from.vector];
        const auto to_outlier = uint32_t(scaling.outlier_k - from.first_of(step_k));
        if (to_outlier < reader::per_thread * reader::pitch) {
            GEMM_UNROLL
            for (int i = 0; i < reader::per_thread * reader::parts; ++i) {
                double &x = values[i / reader::parts][i % reader::parts];
                x = int(to_outlier) == i / reader::parts * reader::pitch ? 0 : x;
            }
        }
        if (scaling.kind == VECTOR_ENCODED) {
            encode(from, scaling, step, values);
        }
    });
}

// The certificate's magnitudes are rounded down, and clamped so that the sum of two parts fits an int8.
template <int Parts>
constexpr int most_units = Parts == 2 ? 63 : 127;

template <int Parts>
GEMM_DEVICE uint32_t whole_units(double x, const power_of_two &in_units) {
    constexpr double most = most_units<Parts>;
    const double units = in_units(magnitude(x));
    return uint32_t(units < most ? units : most);
}

// Stores `small(x)` of every number. For complex data the planes are re + im and re - im of those.
template <class T, class Small>
GEMM_DEVICE void store_sums_of_parts(const vector_reader<T> &from, int first_plane, int step,
                                     const double (&values)[8][element<T>::parts], Small small) {
    constexpr int parts = element<T>::parts;
    uint32_t sums[8], differences[8];
    GEMM_UNROLL
    for (int i = 0; i < 8; ++i) {
        const uint32_t re = small(values[i][0]), im = parts == 2 ? small(values[i][parts - 1]) : 0;
        sums[i] = re + im;
        differences[i] = re - im;
    }
    store_bytes(from.target(first_plane, step), sums);
    if (parts == 2) {
        store_bytes(from.target(first_plane + 1, step), differences);
    }
}

// The certificate's planes hold each magnitude over the vector's `unit`, rounded down, and, with
// `counts_terms`, a 1 for each nonzero.
template <class T>
GEMM_DEVICE void encode_magnitudes(const operand_set &set, bool has_ranges, bool counts_terms) {
    constexpr int parts = element<T>::parts;
    const auto encode = [&](const auto &from, const vector_scaling &scaling, int step, const auto &values) {
        const power_of_two in_units(-scaling.unit);
        store_sums_of_parts(from, 0, step, values, [&](double x) { return whole_units<parts>(x, in_units); });
        if (counts_terms) {
            store_sums_of_parts(from, parts, step, values, [](double x) { return x != 0 ? 1U : 0U; });
        }
    };
    for_each_step<T>(set, all_vectors{set}, has_ranges, encode);
}

// Gives the integer that adding `rounder` left in a double's low bits.
GEMM_DEVICE int64_t rounded_integer(double with_rounder) {
    return int64_t(gemm_detail_f64_bits(with_rounder) - 0x4338000000000000U);
}

// Adding 128 to every signed digit makes it an ordinary byte.
constexpr uint32_t digit_bias = 0x80808080U;

// Gives the integer nearest to x as signed digits in base 256, four to a word, so that dot4 can reduce it.
template <int Words>
GEMM_DEVICE void to_digits(uint32_t (&words)[Words], double x) {
    constexpr uint32_t bias = digit_bias;
    if constexpr (Words == 1) {
        words[0] = (uint32_t(rounded_integer(x + rounder)) + bias) ^ bias;
    } else {
        const double high = x * 0x1p-32 + rounder;
        const int64_t low = rounded_integer(x - (high - rounder) * 0x1p32 + rounder) + bias;
        const uint64_t upper = uint64_t(rounded_integer(high) + (low >> 32)) + (uint64_t{bias} << 32 | bias);
        words[0] = uint32_t(low) ^ bias;
        GEMM_UNROLL
        for (int i = 1; i < Words; ++i) {
            words[i] = uint32_t(upper >> 32 * (i - 1)) ^ bias;
        }
    }
}

// Gives what to_digits does for x times 2^exponent, with no f64 operation.
template <int Words>
GEMM_DEVICE void shift_to_digits(uint32_t (&words)[Words], double x, int exponent) {
    using whole = std::conditional_t<Words == 3, __uint128_t, uint64_t>;
    constexpr uint64_t hidden_bit = uint64_t{1} << 52;
    const uint64_t bits = gemm_detail_f64_bits(x);
    const uint64_t significand = bits % hidden_bit + (exponent_of(x) < -1022 ? 0 : hidden_bit);
    const int shift = larger(exponent_of(x), -1022) - 52 + exponent;
    // Doubling leaves at least one bit to round away, and a tie goes to the even neighbour.
    const int down = 1 + smaller(larger(-shift, 0), 54);
    const uint64_t odd = 2 * significand >> down & 1;
    const uint64_t rounded = (2 * significand + (uint64_t{1} << (down - 1)) - 1 + odd) >> down;
    const whole magnitude = whole{rounded} << smaller(larger(shift, 0), 32 * Words - 1);
    const whole biased = (bits >> 63 != 0 ? 0 - magnitude : magnitude) + ~whole{0} / UINT32_MAX * digit_bias;
    GEMM_UNROLL
    for (int i = 0; i < Words; ++i) {
        words[i] = uint32_t(biased >> 32 * i) ^ digit_bias;
    }
}

// For complex data a modulus has two planes: re + j im and re - j im, where j^2 = -1 modulo p. A residue is
// centred on zero, unless it `is_unsigned`: then (p - 1) / 2 is subtracted before the reduction, and added
// again after it.
template <int Count, int Parts, int Words>
GEMM_DEVICE void take_residues(uint32_t (&residues)[Parts][Count],
                               const uint32_t (&digits)[Count][Parts][Words], const modulus &p,
                               bool is_unsigned) {
    const int32_t start = is_unsigned && p.p % 2 == 1 ? -(p.p / 2) : 0;
    const float with_rounder = is_unsigned ? p.unsigned_rounder : float_rounder;
    GEMM_UNROLL
    for (int i = 0; i < Count; ++i) {
        int32_t re = start;
        GEMM_UNROLL
        for (int w = 0; w < Words; ++w) {
            re = dot4(digits[i][0][w], p.weights[0][w], re);
        }
        int32_t sum = re;
        if constexpr (Parts == 2) {
            GEMM_UNROLL
            for (int w = 0; w < Words; ++w) {
                sum = dot4(digits[i][1][w], p.weights[1][w], sum);
            }
            residues[1][i] = reduce_small(2 * re - sum, p, with_rounder);
        }
        residues[0][i] = reduce_small(sum, p, with_rounder);
    }
}

template <class T, int Count, int Parts, int Words>
GEMM_DEVICE void store_residues(const vector_reader<T> &from, int step,
                                const uint32_t (&digits)[Count][Parts][Words], const moduli_tables &tables,
                                int count, bool is_unsigned) {
    uintptr_t to = from.target(0, step);
    const uintptr_t plane_bytes = from.target(1, step) - to;
    GEMM_NO_UNROLL
    for (int index = 0; index < count; ++index) {
        uint32_t residues[Parts][Count];
        take_residues(residues, digits, tables.moduli[index], is_unsigned);
        GEMM_UNROLL
        for (int part = 0; part < Parts; ++part, to += plane_bytes) {
            store_bytes(to, residues[part]);
        }
    }
}

// Encodes with the first `count` moduli and the scales of `level`, at which a number fits `Words` words.
template <class T, int Words, class Vectors>
GEMM_DEVICE void encode_residues_in(const operand_set &set, Vectors vectors, const moduli_tables &tables,
                                    int count, int level, bool has_ranges) {
    using reader = vector_reader<T>;
    constexpr int per_thread = reader::per_thread, parts = reader::parts;
    const auto encode = [&](const reader &from, const vector_scaling &scaling, int step, const auto &values) {
        const int exponent = scaling.exponents[level];
        uint32_t digits[per_thread][parts][Words];
        if (set.rules.avoids_f64) {
            GEMM_UNROLL
            for (int i = 0; i < per_thread * parts; ++i) {
                shift_to_digits(digits[i / parts][i % parts], values[i / parts][i % parts], exponent);
            }
        } else {
            const power_of_two scale(exponent);
            GEMM_UNROLL
            for (int i = 0; i < per_thread * parts; ++i) {
                to_digits(digits[i / parts][i % parts], scale(values[i / parts][i % parts]));
            }
        }
        store_residues(from, step, digits, tables, count, set.rules.unsigned_residues);
    };
    for_each_step<T>(set, vectors, has_ranges, encode);
}

} // namespace gemm_detail

#endif
