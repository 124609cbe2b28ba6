// From the operands to int8 planes: small magnitudes and indicators for the certificate, and residues.
#ifndef CROSSGEMM_KERNELS_INTEGER_ENCODE_H
#define CROSSGEMM_KERNELS_INTEGER_ENCODE_H

#include "certify.h"

namespace gemm_detail {

GEMM_DEVICE void store_bytes(uintptr_t address, const uint32_t (&x)[8]) {
    store_global(address,
                 packet<uint32_t, 2>{{low_bytes(x[0], x[1], x[2], x[3]), low_bytes(x[4], x[5], x[6], x[7])}});
}

// Calls `encode(reader, scaling, step, values)` for this thread's share of both factors, less their peaks.
// With `has_ranges`, it leaves out the steps that no tile needs.
template <class T, class Encode>
GEMM_DEVICE void for_each_share(const integer_job &job, bool has_ranges, Encode encode) {
    using reader = vector_reader<T>;
    const uint32_t groups = job.end_group - job.first_group;
    for (uint32_t item = blockIdx.x; item < groups * uint32_t(job.steps); item += gridDim.x) {
        const reader from(job, job.first_group + item % groups);
        const int step = int(item / groups);
        if (!from.present) {
            continue;
        }
        const int64_t step_k = job.first_k + int64_t{step} * INTEGER_TILE;
        if (has_ranges) {
            const k_range needed = encoded_range(job, from.side, int(from.vector / INTEGER_TILE));
            if (step_k >= needed.end || step_k + INTEGER_TILE <= needed.first) {
                continue;
            }
        }
        double values[reader::share][reader::parts];
        from.read(values, step_k, job.end_k);
        const vector_scaling &scaling = job.scalings[from.index];
        const auto to_peak = uint64_t(scaling.peak_k - from.first_of(step_k));
        if (to_peak < reader::share * reader::pitch) {
            GEMM_UNROLL
            for (int i = 0; i < reader::share * reader::parts; ++i) {
                double &x = values[i / reader::parts][i % reader::parts];
                x = int(to_peak) == i / reader::parts * reader::pitch ? 0 : x;
            }
        }
        if (scaling.kind == VECTOR_ENCODED) {
            encode(from, scaling, step, values);
        }
    }
}

// Stores `small(x)` of every number. For complex data the planes are re + im and re - im of those.
template <class T, class Small>
GEMM_DEVICE void store_sums_of_parts(const integer_job &job, const vector_reader<T> &from, int first_plane,
                                     int step, const double (&values)[8][element<T>::parts], Small small) {
    constexpr int parts = element<T>::parts;
    uint32_t sums[8], differences[8];
    GEMM_UNROLL
    for (int i = 0; i < 8; ++i) {
        const uint32_t re = small(values[i][0]), im = parts == 2 ? small(values[i][parts - 1]) : 0;
        sums[i] = re + im;
        differences[i] = re - im;
    }
    store_bytes(from.target(job, first_plane, step), sums);
    if (parts == 2) {
        store_bytes(from.target(job, first_plane + 1, step), differences);
    }
}

// Says which tiles need the certificate's products, and over what range.
GEMM_DEVICE void store_certified_ranges(const integer_job &job) {
    for (int tile = int(blockIdx.x * integer_threads + threadIdx.x); tile < job.at.tiles_m * job.at.tiles_n;
         tile += int(gridDim.x * integer_threads)) {
        const int row = tile % job.at.tiles_m, col = tile / job.at.tiles_m;
        const tile_panels panels(job, row, col);
        if (fill_covers(job.p.fill, row, col) && panels.method() == TILE_REBUILT) {
            job.at.ranges[tile] = panels.range();
        }
    }
}

template <class T>
GEMM_KERNEL(integer_threads, 4)
void encode_bounds(const GEMM_GRID_CONSTANT integer_job job) {
    constexpr int parts = element<T>::parts;
    await_earlier_kernels();
    const int planes = certificate_planes(job, parts);
    const bool has_ranges = job.findings->is_irregular != 0;
    if (planes == 0) {
        return;
    }
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        job.at.choice->certificate_planes = planes;
        job.at.choice->has_ranges = has_ranges;
    }
    if (has_ranges) {
        store_certified_ranges(job);
    }
    for_each_share<T>(job, has_ranges,
                      [&](const auto &from, const vector_scaling &scaling, int step, const auto &values) {
                          const power_of_two in_units(-scaling.unit);
                          store_sums_of_parts(job, from, 0, step, values,
                                              [&](double x) { return whole_units<parts>(x, in_units); });
                          if (planes > parts) {
                              store_sums_of_parts(job, from, parts, step, values,
                                                  [](double x) { return x != 0 ? 1U : 0U; });
                          }
                      });
}

