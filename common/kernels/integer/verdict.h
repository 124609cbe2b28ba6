// Whether a chunk needs the certificate, and whether the probe's samples say that it is worth trying.
#ifndef CROSSGEMM_KERNELS_INTEGER_VERDICT_H
#define CROSSGEMM_KERNELS_INTEGER_VERDICT_H

#include "job.h"

namespace gemm_detail {

GEMM_DEVICE bool needs_certificate(const integer_job &job, const operand_findings &joint) {
    // One more modulus costs less than the certificate's products.
    const int cheap_level = larger(int(joint.least_level), job.prices.avoids_native ? 0 : 1);
    return proved_level(joint) > cheap_level && joint.needs_planes != 0;
}

struct probe_result {
    bool has_failed;      // No level would beat the native kernel.
    bool is_worth_survey; // Even then, the survey may find enough zeros to skip.
};

// All lanes of a warp must call this together.
GEMM_DEVICE probe_result judge_samples(const integer_job &job) {
    if (!job.probes) {
        return {false, true};
    }
    uint32_t weights[2] = {};
    for (uint32_t sample = threadIdx.x % GEMM_WARP_SIZE; sample < probe_samples; sample += GEMM_WARP_SIZE) {
        const packet<uint32_t, 2> of_sample = job.probe.of(0)->samples[sample];
        weights[0] += of_sample.item[0];
        weights[1] += of_sample.item[1];
    }
    weights[0] = warp_sum(weights[0]);
    weights[1] = warp_sum(weights[1]);
    const auto mean = [&](int byte) {
        return float(weights[byte / 4] >> byte % 4 * 8 & 0xFF) / probe_samples;
    };
    // Data that needs the certificate also has rarer failures than so few samples show, which take about one
    // more modulus.
    const integer_prices &prices = job.prices;
    const float need = mean(INTEGER_LEVELS + 1), of_outliers = fmaxf(0, need - 1) / 2 * prices.outlier_share;
    const float of_certificate = need > 0 ? prices.certificate_share + prices.modulus_share + of_outliers : 0;
    bool has_failed = true;
    GEMM_UNROLL
    for (int level = 0; level < INTEGER_LEVELS; ++level) {
        const float beyond_least = mean(level) > 0 ? fmaxf(of_certificate, prices.certificate_share) +
                                                         mean(level) + prices.failure_share
                                                   : of_certificate;
        has_failed =
            has_failed && prices.least_share + float(level) * prices.modulus_share + beyond_least >= 1;
    }
    // Skipping an eighth of k repays a survey.
    return {has_failed, !has_failed || mean(INTEGER_LEVELS) >= 0.5F};
}

} // namespace gemm_detail

#endif
