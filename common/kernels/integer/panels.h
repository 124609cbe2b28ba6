// From the vectors of each panel to what its tiles, and the whole chunk, need to know. A block takes a panel.
#ifndef CROSSGEMM_KERNELS_INTEGER_PANELS_H
#define CROSSGEMM_KERNELS_INTEGER_PANELS_H

#include "tiles.h"
#include "vectors.h"

namespace gemm_detail {

constexpr int panel_threads = INTEGER_TILE;

// A vector with this few terms is listed even among dense ones, since the certificate allows it almost no
// error.
constexpr int always_listed_terms = 16;

struct scaled_vector {
    vector_scaling scaling;
    k_range range;
    int terms; // Neither part has more nonzero numbers than this.
};

GEMM_DEVICE vector_scaling bare_scaling(vector_kind kind) {
    vector_scaling scaling = {};
    scaling.peak_k = no_peak;
    scaling.kind = kind;
    return scaling;
}

// This stands for a vector whose zeros are not known.
GEMM_DEVICE scaled_vector dense_vector(const integer_job &job, const vector_scaling &scaling) {
    return {scaling, {0, int32_t(job.p.k)}, int(job.p.k)};
}

// Sums and maxima over some of a panel's vectors. The levels, the zeros and the peaks are those of the
// vectors that are not always listed.
struct alignas(16) panel_tally {
    k_range range = empty_range();
    int terms = 0, most_terms = 0;
    int always_listed = 0, always_listed_terms = 0, flat = 0;
    int even_level = 0, exact_level = 0, zeros = 0;
    bool has_peaks = false, has_nonfinite = false;