GEMM_DEVICE int64_t rounded_integer(double with_rounder) {
    return int64_t(gemm_detail_f64_bits(with_rounder) - 0x4338000000000000U);
}

// Adding 128 to every signed digit makes it an ordinary byte.
constexpr uint32_t digit_bias = 0x80808080U;

// The integer nearest to x, as signed digits in base 256.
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

// The same digits for x times 2^exponent, with no f64 operation.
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

// For complex data a modulus has two planes: re + j im and re - j im. An unsigned residue is the centred one
// of a number less by (p - 1) / 2, with that added again.
template <int Share, int Parts, int Words>
GEMM_DEVICE void take_residues(uint32_t (&residues)[Parts][Share],
                               const uint32_t (&digits)[Share][Parts][Words], const modulus &p,
                               bool is_unsigned) {
    const int32_t start = is_unsigned && p.p % 2 == 1 ? -(p.p / 2) : 0;
    const float with_rounder = is_unsigned ? p.unsigned_rounder : float_rounder;
    GEMM_UNROLL
    for (int i = 0; i < Share; ++i) {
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

template <class T, int Words>
GEMM_DEVICE void encode_residues_in(const integer_job &job, const moduli_tables &tables,
                                    const integer_choice &choice) {
    using reader = vector_reader<T>;
    constexpr int share = reader::share, parts = reader::parts;
    const int count = choice.moduli, level = choice.level;
    const auto encode = [&](const reader &from, const vector_scaling &scaling, int step, const auto &values) {
        const int exponent = scaling.exponents[level];
        uint32_t digits[share][parts][Words];
        if (job.spares_f64) {
            GEMM_UNROLL
            for (int i = 0; i < share * parts; ++i) {
                shift_to_digits(digits[i / parts][i % parts], values[i / parts][i % parts], exponent);
            }
        } else {
            const power_of_two scale(exponent);
            GEMM_UNROLL
            for (int i = 0; i < share * parts; ++i) {
                to_digits(digits[i / parts][i % parts], scale(values[i / parts][i % parts]));
            }
        }
        uintptr_t to = from.target(job, 0, step);
        const uintptr_t plane_bytes = from.target(job, 1, step) - to;
        GEMM_NO_UNROLL
        for (int index = 0; index < count; ++index) {
            uint32_t residues[parts][share];
            take_residues(residues, digits, tables.moduli[index], job.unsigned_residues);
            GEMM_UNROLL
            for (int part = 0; part < parts; ++part, to += plane_bytes) {
                store_bytes(to, residues[part]);
            }
        }
    };
    for_each_share<T>(job, choice.has_ranges != 0, encode);
}

template <class T>
GEMM_DEVICE void encode_residues_with(const integer_job &job, const moduli_tables &tables) {
    constexpr int least_words = sizeof(typename element<T>::scalar) / 4;
    const integer_choice choice = *job.at.choice;
    if (choice.moduli == 0) {
        return;
    }
    if (tables.systems[choice.moduli - 1].words <= least_words) {
        encode_residues_in<T, least_words>(job, tables, choice);
    } else {
        encode_residues_in<T, least_words + 1>(job, tables, choice);
    }
}

} // namespace gemm_detail

#endif
