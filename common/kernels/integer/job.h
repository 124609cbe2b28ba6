// One chunk of an integer product, as its kernels see it.
#ifndef CROSSGEMM_KERNELS_INTEGER_JOB_H
#define CROSSGEMM_KERNELS_INTEGER_JOB_H

#include "kernels/batch.h"
#include "numbers.h"
#include "planes.h"

namespace gemm_detail {

constexpr int32_t no_peak = -1;

// Of some or all of a vector. Its largest entry, the peak, is kept out of all the other fields but the range.
// The sums are in units of 2^top, so that they neither overflow nor vanish.
struct alignas(16) vector_survey {
    static constexpr int offset = 0;
    double magnitudes[2], squares[2];
    // These are at least each part's largest magnitude, unscaled, and are not finite if any entry is not.
    double largest[2];
    double peak[2];
    k_range range;
    int32_t peak_k;
    int32_t lowest; // This is the exponent of the lowest bit that is set in any number.
    int32_t nonzeros[2];
    int32_t top;
};

// A part's largest rounding error, and its 1-norm with those errors added. Both are upper bounds, in the unit
// of the vector's lower bound.
struct alignas(16) rounding_bound {
    float error[2], norm[2];
};

// A listed vector has so few nonzero terms that its entries of C are summed from a list of them. Only an
// encoded vector has planes; those of the others may hold anything.
enum vector_kind : int8_t { VECTOR_NONFINITE, VECTOR_LISTED, VECTOR_ENCODED };

// All but peak_k describe the vector with that entry set to zero. A level of INTEGER_LEVELS means never.
struct vector_scaling {
    rounding_bound bounds[INTEGER_LEVELS];
    int32_t peak_k;                    // This entry is multiplied in floating point, unless it is no_peak.
    int32_t exponents[INTEGER_LEVELS]; // The vector is scaled by these powers of two.
    int32_t unit;                      // The lower bound's unit is this power of two.
    float largest;                     // No number exceeds this many units, before or after rounding.
    int32_t nonzeros[2];               // Each part has this many nonzero numbers.
    int8_t even_level;                 // It is even from this level on.
    int8_t exact_level;                // Rounding changes nothing from this level on.
    bool is_flat;                      // If so, each part's nonzero numbers all have one magnitude.
    vector_kind kind;
};

struct alignas(16) panel_summary {
    // It starts on a multiple of 32, and ends on one or with k.
    k_range range;
    int32_t listed_terms; // Its listed vectors have about this many nonzero terms in all.
    uint8_t listed;       // It has this many of those.
    bool is_all_listed, has_nonfinite;
};

enum tile_method : uint32_t {
    // These two are rebuilt from integers, except for the entries of listed vectors.
    TILE_REBUILT,
    TILE_REPAIRED,
    // All of its rows, or all of its columns, are listed.
    TILE_LISTED,
    // The native kernel has these two: the first for its short range of k, and the second since it was
    // rejected.
    TILE_SHORT,
    TILE_NATIVE
};

struct alignas(16) tile_verdict {
    // Each half of a word counts the entries that fail at one level.
    uint32_t failures[INTEGER_LEVELS / 2];
    tile_method method;
};

constexpr int probe_samples = 64;

// What the first kernels learn of a whole member. The levels and the zeros are of its encoded vectors.
struct chunk_findings {
    // A sample has a byte for each level, which says how many tiles like its own would go native. The next
    // byte says how many quarters of k they could skip.
    packet<uint32_t, 2> samples[probe_samples];
    uint32_t probe_failed; // If so, the certificate is not tried.
    uint32_t is_surveyed; // After a failed probe, the survey runs only if it is likely to find zeros to skip.
    uint32_t even_level, exact_level; // Every vector is even, or exact, from this level on.
    uint32_t least_level;             // Flat vectors ask for at least this one.
    uint32_t zeros[2];                // Each side's sparsest vector has this many 256ths of zeros.
    uint32_t has_peaks;
    // Some panel of this side may have tiles that are rebuilt.
    uint32_t needs_planes[2];
    // Some panel has a short range, a listed vector, a NaN or an infinity.
    uint32_t is_irregular;
};

static_assert(sizeof(vector_survey) <= INTEGER_SURVEY_BYTES &&
                  sizeof(vector_scaling) <= INTEGER_SCALING_BYTES &&
                  sizeof(panel_summary) <= INTEGER_PANEL_BYTES &&
                  sizeof(tile_verdict) <= INTEGER_VERDICT_BYTES &&
                  sizeof(chunk_findings) <= INTEGER_STATE_BYTES,
              "The planner sizes these arrays.");

// The error that the certificate allows, as a multiple of the lower bound of S.
struct certificate_rule {
    int32_t k;
    float roundoff;        // This is a little under u, to cover the certificate's own roundings.
    float dense_tolerance; // This is for k nonzero terms.

