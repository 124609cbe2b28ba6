// The survey, an operand's first step: one pass that finds each vector's norms, zeros and largest entry.
#ifndef CROSSGEMM_KERNELS_INTEGER_SURVEY_H
#define CROSSGEMM_KERNELS_INTEGER_SURVEY_H

#include "vectors.h"

namespace gemm_detail {

// A segment's summary is a vector_survey, or smaller structs that lie in its place at their own offsets.
template <class Summary>
GEMM_DEVICE Summary &summary_of(const encoded_operand &x, int64_t segment, int64_t vector) {
    char *const place = reinterpret_cast<char *>(x.surveys + segment * x.vectors + vector);
    return *reinterpret_cast<Summary *>(place + Summary::offset);
}

constexpr int survey_shared_bytes = integer_threads * int(sizeof(vector_survey));

// Reduces each segment of each vector to a `Summary`, in a fixed order. `begin(reader)` gives an empty one,
// `add(summary, reader, values, step_k)` adds a thread's entries, and `merge(into, other)` joins two.
template <class T, class Summary, class Begin, class Add, class Merge>
GEMM_DEVICE void summarise_segments(const operand_set &set, Begin begin, Add add, Merge merge) {
    using reader = vector_reader<T>;
    static_assert(Summary::offset + sizeof(Summary) <= sizeof(vector_survey), "It takes a survey's place.");
    Summary *const shared = static_cast<Summary *>(dynamic_shared());
    // The blocks go from last to first. The encoding goes the other way, so it starts with what is still in
    // L2. With a 32-bit index, ptxas takes the loop off the uniform registers, and complex f64 spills.
    set.for_each_group<int64_t>(
        reader::vectors, set.rules.segments,
        [&](int side, uint32_t first, int segment) {
            const reader from(set[side], first);
            const int first_k = segment * set.rules.segment_k,
                      end_k = smaller(first_k + set.rules.segment_k, set.rules.k);
            Summary summary = begin(from);
            for (int k = first_k; k < end_k; k += INTEGER_TILE) {
                double values[reader::per_thread][reader::parts];
                from.read(values, k, end_k);
                add(summary, from, values, k);
            }
            Summary *const mine = shared + from.k_lane * reader::vectors + reader::vector_in_group();
            GEMM_NO_UNROLL
            for (int half = reader::k_lanes / 2; half > 0; half /= 2) {
                if (from.k_lane >= half && from.k_lane < 2 * half) {
                    *mine = summary;
                }
                barrier();
                if (from.k_lane < half) {
                    merge(summary, mine[half * reader::vectors]);
                }
            }
            if (from.k_lane == 0 && from.present) {
                summary_of<Summary>(from.operand, segment, from.vector) = summary;
            }
            barrier();
        },
        gridDim.x - 1 - blockIdx.x);
}

// The scaling step accumulates the findings with atomics, so the step before it clears them.
// That step is left out if the operands' guessed scales `are_proved`.
GEMM_DEVICE void clear_findings(const operand_set &set, bool is_surveyed, bool are_proved = false) {
    if (blockIdx.x == 0 && threadIdx.x < 2 && set.served[threadIdx.x] > 0) {
        *set[int(threadIdx.x)].findings = {is_surveyed, 0, 0, 0, 0, 0, are_proved, 0};
    }
}

constexpr int no_bit = 1 << 20, least_exponent = -1022, most_exponent = 1022;

GEMM_DEVICE vector_survey empty_survey() {
    return {{0, 0}, {0, 0}, {0, 0}, {0, 0}, empty_range(), no_outlier, no_bit, {0, 0}, least_exponent};
}

// Rescales the sums to units of 2^top, if those are larger than their present ones.
GEMM_DEVICE void rescale(vector_survey &survey, int top) {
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

// Gives the exponent of a number's lowest set bit. For a subnormal it is one too low.
GEMM_DEVICE int lowest_set_bit(double x) {
    const uint32_t high = high_word_of_magnitude(x), low = low_word(x);
    const int zeros = trailing_zeros(low != 0 ? low : high | 0x100000U) + (low != 0 ? 0 : 32);
    return larger(int(high >> 20) - 1075 + zeros, (high | low) == 0 ? no_bit : -no_bit);
}

// Gives whether any of the values is nonzero. They were read from numbers with `Digits` significant bits.
template <int Digits, int Count, int Parts>
GEMM_DEVICE bool add_to_sums(vector_survey &survey, const double (&values)[Count][Parts]) {
    constexpr uint32_t none = UINT32_MAX;
    uint32_t least = none, low_words = 0;
    GEMM_UNROLL
    for (int part = 0; part < Parts; ++part) {
        uint32_t highest = 0;
        int nonzeros = 0;
        GEMM_UNROLL
        for (int i = 0; i < Count; ++i) {
            const uint32_t high = high_word_of_magnitude(values[i][part]), low = low_word(values[i][part]);
            const uint32_t if_nonzero = (high | low) != 0 ? high : none;
            highest = high > highest ? high : highest;
            least = if_nonzero < least ? if_nonzero : least;
            low_words |= low;
            nonzeros += (high | low) != 0;
        }
        const double bound = from_bits(nonzeros > 0 ? uint64_t{highest} << 32 | 0xFFFFFFFFU : 0);
        survey.largest[part] = larger_magnitude(survey.largest[part], bound);
        survey.nonzeros[part] += nonzeros;
    }
    // Most data uses all its digits. The last digit of the least number is then about the lowest bit, and it
    // does no harm to take that for lower than it is.
    if (low_words >> (53 - Digits) << 29 != 0) {
        survey.lowest = smaller(survey.lowest, int(least >> 20) - 1022 - Digits);
    } else {
        GEMM_UNROLL
        for (int i = 0; i < Count * Parts; ++i) {
            survey.lowest = smaller(survey.lowest, lowest_set_bit(values[i / Parts][i % Parts]));
        }
    }
    rescale(survey,
            smaller(most_exponent, exponent_of(larger_magnitude(survey.largest[0], survey.largest[1]))));
    const double scale = from_bits(uint64_t(1023 - survey.top) << 52);
    GEMM_UNROLL
    for (int i = 0; i < Count * Parts; ++i) {
        const double x = fabs(values[i / Parts][i % Parts]) * scale;
        survey.magnitudes[i % Parts] += x;
        survey.squares[i % Parts] += x * x;
    }
    return least != none;
}

template <class T>
constexpr int digits_of = sizeof(typename element<T>::scalar) == 8 ? 53 : 24;

// Comparing the high words is enough, since any entry may be the outlier without harm to the result.
GEMM_DEVICE uint32_t rough_size(double re, double im) {
    const uint32_t of_re = high_word_of_magnitude(re), of_im = high_word_of_magnitude(im);
    return of_re > of_im ? of_re : of_im;
}

// Adds the entries `first`, `first + pitch` and so on to a survey. One that is larger than the outlier so far
// changes places with it. Gives whether any of the entries is nonzero.
template <int Digits, int Count, int Parts>
GEMM_DEVICE bool include(vector_survey &survey, double (&values)[Count][Parts], int first, int pitch) {
    uint32_t largest_size = rough_size(survey.outlier[0], survey.outlier[Parts - 1]);
    int winner = Count;
    GEMM_UNROLL
    for (int i = 0; i < Count; ++i) {
        const uint32_t size = rough_size(values[i][0], values[i][Parts - 1]);
        winner = size > largest_size ? i : winner;
        largest_size = size > largest_size ? size : largest_size;
    }
    if (winner < Count) {
        survey.outlier_k = first + winner * pitch;
        GEMM_UNROLL
        for (int i = 0; i < Count * Parts; ++i) {
            const double old = survey.outlier[i % Parts], value = values[i / Parts][i % Parts];
            survey.outlier[i % Parts] = winner == i / Parts ? value : old;
            values[i / Parts][i % Parts] = winner == i / Parts ? old : value;
        }
    }
    return add_to_sums<Digits>(survey, values) || winner < Count;
}

template <class T>
GEMM_DEVICE void merge(vector_survey &into, vector_survey other) {
    constexpr int parts = element<T>::parts;
    rescale(into, other.top);
    rescale(other, into.top);
    double other_outlier[1][parts];
    GEMM_UNROLL
    for (int part = 0; part < parts; ++part) {
        into.magnitudes[part] += other.magnitudes[part];
        into.squares[part] += other.squares[part];
        into.nonzeros[part] += other.nonzeros[part];
        into.largest[part] = larger_magnitude(into.largest[part], other.largest[part]);
        other_outlier[0][part] = other.outlier[part];
    }
    into.lowest = smaller(into.lowest, other.lowest);
    into.range = joined_range(into.range, other.range);
    include<digits_of<T>>(into, other_outlier, other.outlier_k, 0);
}

// Without a certificate, only the 2-norm and the zeros matter. The fields are those of a vector_survey, for
// both parts together.
struct norm_survey {
    static constexpr int offset = 0;
    double squares = 0, largest = 0;
    k_range range = empty_range();
    int32_t nonzeros = 0, top = least_exponent;

    GEMM_DEVICE void rescale(int least) {
        if (least > top) {
            const power_of_two shrunk(top - least);
            squares = shrunk(shrunk(squares));
            top = least;
        }
    }

    template <int Count, int Parts>
    GEMM_DEVICE void add(const double (&values)[Count][Parts], k_range run) {
        const int earlier_nonzeros = nonzeros;
        GEMM_UNROLL
        for (const auto &entry : values) {
            const double size = larger_magnitude(magnitude(entry[0]), magnitude(entry[Parts - 1]));
            largest = larger_magnitude(largest, size);
            nonzeros += gemm_detail_f64_bits(size) != 0;
        }
        range = nonzeros > earlier_nonzeros ? joined_range(range, run) : range;
        rescale(smaller(most_exponent, exponent_of(largest)));
        const double scale = from_bits(uint64_t(1023 - top) << 52);
        GEMM_UNROLL
        for (int i = 0; i < Count * Parts; ++i) {
            const double x = values[i / Parts][i % Parts] * scale;
            squares += x * x;
        }
    }

    GEMM_DEVICE void merge(norm_survey other) {
        rescale(other.top);
        other.rescale(top);
        range = joined_range(range, other.range);
        nonzeros += other.nonzeros;
        squares += other.squares;
        largest = larger_magnitude(largest, other.largest);
    }
};

template <class T>
GEMM_DEVICE void survey_norms(const operand_set &set) {
    using reader = vector_reader<T>;
    summarise_segments<T, norm_survey>(
        set, [](const reader &) { return norm_survey{}; },
        [](norm_survey &survey, const reader &from, const auto &values, int step_k) {
            survey.add(values, from.run_of(step_k));
        },
        [](norm_survey &into, const norm_survey &other) { into.merge(other); });
}

template <class T>
GEMM_DEVICE void survey_segments(const operand_set &set) {
    using reader = vector_reader<T>;
    summarise_segments<T, vector_survey>(
        set, [](const reader &) { return empty_survey(); },
        [](vector_survey &survey, const reader &from, auto &values, int step_k) {
            if (include<digits_of<T>>(survey, values, from.first_of(step_k), reader::pitch)) {
                survey.range = joined_range(survey.range, from.run_of(step_k));
            }
        },
        [](vector_survey &into, const vector_survey &other) { merge<T>(into, other); });
}

} // namespace gemm_detail

#endif
