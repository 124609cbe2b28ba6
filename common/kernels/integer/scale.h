// From a vector's survey to its scale and its rounding errors, for every count of moduli.
#ifndef CROSSGEMM_KERNELS_INTEGER_SCALE_H
#define CROSSGEMM_KERNELS_INTEGER_SCALE_H

#include "survey.h"

namespace gemm_detail {

// A bound may be raised freely. Keeping it above `least` keeps the certificate's products from underflowing.
GEMM_DEVICE float rounded_up(double x, double least) {
    return float((x > least ? x : least) * (1 + 0x1p-22));
}

// A peak stays apart if that gains the rest a bit or more. Its terms add four roundings, which the bound of a
// very short k has no room for.
template <int Parts>
GEMM_DEVICE void settle_peak(vector_survey &survey, const integer_job &job) {
    const power_of_two scaled(-survey.top);
    const double re = scaled(survey.peak[0]), im = scaled(survey.peak[1]);
    if (job.p.k < 8 || !is_finite(survey.peak[0]) || !is_finite(survey.peak[1]) ||
        !(re * re + im * im >= 3 * (survey.squares[0] + survey.squares[1]))) {
        double peak[1][Parts];
        GEMM_MEMCPY(peak, survey.peak, sizeof peak);
        add_to_sums(survey, peak);
        survey.peak_k = no_peak;
    }
}

// Covers the roundings of a survey's sums, and terms that underflowed beside the largest.
GEMM_DEVICE double survey_slack(double k) {
    return 1 + 0x1p-30 + k * 0x1p-50;
}

GEMM_DEVICE int scale_exponent(int top, double inverse_squares, double squared_norm_limit) {
    return (exponent_of(squared_norm_limit * inverse_squares) >> 1) - top;
}

template <int Parts>
GEMM_DEVICE vector_scaling scaling_of(vector_survey &survey, const integer_job &job,
                                      const certificate_rule &rule) {
    settle_peak<Parts>(survey, job);
    vector_scaling scaling = {};
    scaling.peak_k = survey.peak_k;
    const double largest = larger_magnitude(survey.largest[0], survey.largest[1]);
    scaling.usable = is_finite(largest);
    if (scaling.usable == 0 || largest == 0) {
        return scaling;
    }
    const double slack = survey_slack(rule.k);
    // The greater part's mean is 17 to 34 units, so that most magnitudes fit 6 bits; a real vector has 7.
    const bool is_imaginary = survey.magnitudes[1] > survey.magnitudes[0];
    const double mean = (is_imaginary ? survey.magnitudes[1] : survey.magnitudes[0]) /
                        double(is_imaginary ? survey.nonzeros[1] : survey.nonzeros[0]);
    scaling.unit = survey.top + exponent_of(mean * (1.0 / (Parts == 2 ? 17 : 34)));
    const power_of_two in_units(-scaling.unit), sum_in_units(survey.top - scaling.unit);
    // A float that has reached 2^24 may have stopped counting.
    const float nonzeros = survey.nonzeros[0] + survey.nonzeros[1];
    scaling.nonzeros = nonzeros < 0x1p24F ? nonzeros : gemm_detail_bits_f32(0x7F800000U);

    // docs/accuracy.md calls a part even if e (2 + e) <= tolerance (2 - k Q / N^2), where e = k d / N.
    double inverse_mean[Parts], room[Parts];
    GEMM_UNROLL
    for (int part = 0; part < Parts; ++part) {
        const double inverse = slack / survey.magnitudes[part];
        inverse_mean[part] = rule.k * power_of_two(scaling.unit - survey.top)(inverse);
        room[part] = rule.tolerance * (2 - rule.k * survey.squares[part] * slack * inverse * inverse);
    }
    const double inverse_squares = 1 / ((survey.squares[0] + survey.squares[1]) * slack);
    GEMM_UNROLL
    for (int level = 0; level < INTEGER_LEVELS; ++level) {
        const int exponent = scale_exponent(survey.top, inverse_squares, job.squared_norm_limit[level]);
        scaling.exponents[level] = exponent;
        GEMM_UNROLL
        for (int part = 0; part < Parts; ++part) {
            if (survey.largest[part] != 0) {
                const double half = power_of_two(-exponent - 1 - scaling.unit)(1);
                const double most = in_units(survey.largest[part]);
                const float error =
                    survey.lowest[part] + exponent >= 0 ? 0 : rounded_up(half < most ? half : most, 0x1p-80);
                const double norm = sum_in_units(survey.magnitudes[part] * slack);
                scaling.bounds[level].error[part] = error;
                scaling.bounds[level].norm[part] = rounded_up(norm + rule.k * error, 0x1p-40);
                const double relative_error = error * inverse_mean[part];
                if (!(relative_error * (2 + relative_error) <= room[part])) {
                    scaling.even_level = int16_t(level + 1);
                }
            }
        }
    }
    const rounding_bound &coarsest = scaling.bounds[0];
    scaling.largest = rounded_up(in_units(largest) + coarsest.error[0] + coarsest.error[1], 0);
    return scaling;
}

// Ordinary data reports nothing, and so pays for no atomic.
GEMM_DEVICE void report_findings(const integer_job &job, int side, const vector_survey &survey,
                                 const vector_scaling &scaling) {
    const float nonzeros = survey.nonzeros[0] > survey.nonzeros[1] ? survey.nonzeros[0] : survey.nonzeros[1];
    const auto zeros = uint32_t(nonzeros == 0 ? 0 : larger(0, int(256 - 256 * nonzeros / float(job.p.k))));
    if (zeros > 0) {
        atomic_max(&job.findings->zeros[side], zeros);
    }
    if (scaling.even_level > 0) {
        atomic_max(&job.findings->even_level, uint32_t(scaling.even_level));
    }
    if (scaling.peak_k != no_peak) {
        atomic_max(&job.findings->has_peaks, 1);
    }
}

// The first block of the pass before the scaling does this.
GEMM_DEVICE void clear_findings(const integer_job &job, bool hopeless) {
    if (threadIdx.x == 0) {
        chunk_findings &findings = *job.findings;
        findings.hopeless = hopeless;
        findings.even_level = findings.zeros[0] = findings.zeros[1] = findings.has_peaks = 0;
    }
    for (int panel = int(threadIdx.x); panel < job.at.tiles_m + job.at.tiles_n; panel += integer_threads) {
        job.spoilt_panels[panel] = 0;
    }
}

constexpr int scaling_threads = 64;

// Stores each vector's `scaling_of(index)`, and clears the tiles' verdicts.
template <class Scaling>
GEMM_DEVICE void store_scalings(const integer_job &job, Scaling scaling_of) {
    const int64_t threads = int64_t{gridDim.x} * scaling_threads;
    const int64_t thread = int64_t{blockIdx.x} * scaling_threads + threadIdx.x;
    for (int64_t index = thread; index < vector_count(job); index += threads) {
        const vector_scaling scaling = scaling_of(index);
        job.scalings[index] = scaling;
        if (scaling.usable == 0) {
            const int64_t panel =
                index < job.p.m ? index / INTEGER_TILE : job.at.tiles_m + (index - job.p.m) / INTEGER_TILE;
            atomic_max(&job.spoilt_panels[panel], 1);
        }
    }
    for (int64_t tile = thread; tile < int64_t{job.at.tiles_m} * job.at.tiles_n; tile += threads) {
        job.verdicts[tile] = {{}, TILE_REBUILT};
    }
}

template <class T>
GEMM_KERNEL(scaling_threads, 1)
void scale_vectors(const GEMM_GRID_CONSTANT integer_job job) {
    constexpr int parts = element<T>::parts;
    await_earlier_kernels();
    if (job.findings->hopeless != 0) {
        return;
    }
    store_scalings(job, [&](int64_t index) {
        vector_survey survey = summary_of<vector_survey>(job, 0, index);
        for (int segment = 1; segment < job.segments; ++segment) {
            merge<parts>(survey, summary_of<vector_survey>(job, segment, index));
        }
        const vector_scaling scaling = scaling_of<parts>(survey, job, job.rule);
        report_findings(job, index < job.p.m ? 0 : 1, survey, scaling);
        return scaling;
    });
}

template <class T>
GEMM_KERNEL(scaling_threads, 1)
void scale_by_norms(const GEMM_GRID_CONSTANT integer_job job) {
    await_earlier_kernels();
    store_scalings(job, [&](int64_t index) {
        norm_survey survey;
        for (int segment = 0; segment < job.segments; ++segment) {
            survey.merge(summary_of<norm_survey>(job, segment, index));
        }
        vector_scaling scaling = {};
        scaling.peak_k = no_peak;
        scaling.usable = is_finite(survey.largest);
        if (scaling.usable != 0 && survey.largest != 0) {
            scaling.exponents[0] = scale_exponent(
                int(survey.top), 1 / (survey.squares * survey_slack(job.rule.k)), job.squared_norm_limit[0]);
        }
        return scaling;
    });
}

} // namespace gemm_detail

#endif