    GEMM_HOST_DEVICE float tolerance(float terms, float root_of_terms) const {
        return roundoff * fmaxf(0, fminf(4 * root_of_terms, terms - 2));
    }
};

struct integer_job {
    gemm_problem p;
    plane_arrays at;
    member_array<chunk_findings> findings;
    member_array<listed_tile> native_tiles;
    tile_list *native_lists; // These are all members' in a row, as the native kernel takes them.
    // In the next three, A's rows come first. B's columns start here, which is at 0 if they share A's planes.
    int64_t first_col_vector;
    int first_col_panel;
    member_array<vector_survey> surveys;
    member_array<vector_scaling> scalings;
    member_array<panel_summary> panels;
    member_array<tile_verdict> verdicts;
    // Each entry has a byte: the lowest level that certifies it, or INTEGER_LEVELS.
    member_array<uint32_t> entry_levels;
    // The part of k in hand has `steps` steps of INTEGER_TILE.
    int64_t first_k, end_k;
    int steps;
    // The strip in hand has these groups of vectors to encode, and these tiles to rebuild.
    uint32_t first_group, end_group, first_tile, end_tile;
    // A vector is surveyed in this many segments, of `survey_steps` steps each.
    int segments;
    int64_t survey_steps;
    double squared_norm_limit[INTEGER_LEVELS];
    certificate_rule rule, sample_rule;
    integer_prices prices;
    int least_moduli, least_level;
    int reproducible_bits;
    int64_t plane_bytes_of_vector; // Each vector has this much room in its factor's planes.
    int rebuilt_units;             // A block rebuilds this many units of its rows at a time.
    bool certifies, probes, unsigned_residues, spares_f64;
    // If so, C is full, but the problem's fill is GEMM_LOWER, and each sum serves the opposite entry too.
    bool mirrors;
    outcome_receipt receipt;
};

constexpr int integer_threads = 256;

GEMM_HOST_DEVICE inline int64_t vector_count(const integer_job &job) {
    return job.first_col_vector + job.p.n;
}

GEMM_HOST_DEVICE inline gemm_fill fill_of_c(const integer_job &job) {
    return job.mirrors ? GEMM_FULL : job.p.fill;
}

GEMM_DEVICE int tiles_of_c(const integer_job &job) {
    return int(filled_count(fill_of_c(job), job.at.tiles_m, job.at.tiles_n));
}

GEMM_DEVICE const vector_scaling &col_scaling(const integer_job &job, int64_t col) {
    return job.scalings[job.first_col_vector + col];
}

GEMM_HOST_DEVICE inline bool shares_planes(const integer_job &job) {
    return job.first_col_vector == 0;
}

GEMM_HOST_DEVICE inline int panel_count(const integer_job &job) {
    return job.first_col_panel + job.at.tiles_n;
}

GEMM_DEVICE const panel_summary &panel_of(const integer_job &job, int side, int panel) {
    return job.panels[side * job.first_col_panel + panel];
}

// From this level on, every entry is proved without the certificate's products.
GEMM_DEVICE int proved_level(const chunk_findings &findings) {
    return smaller(int(findings.even_level), int(findings.exact_level));
}

// This word has the levels of four slots, from `first_slot` on.
GEMM_DEVICE uint32_t &entry_levels_at(const integer_job &job, int tile, int row, int first_slot) {
    return job.entry_levels[(int64_t{tile} * INTEGER_TILE + first_slot) * (INTEGER_TILE / 4) + row];
}

// Leaves nonzero the bytes whose level is above the one given.
GEMM_DEVICE uint32_t failing_bytes(uint32_t levels, int level) {
    return (levels + uint32_t(127 - level) * 0x01010101U) & 0x80808080U;
}

} // namespace gemm_detail

#endif
