// The first pass over the operands: each vector's norms, its zeros and its largest entry.
#ifndef CROSSGEMM_KERNELS_INTEGER_SURVEY_H
#define CROSSGEMM_KERNELS_INTEGER_SURVEY_H

#include "vectors.h"

namespace gemm_detail {

constexpr int no_bit = 1 << 20, least_top = -1022, most_top = 1022;

GEMM_DEVICE vector_survey empty_survey() {
    return {{0, 0}, {0, 0}, {0, 0}, {0, 0}, empty_range(), no_peak, no_bit, {0, 0}, least_top};
}

GEMM_DEVICE void raise_top(vector_survey &survey, int top) {
    if (top > survey.top) {
        const power_of_two shrunk(survey.top - top);
        GEMM_UNROLL
        for (int part = 0; part < 2; ++part) {
            survey.magnitudes[part] = shrunk(survey.magnitudes[part]);
            survey.squares[part] = shrunk(shrunk(survey.squares[part]));
        }
        survey.top = top;
    }
}

// The exponent of the lowest set bit, or a lower one. A subnormal's is taken one too low.
GEMM_DEVICE int lowest_bit(uint32_t high, uint32_t low) {
    const int zeros = trailing_zeros(low != 0 ? low : high | 0x100000U);
    return (high | low) == 0 ? no_bit : int(high >> 20) - 1075 + zeros + (low != 0 ? 0 : 32);
}

// Gives whether any of the values is nonzero.
template <int Share, int Parts>
GEMM_DEVICE bool add_to_sums(vector_survey &survey, const double (&values)[Share][Parts]) {
    bool has_nonzero = false;
    GEMM_UNROLL
    for (int part = 0; part < Parts; ++part) {
        uint32_t highest = 0;
        int lowest = no_bit, nonzeros = 0;
        GEMM_UNROLL
        for (int i = 0; i < Share; ++i) {
            const uint64_t bits = gemm_detail_f64_bits(magnitude(values[i][part]));
            const auto high = uint32_t(bits >> 32);
            highest = high > highest ? high : highest;
            lowest = smaller(lowest, lowest_bit(high, uint32_t(bits)));
            nonzeros += (high | uint32_t(bits)) != 0;
        }
        if (nonzeros > 0) {
            survey.largest[part] =
                larger_magnitude(survey.largest[part], from_bits(uint64_t{highest} << 32 | 0xFFFFFFFFU));
            survey.lowest = smaller(survey.lowest, lowest);
            survey.nonzeros[part] += nonzeros;
            has_nonzero = true;
        }
    }
    raise_top(survey, smaller(most_top, exponent_of(larger_magnitude(survey.largest[0], survey.largest[1]))));
    const double scale = from_bits(uint64_t(1023 - survey.top) << 52);
    GEMM_UNROLL
    for (int i = 0; i < Share * Parts; ++i) {
        const double x = magnitude(values[i / Parts][i % Parts]) * scale;
        survey.magnitudes[i % Parts] += x;
        survey.squares[i % Parts] += x * x;
    }
    return has_nonzero;
}

// This orders entries only roughly, since any entry may be the peak without harm to the result.
GEMM_DEVICE uint32_t rough_size(double re, double im) {
    const auto of_re = uint32_t(gemm_detail_f64_bits(magnitude(re)) >> 32),
               of_im = uint32_t(gemm_detail_f64_bits(magnitude(im)) >> 32);
    return of_re > of_im ? of_re : of_im;
}

// The values are the entries `first`, `first + pitch` and so on. One that beats the peak takes its place, and
// the old peak is summed in its stead. Gives whether any of them is nonzero.
template <int Share, int Parts>
GEMM_DEVICE bool include(vector_survey &survey, double (&values)[Share][Parts], int first, int pitch) {
    uint32_t record = rough_size(survey.peak[0], survey.peak[Parts - 1]);
    int winner = Share;
    GEMM_UNROLL
    for (int i = 0; i < Share; ++i) {
        const uint32_t size = rough_size(values[i][0], values[i][Parts - 1]);
        winner = size > record ? i : winner;
        record = size > record ? size : record;
    }
    if (winner < Share) {
        survey.peak_k = first + winner * pitch;
        GEMM_UNROLL
        for (int i = 0; i < Share * Parts; ++i) {
            const double old = survey.peak[i % Parts], value = values[i / Parts][i % Parts];
            survey.peak[i % Parts] = winner == i / Parts ? value : old;
            values[i / Parts][i % Parts] = winner == i / Parts ? old : value;
        }
    }
    return add_to_sums(survey, values) || winner < Share;
}

template <int Parts>
GEMM_DEVICE void merge(vector_survey &into, vector_survey other) {
    raise_top(into, other.top);
    raise_top(other, into.top);
    double rival[1][Parts];
    GEMM_UNROLL
    for (int part = 0; part < Parts; ++part) {
        into.magnitudes[part] += other.magnitudes[part];
        into.squares[part] += other.squares[part];
        into.nonzeros[part] += other.nonzeros[part];
        into.largest[part] = larger_magnitude(into.largest[part], other.largest[part]);
        rival[0][part] = other.peak[part];
    }
    into.lowest = smaller(into.lowest, other.lowest);
    into.range = joined_range(into.range, other.range);
    include(into, rival, other.peak_k, 0);
}

// Without a certificate, only the 2-norm and the zeros matter. The fields are those of a vector_survey, for
// both parts together.
struct norm_survey {
    static constexpr int offset = 0;
    double squares = 0, largest = 0;
    k_range range = empty_range();
    int32_t nonzeros = 0, top = least_top;

