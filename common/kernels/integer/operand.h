// An encoded operand: a matrix, seen as vectors along k, with its scales, its planes and its findings. Three
// steps make one: survey.h, scale.h and encode.h. A product gives the last its count of moduli.
#ifndef CROSSGEMM_KERNELS_INTEGER_OPERAND_H
#define CROSSGEMM_KERNELS_INTEGER_OPERAND_H

#include "kernels/batch.h"
#include "numbers.h"
#include "planes.h"

namespace gemm_detail {

constexpr int integer_threads = 256;
constexpr int32_t no_outlier = -1;

// The statistics of a vector, or of a segment of one. Arrays are by part: real, imaginary. The largest entry
// is a candidate for the outlier, and is left out of all the other fields but the range.
struct alignas(16) vector_survey {
    static constexpr int offset = 0;
    double magnitudes[2], squares[2]; // These sums count in units of 2^top, so that they stay in range.
    double largest[2];                // Unscaled upper bounds, which are not finite if any entry is not.
    double outlier[2];
    k_range range;
    int32_t outlier_k;
    int32_t lowest; // No number has a bit set whose exponent is lower than this.
    int32_t nonzeros[2];
    int32_t top; // The exponent of the largest number.
};

// Upper bounds, in the vector's unit, of each part's rounding errors and of its 1-norm with those errors.
struct alignas(16) rounding_bound {
    float error[2], norm[2];
};

// A sparse vector has so few nonzeros that its entries of C are summed in floating point from an index list.
// Only an encoded vector has planes; those of the others may hold anything.
enum vector_kind : int8_t { VECTOR_NONFINITE, VECTOR_SPARSE, VECTOR_ENCODED };

// A vector's scale at each level, and what the certificate must know of it. Its outlier counts as zero.
struct vector_scaling {
    rounding_bound bounds[INTEGER_LEVELS];
    int32_t outlier_k;                 // This entry is multiplied in floating point, unless it is no_outlier.
    int32_t exponents[INTEGER_LEVELS]; // The vector is scaled by these powers of two.
    int32_t unit;                      // The certificate counts magnitudes in this power of two.
    float largest;                     // No number exceeds this many units, before or after rounding.
    int32_t nonzeros[2];
    // From these levels on it is balanced (docs/accuracy.md), and not rounded. INTEGER_LEVELS is never.
    int8_t balanced_level, exact_level;
    bool has_one_magnitude; // Each part's nonzero numbers are all equal but for their signs.
    vector_kind kind;
};

struct alignas(16) panel_summary {
    k_range range;        // It starts on a multiple of 32, and ends on one or with k.
    int32_t sparse_terms; // The sparse vectors have about this many nonzeros in all.
    uint8_t sparse;       // The count of sparse vectors.
    bool is_all_sparse, has_nonfinite;
};

// What is known of a whole operand. Each field is a maximum over the panels, or over their encoded vectors.
struct alignas(16) operand_findings {
    uint32_t is_surveyed;                 // If not, every vector has a scaling of zeros, and counts as dense.
    uint32_t balanced_level, exact_level; // Every vector is balanced, or exact, from this level on.
    uint32_t least_level;                 // Vectors of a single magnitude ask for this level.
    uint32_t zeros;                       // The sparsest vector has this many 256ths of zeros.
    uint32_t has_outliers, needs_planes;
    uint32_t is_irregular; // Some panel has a range shorter than k, a sparse vector, a NaN or an infinity.
};

static_assert(sizeof(vector_survey) <= INTEGER_SURVEY_BYTES &&
                  sizeof(vector_scaling) <= INTEGER_SCALING_BYTES &&
                  sizeof(panel_summary) <= INTEGER_PANEL_BYTES &&
                  sizeof(operand_findings) <= INTEGER_FINDINGS_BYTES,
              "The planner sizes these arrays.");

struct encoded_operand {
    gemm_matrix source;
    int vectors;
    bool is_contiguous_along_k;
    member_array<operand_findings> findings;
    member_array<panel_summary> panels;
    member_array<vector_survey> surveys; // These are by segment, and then by vector.
    member_array<vector_scaling> scalings;
    operand_planes planes;
    // A Hermitian or symmetric source lacks each vector's entries before the diagonal if this is -1, and
    // those after it if this is 1. The pitch of the vectors exceeds that of k by `skew_bytes`. A chunk starts
    // at the matrix's `first_vector`.
    int unstored_side, first_vector;
    int64_t skew_bytes;
    bool is_hermitian;
};

// The error that the certificate allows in an entry, relative to the sum of its terms' magnitudes.
struct certificate_rule {
    int32_t k;
    float roundoff;        // A little under u, to cover the certificate's own roundings.
    float dense_tolerance; // The tolerance for k nonzero terms.

    GEMM_HOST_DEVICE float tolerance(float terms, float root_of_terms) const {
        return roundoff * fmaxf(0, fminf(4 * root_of_terms, terms - 2));
    }
};

// Beside its data, an operand's survey and scalings depend on these alone. A product's two must share them.
struct encoding_rules {
    int k, segments, segment_k; // A vector is surveyed in segments of this length.
    int few_terms, short_k;     // These are as in integer_prices.
    int reproducible_bits;
    bool unsigned_residues, avoids_f64;
    certificate_rule certificate;
    double squared_norm_limit[INTEGER_LEVELS];
};

// The operands that one launch works on.
struct operand_set {
    encoded_operand operands[2];
    uint32_t served[2]; // The launch serves this many of each one's vectors, which may be none.
    encoding_rules rules;

    GEMM_HOST_DEVICE const encoded_operand &operator[](int side) const { return operands[side]; }

    GEMM_HOST_DEVICE uint32_t groups_of(int side, uint32_t size) const {
        return (served[side] + size - 1) / size;
    }
    GEMM_HOST_DEVICE int64_t groups(uint32_t size) const { return groups_of(0, size) + groups_of(1, size); }

    // Shares calls of `work(side, first vector, piece)` among the blocks: `pieces` for each group of `size`
    // served vectors. With `side` as a loop counter, the operand's fields stay in uniform registers.
    template <class Index = uint32_t, class Work>
    GEMM_DEVICE void for_each_group(uint32_t size, int pieces, Work work, uint32_t block = blockIdx.x) const {
        Index item = block;
        GEMM_NO_UNROLL
        for (int side = 0; side < 2; ++side) {
            const Index count = groups_of(side, size), items = count * Index(pieces);
            for (; item < items; item += gridDim.x) {
                work(side, uint32_t(item % count) * size, int(item / count));
            }
            item -= items;
        }
    }
};

GEMM_DEVICE bool panel_needs_planes(const panel_summary &panel, const encoding_rules &rules) {
    return !panel.has_nonfinite && !panel.is_all_sparse && range_length(panel.range) > rules.short_k;
}

} // namespace gemm_detail

#endif
