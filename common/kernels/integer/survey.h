// The first pass over the operands: each vector's norms, and from them its scale and its rounding errors for
// every count of moduli. Sums are taken in a fixed order.
#ifndef CROSSGEMM_KERNELS_INTEGER_SURVEY_H
#define CROSSGEMM_KERNELS_INTEGER_SURVEY_H

#include "job.h"

namespace gemm_detail {

constexpr int no_bit = 1 << 20, least_top = -1022, most_top = 1022;

GEMM_DEVICE vector_survey empty_survey() {
    return {{0, 0}, 0, {0, 0}, {no_bit, no_bit}, least_top, 0};
}

// By bits, which order magnitudes and keep a NaN.
GEMM_DEVICE double larger_magnitude(double a, double b) {
    return gemm_detail_f64_bits(a) > gemm_detail_f64_bits(b) ? a : b;
}

GEMM_DEVICE void raise_top(vector_survey &survey, int top) {
    if (top > survey.top) {
        const power_of_two shrunk(survey.top - top);
        survey.magnitudes[0] = shrunk(survey.magnitudes[0]);
        survey.magnitudes[1] = shrunk(survey.magnitudes[1]);
        survey.squares = shrunk(shrunk(survey.squares));
        survey.top = top;
    }
}

GEMM_DEVICE void merge(vector_survey &into, vector_survey other) {
    raise_top(into, other.top);
    raise_top(other, into.top);
    into.squares += other.squares;
    into.nonzeros += other.nonzeros;
    for (int part = 0; part < 2; ++part) {
        into.magnitudes[part] += other.magnitudes[part];
        into.largest[part] = larger_magnitude(into.largest[part], other.largest[part]);
        into.lowest[part] = smaller(into.lowest[part], other.lowest[part]);
    }
}

// The exponent of the lowest set bit, or a lower one. A subnormal's is taken one too low.
GEMM_DEVICE int lowest_bit(uint32_t high, uint32_t low) {
    const uint32_t word = low != 0 ? low : high | 0x100000U;
    // The exponent of a power of two counts its trailing zeros.
    const int zeros = int(gemm_detail_f32_bits(float(word & (0U - word))) >> 23) - 127;
    return (high | low) == 0 ? no_bit : int(high >> 20) - 1075 + zeros + (low != 0 ? 0 : 32);
}

template <int Share, int Parts>
GEMM_DEVICE void include(vector_survey &survey, const double (&values)[Share][Parts]) {
    int nonzeros = 0;
    GEMM_UNROLL
    for (int part = 0; part < Parts; ++part) {
        uint32_t highest = 0;
        int lowest = no_bit;
        GEMM_UNROLL
        for (int i = 0; i < Share; ++i) {
            const uint64_t bits = gemm_detail_f64_bits(magnitude(values[i][part]));
            const auto high = uint32_t(bits >> 32);
            highest = high > highest ? high : highest;
            lowest = smaller(lowest, lowest_bit(high, uint32_t(bits)));
            nonzeros += part == 0 && (values[i][0] != 0 || values[i][Parts - 1] != 0);
        }
        if (lowest != no_bit) {
            survey.largest[part] =
                larger_magnitude(survey.largest[part], from_bits(uint64_t{highest} << 32 | 0xFFFFFFFFU));
            survey.lowest[part] = smaller(survey.lowest[part], lowest);
        }
    }
    survey.nonzeros += float(nonzeros);
    raise_top(survey, smaller(most_top, exponent_of(larger_magnitude(survey.largest[0], survey.largest[1]))));
    const double scale = from_bits(uint64_t(1023 - survey.top) << 52);
    GEMM_UNROLL
    for (int i = 0; i < Share * Parts; ++i) {
        const double x = magnitude(values[i / Parts][i % Parts]) * scale;
        survey.magnitudes[i % Parts] += x;
        survey.squares += x * x;
    }
}

constexpr int survey_shared_bytes = integer_threads * int(sizeof(vector_survey));

template <class T>
GEMM_KERNEL(integer_threads, 3)
void survey_vectors(const GEMM_GRID_CONSTANT integer_job job) {
    using reader = vector_reader<T>;
    vector_survey *const shared = static_cast<vector_survey *>(dynamic_shared());
    const int64_t groups = reader::groups(job.p);
    for (int64_t item = blockIdx.x; item < groups * job.segments; item += gridDim.x) {
        const reader from(job.p, item % groups);
        const int64_t segment = item / groups, segment_k = job.survey_steps * INTEGER_TILE;
        vector_survey survey = empty_survey();
        for (int64_t k = segment * segment_k; k < (segment + 1) * segment_k && k < job.p.k;
             k += INTEGER_TILE) {
            double values[reader::share][reader::parts];
            from.read(values, k, job.p.k);
            include(survey, values);
        }
        vector_survey *const mine = shared + from.k_lane * reader::vectors + reader::vector_in_group();
        for (int half = reader::k_lanes / 2; half > 0; half /= 2) {
            if (from.k_lane >= half && from.k_lane < 2 * half) {
                *mine = survey;
            }
            barrier();
            if (from.k_lane < half) {
                merge(survey, mine[half * reader::vectors]);
            }
        }
        if (from.k_lane == 0 && from.present) {
            job.surveys[segment * (job.p.m + job.p.n) + from.index] = survey;
        }
        barrier();
    }
}

// A bound may be raised freely. Keeping it above `least` keeps the certificate's products from underflowing.
GEMM_DEVICE float rounded_up(double x, double least) {
    return float((x > least ? x : least) * (1 + 0x1p-22));
}

template <int Parts>
GEMM_DEVICE vector_scaling scaling_of(const vector_survey &survey, const integer_job &job) {
    vector_scaling scaling = {};
    const double largest = larger_magnitude(survey.largest[0], survey.largest[1]);
    if (exponent_of(largest) == 1024) {
        const float nan = gemm_detail_bits_f32(0x7FC00000U);
        for (rounding_bound &bound : scaling.bounds) {
            bound = {{nan, nan}, {nan, nan}};
        }
        return scaling;
    }
    scaling.usable = 1;
    if (largest == 0) {
        return scaling;
    }
    // Covers the roundings of the sums, and terms that underflowed beside the largest.
    const double slack = 1 + 0x1p-30 + double(job.p.k) * 0x1p-50;
    // The mean is 17 to 34 units, so that most magnitudes fit 6 bits; a real vector has 7.
    const double mean =
        larger_magnitude(survey.magnitudes[0], survey.magnitudes[1]) / double(survey.nonzeros);
    scaling.unit = survey.top + exponent_of(mean / (Parts == 2 ? 17 : 34));
    for (int level = 0; level < INTEGER_LEVELS; ++level) {
        const int exponent =
            (exponent_of(job.squared_norm_limit[level] / (survey.squares * slack)) >> 1) - survey.top;
        scaling.exponents[level] = exponent;
        for (int part = 0; part < Parts; ++part) {
            if (survey.largest[part] != 0) {
                const double half = power_of_two(-exponent - 1 - scaling.unit)(1);
                const double most = power_of_two(-scaling.unit)(survey.largest[part]);
                const float error =
                    survey.lowest[part] + exponent >= 0 ? 0 : rounded_up(half < most ? half : most, 0x1p-80);
                const double norm = power_of_two(survey.top - scaling.unit)(survey.magnitudes[part] * slack);
                scaling.bounds[level].error[part] = error;
                scaling.bounds[level].norm[part] = rounded_up(norm + double(job.p.k) * error, 0x1p-40);
            }
        }
    }
    return scaling;
}

constexpr int scaling_threads = 64;

template <class T>
GEMM_KERNEL(scaling_threads, 1)
void scale_vectors(const GEMM_GRID_CONSTANT integer_job job) {
    const int64_t vectors = job.p.m + job.p.n, threads = int64_t{gridDim.x} * scaling_threads;
    const int64_t thread = int64_t{blockIdx.x} * scaling_threads + threadIdx.x;
    for (int64_t index = thread; index < vectors; index += threads) {
        vector_survey survey = job.surveys[index];
        for (int segment = 1; segment < job.segments; ++segment) {
            merge(survey, job.surveys[segment * vectors + index]);
        }
        job.scalings[index] = scaling_of<element<T>::parts>(survey, job);
    }
    for (int64_t tile = thread; tile < int64_t{job.at.tiles_m} * job.at.tiles_n; tile += threads) {
        job.required_levels[tile] = uint32_t(job.least_level);
    }
}

} // namespace gemm_detail

#endif