    GEMM_DEVICE void raise_top(int least) {
        if (least > top) {
            const power_of_two shrunk(top - least);
            squares = shrunk(shrunk(squares));
            top = least;
        }
    }

    template <int Share, int Parts>
    GEMM_DEVICE void add(const double (&values)[Share][Parts], k_range run) {
        const int earlier_nonzeros = nonzeros;
        GEMM_UNROLL
        for (const auto &entry : values) {
            const double size = larger_magnitude(magnitude(entry[0]), magnitude(entry[Parts - 1]));
            largest = larger_magnitude(largest, size);
            nonzeros += gemm_detail_f64_bits(size) != 0;
        }
        range = nonzeros > earlier_nonzeros ? joined_range(range, run) : range;
        raise_top(smaller(most_top, exponent_of(largest)));
        const double scale = from_bits(uint64_t(1023 - top) << 52);
        GEMM_UNROLL
        for (int i = 0; i < Share * Parts; ++i) {
            const double x = values[i / Parts][i % Parts] * scale;
            squares += x * x;
        }
    }

    GEMM_DEVICE void merge(norm_survey other) {
        raise_top(other.top);
        other.raise_top(top);
        range = joined_range(range, other.range);
        nonzeros += other.nonzeros;
        squares += other.squares;
        largest = larger_magnitude(largest, other.largest);
    }
};

template <class T>
GEMM_DEVICE void survey_norms(const integer_job &job) {
    using reader = vector_reader<T>;
    summarise_segments<T, norm_survey>(
        job, [](const reader &) { return norm_survey{}; },
        [](norm_survey &survey, const reader &from, const auto &values, int64_t step_k) {
            survey.add(values, from.run_of(step_k));
        },
        [](norm_survey &into, const norm_survey &other) { into.merge(other); });
}

template <class T>
GEMM_DEVICE void survey_segments(const integer_job &job) {
    using reader = vector_reader<T>;
    summarise_segments<T, vector_survey>(
        job, [](const reader &) { return empty_survey(); },
        [](vector_survey &survey, const reader &from, auto &values, int64_t step_k) {
            if (include(survey, values, int(from.first_of(step_k)), reader::pitch)) {
                survey.range = joined_range(survey.range, from.run_of(step_k));
            }
        },
        [](vector_survey &into, const vector_survey &other) { merge<reader::parts>(into, other); });
}

} // namespace gemm_detail

#endif
