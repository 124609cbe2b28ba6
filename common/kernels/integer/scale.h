// An operand's second step: from each vector's survey to its scale and its rounding errors, at every level.
#ifndef CROSSGEMM_KERNELS_INTEGER_SCALE_H
#define CROSSGEMM_KERNELS_INTEGER_SCALE_H

#include "panels.h"
#include "survey.h"

namespace gemm_detail {

// A bound may be raised freely. Keeping it above `least` keeps the certificate's products from underflowing.
GEMM_DEVICE float rounded_up(double x, double least) {
    return float((x > least ? x : least) * (1 + 0x1p-22));
}

// The largest entry is an outlier only if leaving it out halves the norm, so the rest keep one more bit.
template <class T>
GEMM_DEVICE void decide_outlier(vector_survey &survey) {
    const power_of_two scaled(-survey.top);
    const double re = scaled(survey.outlier[0]), im = scaled(survey.outlier[1]);
    if (!is_finite(survey.outlier[0]) || !is_finite(survey.outlier[1]) ||
        !(re * re + im * im >= 3 * (survey.squares[0] + survey.squares[1]))) {
        double outlier[1][element<T>::parts];
        GEMM_MEMCPY(outlier, survey.outlier, sizeof outlier);
        add_to_sums<digits_of<T>>(survey, outlier);
        survey.outlier_k = no_outlier;
    }
}

// This factor covers the roundings of a survey's sums, and terms that underflowed beside the largest.
GEMM_DEVICE double survey_slack(double k) {
    return 1 + 0x1p-30 + k * 0x1p-50;
}

GEMM_DEVICE int scale_exponent(int top, double inverse_squares, double squared_norm_limit) {
    return (exponent_of(squared_norm_limit * inverse_squares) >> 1) - top;
}

// Equal magnitudes are the one case in which the 1-norm reaches its bound by the 2-norm.
GEMM_DEVICE bool has_one_magnitude(const vector_survey &survey, int part, double k) {
    return survey.nonzeros[part] * survey.squares[part] <=
           survey.magnitudes[part] * survey.magnitudes[part] * (1 + 0x1p-44 + k * 0x1p-56);
}

// docs/accuracy.md calls a part balanced if e (2 + e) <= tolerance (2 - k Q / N^2 - 2 zeros / (k - 2)), where
// e = k d / N. This gives the right side, from the `spread` k Q / N^2.
GEMM_DEVICE double room_for_error(const certificate_rule &rule, double spread, double zeros) {
    const double cost_of_zero = 2 * survey_slack(rule.k) / larger(rule.k - 2, 1);
    return rule.dense_tolerance * (2 - spread - cost_of_zero * zeros);
}

GEMM_DEVICE bool is_balanced(double relative_error, double room) {
    return relative_error * (2 + relative_error) <= room;
}

template <class T, int Parts = element<T>::parts>
GEMM_DEVICE vector_scaling scaling_of(vector_survey &survey, const encoding_rules &rules,
                                      const certificate_rule &rule) {
    decide_outlier<T>(survey);
    const double largest = larger_magnitude(survey.largest[0], survey.largest[1]), k = rule.k;
    vector_scaling scaling = zero_scaling(is_finite(largest) ? VECTOR_ENCODED : VECTOR_NONFINITE);
    scaling.outlier_k = survey.outlier_k;
    if (scaling.kind != VECTOR_ENCODED || largest == 0) {
        return scaling;
    }
    const double slack = survey_slack(k);
    // The unit puts the larger part's mean at 17 to 34, so that most magnitudes fit 6 bits, or 7 if real.
    const bool is_imaginary = survey.magnitudes[1] > survey.magnitudes[0];
    const double mean = (is_imaginary ? survey.magnitudes[1] : survey.magnitudes[0]) /
                        double(is_imaginary ? survey.nonzeros[1] : survey.nonzeros[0]);
    scaling.unit = survey.top + exponent_of(mean * (1.0 / (Parts == 2 ? 17 : 34)));
    const power_of_two in_units(-scaling.unit), sum_in_units(survey.top - scaling.unit);
    scaling.has_one_magnitude = has_one_magnitude(survey, 0, k) && has_one_magnitude(survey, Parts - 1, k);

    double inverse_mean[Parts], room[Parts];
    GEMM_UNROLL
    for (int part = 0; part < Parts; ++part) {
        const double inverse = slack / survey.magnitudes[part];
        scaling.nonzeros[part] = survey.nonzeros[part];
        inverse_mean[part] = k * power_of_two(scaling.unit - survey.top)(inverse);
        room[part] = room_for_error(rule, k * survey.squares[part] * slack * inverse * inverse,
                                    rule.k - survey.nonzeros[part]);
    }
    const double inverse_squares = 1 / ((survey.squares[0] + survey.squares[1]) * slack);
    GEMM_UNROLL
    for (int level = 0; level < INTEGER_LEVELS; ++level) {
        const int exponent = scale_exponent(survey.top, inverse_squares, rules.squared_norm_limit[level]);
        scaling.exponents[level] = exponent;
        // If either part loses a bit, both get an error. That is what keeps sums of whole numbers exact.
        const bool is_exact = survey.lowest + exponent >= 0;
        scaling.exact_level = is_exact ? scaling.exact_level : int8_t(level + 1);
        GEMM_UNROLL
        for (int part = 0; part < Parts; ++part) {
            if (survey.largest[part] != 0) {
                const double half = power_of_two(-exponent - 1 - scaling.unit)(1);
                const double most = in_units(survey.largest[part]);
                const float error = is_exact ? 0 : rounded_up(half < most ? half : most, 0x1p-80);
                const double norm = sum_in_units(survey.magnitudes[part] * slack);
                scaling.bounds[level].error[part] = error;
                scaling.bounds[level].norm[part] = rounded_up(norm + k * error, 0x1p-40);
                if (!is_balanced(error * inverse_mean[part], room[part])) {
                    scaling.balanced_level = int8_t(level + 1);
                }
            }
        }
    }
    const rounding_bound &coarsest = scaling.bounds[0];
    scaling.largest = rounded_up(in_units(largest) + coarsest.error[0] + coarsest.error[1], 0);
    return scaling;
}

// Call this after scaling_of, which decides whether the survey keeps its outlier.
GEMM_DEVICE int terms_of(const vector_survey &survey) {
    return larger(survey.nonzeros[0], survey.nonzeros[1]) + int(survey.outlier_k != no_outlier);
}

template <class T>
GEMM_DEVICE void scale_surveyed_vectors(const operand_set &set) {
    store_scalings(set, [&](const encoded_operand &x, int64_t vector) {
        if (x.findings->is_surveyed == 0) {
            return dense_vector(set.rules, zero_scaling(VECTOR_ENCODED));
        }
        vector_survey survey = summary_of<vector_survey>(x, 0, vector);
        for (int segment = 1; segment < set.rules.segments; ++segment) {
            merge<T>(survey, summary_of<vector_survey>(x, segment, vector));
        }
        const vector_scaling scaling = scaling_of<T>(survey, set.rules, set.rules.certificate);
        return scaled_vector{scaling, survey.range, terms_of(survey)};
    });
}

GEMM_DEVICE void scale_measured_norms(const operand_set &set) {
    store_scalings(set, [&](const encoded_operand &x, int64_t vector) {
        norm_survey survey;
        for (int segment = 0; segment < set.rules.segments; ++segment) {
            survey.merge(summary_of<norm_survey>(x, segment, vector));
        }
        vector_scaling scaling = zero_scaling(is_finite(survey.largest) ? VECTOR_ENCODED : VECTOR_NONFINITE);
        if (scaling.kind == VECTOR_ENCODED && survey.largest != 0) {
            const double squares = survey.squares * survey_slack(set.rules.k);
            scaling.exponents[0] = scale_exponent(survey.top, 1 / squares, set.rules.squared_norm_limit[0]);
        }
        return scaled_vector{scaling, survey.range, survey.nonzeros};
    });
}

} // namespace gemm_detail

#endif