    GEMM_DEVICE void merge(const panel_tally &other) {
        range = joined_range(range, other.range);
        terms += other.terms;
        most_terms = larger(most_terms, other.most_terms);
        always_listed += other.always_listed;
        always_listed_terms += other.always_listed_terms;
        flat += other.flat;
        even_level = larger(even_level, other.even_level);
        exact_level = larger(exact_level, other.exact_level);
        zeros = larger(zeros, other.zeros);
        has_peaks = has_peaks || other.has_peaks;
        has_nonfinite = has_nonfinite || other.has_nonfinite;
    }
};

constexpr int panel_shared_bytes = panel_threads * int(sizeof(panel_tally));

GEMM_DEVICE bool is_always_listed(const integer_job &job, const scaled_vector &vector) {
    return vector.scaling.kind == VECTOR_ENCODED &&
           vector.terms <= smaller(always_listed_terms, job.prices.few_terms);
}

GEMM_DEVICE panel_tally tally_of(const integer_job &job, const scaled_vector &vector) {
    const vector_scaling &scaling = vector.scaling;
    panel_tally tally;
    tally.range = common_range(vector.range, {0, int32_t(job.p.k)});
    // Beyond what a list holds, the count does not matter, and must not overflow the sum.
    tally.terms = tally.most_terms = smaller(vector.terms, 2 * job.prices.few_terms + 1);
    tally.has_nonfinite = scaling.kind == VECTOR_NONFINITE;
    if (is_always_listed(job, vector)) {
        tally.always_listed = 1;
        tally.always_listed_terms = vector.terms;
    } else if (!tally.has_nonfinite) {
        tally.flat = scaling.is_flat;
        tally.even_level = scaling.even_level;
        tally.exact_level = scaling.exact_level;
        tally.zeros = int(256 - 256 * float(vector.terms) / float(job.p.k));
        tally.has_peaks = scaling.peak_k != no_peak;
    }
    return tally;
}

// Every thread of the block gets the total.
GEMM_DEVICE panel_tally total_of_panel(panel_tally own) {
    panel_tally *const shared = static_cast<panel_tally *>(dynamic_shared());
    shared[threadIdx.x] = own;
    GEMM_NO_UNROLL
    for (unsigned half = panel_threads / 2; half > 0; half /= 2) {
        barrier();
        if (threadIdx.x < half) {
            own.merge(shared[threadIdx.x + half]);
            shared[threadIdx.x] = own;
        }
    }
    barrier();
    const panel_tally total = shared[0];
    barrier();
    return total;
}

GEMM_DEVICE panel_summary summary_of_panel(const integer_job &job, const panel_tally &total, int vectors) {
    const int few_terms = job.prices.few_terms;
    const bool is_all_listed =
        !total.has_nonfinite && total.terms <= few_terms * vectors && total.most_terms <= 2 * few_terms;
    return {total.range, is_all_listed ? total.terms : total.always_listed_terms,
            uint8_t(is_all_listed ? vectors : total.always_listed), is_all_listed, total.has_nonfinite};
}

GEMM_DEVICE void report_findings(const integer_job &job, int side, const panel_tally &total,
                                 const panel_summary &panel, int vectors) {
    chunk_findings &findings = *job.findings;
    const auto report = [](uint32_t &finding, int value) {
        if (value > 0) {
            atomic_max(&finding, uint32_t(value));
        }
    };
    report(findings.is_irregular,
           panel.has_nonfinite || panel.listed > 0 || range_length(panel.range) < job.p.k);
    if (panel_needs_planes(job, panel)) {
        report(findings.needs_planes[side], 1);
        report(findings.even_level, total.even_level);
        report(findings.exact_level, total.exact_level);
        report(findings.zeros[side], total.zeros);
        report(findings.has_peaks, total.has_peaks);
        // Equal numbers are all rounded the same way, so in a chain of products their errors would add up,
        // and not average out. A panel that is mostly of such vectors takes enough moduli to round nothing.
        report(findings.least_level,
               2 * total.flat > vectors ? smaller(total.exact_level, INTEGER_LEVELS - 1) : 0);
    }
}

// The first block of the pass before the scaling does this.
GEMM_DEVICE void clear_findings(const integer_job &job, bool probe_failed, bool is_surveyed) {
    if (threadIdx.x == 0) {
        chunk_findings &findings = *job.findings;
        findings.probe_failed = probe_failed;
        findings.is_surveyed = is_surveyed;
        findings.even_level = findings.exact_level = findings.least_level = 0;
        findings.zeros[0] = findings.zeros[1] = findings.needs_planes[0] = findings.needs_planes[1] = 0;
        findings.has_peaks = findings.is_irregular = 0;
        *job.at.choice = {};
    }
}

// `scale(index)` gives each scaled_vector. This stores their scalings and their panels' summaries, and clears
// the tiles' verdicts.
template <class Scale>
GEMM_DEVICE void store_scalings(const integer_job &job, Scale scale) {
    for (int panel = int(blockIdx.x); panel < panel_count(job); panel += int(gridDim.x)) {
        const int side = panel < job.at.tiles_m ? 0 : 1;
        const int64_t first = int64_t{panel - side * job.at.tiles_m} * INTEGER_TILE;
        const int64_t index = side * job.p.m + first + threadIdx.x;
        const int vectors = at_most(vectors_of_side(job, side) - first, INTEGER_TILE);
        const bool is_present = int(threadIdx.x) < vectors;
        panel_tally own;
        if (is_present) {
            const scaled_vector vector = scale(index);
            own = tally_of(job, vector);
            job.scalings[index] = vector.scaling;
        }
        const panel_tally total = total_of_panel(own);
        const panel_summary summary = summary_of_panel(job, total, vectors);
        if (is_present && (summary.is_all_listed || own.always_listed > 0)) {
            job.scalings[index] = bare_scaling(VECTOR_LISTED);
        }
        if (threadIdx.x == 0) {
            job.panels[panel] = summary;
            report_findings(job, side, total, summary, vectors);
        }
    }
    for (int tile = int(blockIdx.x * panel_threads + threadIdx.x); tile < job.at.tiles_m * job.at.tiles_n;
         tile += int(gridDim.x * panel_threads)) {
        job.verdicts[tile] = {{}, TILE_REBUILT};
        job.at.ranges[tile] = empty_range();
    }
}

} // namespace gemm_detail

#endif
