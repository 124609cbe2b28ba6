// Stores an operand's scalings, and sums them up for each panel and the whole operand. A block takes a panel.
#ifndef CROSSGEMM_KERNELS_INTEGER_PANELS_H
#define CROSSGEMM_KERNELS_INTEGER_PANELS_H

#include "operand.h"

namespace gemm_detail {

constexpr int panel_threads = INTEGER_TILE;

// A vector with this few nonzeros is sparse even in a dense panel: the certificate allows it almost no error.
constexpr int always_sparse_terms = 16;

struct scaled_vector {
    vector_scaling scaling;
    k_range range;
    int terms; // Neither part has more nonzero numbers than this.
};

GEMM_DEVICE vector_scaling zero_scaling(vector_kind kind) {
    vector_scaling scaling = {};
    scaling.outlier_k = no_outlier;
    scaling.kind = kind;
    return scaling;
}

// A vector whose zeros are not known counts as dense.
GEMM_DEVICE scaled_vector dense_vector(const encoding_rules &rules, const vector_scaling &scaling) {
    return {scaling, {0, rules.k}, rules.k};
}

// Sums and maxima over some of a panel's vectors. Levels, zeros and outliers ignore the always_sparse ones.
struct alignas(16) panel_totals {
    k_range range = empty_range();
    int terms = 0, most_terms = 0;
    int always_sparse = 0, always_sparse_terms = 0, of_one_magnitude = 0;
    int balanced_level = 0, exact_level = 0, zeros = 0;
    bool has_outliers = false, has_nonfinite = false;

    GEMM_DEVICE void merge(const panel_totals &other) {
        range = joined_range(range, other.range);
        terms += other.terms;
        most_terms = larger(most_terms, other.most_terms);
        always_sparse += other.always_sparse;
        always_sparse_terms += other.always_sparse_terms;
        of_one_magnitude += other.of_one_magnitude;
        balanced_level = larger(balanced_level, other.balanced_level);
        exact_level = larger(exact_level, other.exact_level);
        zeros = larger(zeros, other.zeros);
        has_outliers = has_outliers || other.has_outliers;
        has_nonfinite = has_nonfinite || other.has_nonfinite;
    }
};

constexpr int panel_shared_bytes = panel_threads * int(sizeof(panel_totals));

GEMM_DEVICE panel_totals totals_of(const encoding_rules &rules, const scaled_vector &vector) {
    const vector_scaling &scaling = vector.scaling;
    panel_totals totals;
    totals.range = common_range(vector.range, {0, rules.k});
    // A count is clamped just above what an index list holds, so that the sum cannot overflow.
    totals.terms = totals.most_terms = smaller(vector.terms, 2 * rules.few_terms + 1);
    totals.has_nonfinite = scaling.kind == VECTOR_NONFINITE;
    if (scaling.kind == VECTOR_ENCODED && vector.terms <= smaller(always_sparse_terms, rules.few_terms)) {
        totals.always_sparse = 1;
        totals.always_sparse_terms = vector.terms;
    } else if (!totals.has_nonfinite) {
        totals.of_one_magnitude = scaling.has_one_magnitude;
        totals.balanced_level = scaling.balanced_level;
        totals.exact_level = scaling.exact_level;
        totals.zeros = int(256 - 256 * float(vector.terms) / float(rules.k));
        totals.has_outliers = scaling.outlier_k != no_outlier;
    }
    return totals;
}

// Every thread of the block gets the total.
GEMM_DEVICE panel_totals total_of_panel(panel_totals own) {
    panel_totals *const shared = static_cast<panel_totals *>(dynamic_shared());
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
    const panel_totals total = shared[0];
    barrier();
    return total;
}

GEMM_DEVICE panel_summary summary_of_panel(const encoding_rules &rules, const panel_totals &total,
                                           int vectors) {
    const bool is_all_sparse = !total.has_nonfinite && total.terms <= rules.few_terms * vectors &&
                               total.most_terms <= 2 * rules.few_terms;
    return {total.range, is_all_sparse ? total.terms : total.always_sparse_terms,
            uint8_t(is_all_sparse ? vectors : total.always_sparse), is_all_sparse, total.has_nonfinite};
}

GEMM_DEVICE void report_findings(operand_findings &findings, const encoding_rules &rules,
                                 const panel_totals &total, const panel_summary &panel, int vectors) {
    const auto report = [](uint32_t &finding, int value) {
        if (value > 0) {
            atomic_max(&finding, uint32_t(value));
        }
    };
    report(findings.is_irregular,
           panel.has_nonfinite || panel.sparse > 0 || range_length(panel.range) < rules.k);
    if (panel_needs_planes(panel, rules)) {
        report(findings.needs_planes, 1);
        report(findings.balanced_level, total.balanced_level);
        report(findings.exact_level, total.exact_level);
        report(findings.zeros, total.zeros);
        report(findings.has_outliers, total.has_outliers);
        // Equal numbers are all rounded the same way, so in a chain of products their errors would add up,
        // and not average out. A panel mostly of such vectors asks for enough moduli to round nothing.
        report(findings.least_level,
               2 * total.of_one_magnitude > vectors ? smaller(total.exact_level, INTEGER_LEVELS - 1) : 0);
    }
}

// `scale(operand, vector)` gives each scaled_vector.
template <class Scale>
GEMM_DEVICE void store_scalings(const operand_set &set, Scale scale) {
    set.for_each_group(INTEGER_TILE, 1, [&](int side, uint32_t first, int) {
        const encoded_operand &x = set[side];
        const uint32_t index = first + threadIdx.x;
        const int vectors = smaller(x.vectors - int(first), INTEGER_TILE);
        const bool is_present = int(threadIdx.x) < vectors;
        panel_totals own;
        if (is_present) {
            const scaled_vector vector = scale(x, index);
            own = totals_of(set.rules, vector);
            x.scalings[index] = vector.scaling;
        }
        const panel_totals total = total_of_panel(own);
        const panel_summary summary = summary_of_panel(set.rules, total, vectors);
        if (is_present && (summary.is_all_sparse || own.always_sparse > 0)) {
            x.scalings[index] = zero_scaling(VECTOR_SPARSE);
        }
        if (threadIdx.x == 0) {
            x.panels[first / INTEGER_TILE] = summary;
            report_findings(*x.findings, set.rules, total, summary, vectors);
        }
    });
}

} // namespace gemm_detail

#endif
