// The product of two encoded operands, for one chunk of C, as its kernels see it. Side 0 is A, and side 1 B.
#ifndef CROSSGEMM_KERNELS_INTEGER_JOB_H
#define CROSSGEMM_KERNELS_INTEGER_JOB_H

#include "kernels/warp_reduce.h"
#include "vectors.h"

namespace gemm_detail {

// Kernels compare these with <, so their order matters. The last two run on the native kernel.
enum tile_method : uint32_t {
    TILE_REBUILT,  // From integers, except for the entries of sparse vectors.
    TILE_REPAIRED, // The same, but the few entries that failed the certificate are dot products in f64.
    TILE_SPARSE,   // From index lists: all of its rows, or all of its columns, are sparse.
    TILE_SHORT,    // Its range of k is too short for integers to pay.
    TILE_NATIVE    // It failed the certificate, or has a NaN or an infinity.
};

struct alignas(16) tile_status {
    uint32_t failures[INTEGER_LEVELS / 2]; // Each half of a word counts the entries that fail at one level.
    tile_method method;
};

constexpr int probe_samples = 64;

struct probe_record {
    // A sample has a byte for each level, which says how many tiles like its own would go native. The next
    // byte says how many quarters of k they could skip, and the last is 1 if they need the certificate, or 3
    // if that also meets outliers.
    packet<uint32_t, 2> samples[probe_samples];
};

// At most this many blocks take the samples from which guess.h guesses the scales.
constexpr int guess_blocks = 8 * 32;

struct guess_record {
    uint8_t doubts[guess_blocks]; // Each block says whether its samples looked unsuitable.
    uint32_t has_failed;          // Some vector could not be proved.
    uint32_t misjudged[2];        // This many of each operand's vectors need another scale.
};

static_assert(sizeof(tile_status) <= INTEGER_STATUS_BYTES && sizeof(probe_record) <= INTEGER_STATE_BYTES &&
                  sizeof(guess_record) <= INTEGER_STATE_BYTES,
              "The planner sizes these arrays.");

struct integer_job {
    gemm_problem p;
    operand_set operands;
    int tiles_m, tiles_n;
    // The products are those of the piece of C in hand, which starts at this row and column of tiles.
    product_planes products;
    int first_tile_row, first_tile_col;
    member_array<probe_record> probe;
    member_array<guess_record> guessing;
    member_array<integer_choice> choice;
    member_array<tile_status> statuses;
    member_array<k_range> ranges;
    // Each entry has a byte: the lowest level that certifies it, or INTEGER_LEVELS.
    member_array<uint32_t> entry_levels;
    member_array<listed_tile> native_tiles;
    tile_list *native_lists; // One for each member, in a row, as the native kernel takes them.
    char *list_scratch[2];   // Each operand's index lists go here; see lists.h.
    int64_t scratch_bytes_of_vector[2];
    certificate_rule sample_rule; // The probe's, whose k may be shorter.
    integer_prices prices;
    int least_moduli, least_level;
    int rebuilt_packets;  // A block rebuilds this many packets of its rows at a time.
    double measured_unit; // This turns a scaled number into the unit of guess.h's measures.
    bool certifies, probes, guesses, is_prepared[2];
    // One operand is that of the chunk before, and keeps its planes if that chunk kept its guesses.
    bool reuses_guesses;
    // In a Gram product, B may share A's encoding. If it is Hermitian, B's vectors are A's conjugates.
    bool shares_planes, is_hermitian;
    // If so, C is full, but the problem's fill is GEMM_LOWER, and each sum serves the opposite entry too.
    bool mirrors;
    outcome_receipt receipt;
};

GEMM_HOST_DEVICE inline gemm_fill fill_of_c(const integer_job &job) {
    return job.mirrors ? GEMM_FULL : job.p.fill;
}

GEMM_DEVICE int tiles_of_c(const integer_job &job) {
    return int(filled_count(fill_of_c(job), job.tiles_m, job.tiles_n));
}

// Gives the findings of both operands together. `zeros` is their sum, or 0 unless both have some.
GEMM_DEVICE operand_findings joint_findings(const integer_job &job) {
    const operand_findings a = *job.operands[0].findings, b = *job.operands[1].findings;
    const auto most = [](uint32_t x, uint32_t y) { return x > y ? x : y; };
    return {a.is_surveyed & b.is_surveyed,
            most(a.balanced_level, b.balanced_level),
            most(a.exact_level, b.exact_level),
            most(a.least_level, b.least_level),
            a.zeros > 0 && b.zeros > 0 ? a.zeros + b.zeros : 0,
            a.has_outliers | b.has_outliers,
            a.needs_planes & b.needs_planes,
            a.is_irregular | b.is_irregular};
}

// From this level on, every entry is proved without the certificate's products.
GEMM_DEVICE int proved_level(const operand_findings &joint) {
    return smaller(int(joint.balanced_level), int(joint.exact_level));
}

// Resets what the product's kernels accumulate. The first pass over the operands does this, to save a launch.
GEMM_DEVICE void clear_product(const integer_job &job, bool keeps_guesses = false) {
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        *job.choice = {};
        job.choice->keeps_guesses = keeps_guesses;
        // GEMM_MATH_REPRODUCIBLE has nothing to choose.
        job.choice->moduli = job.operands.rules.reproducible_bits > 0 ? job.least_moduli : 0;
    }
    GEMM_NO_UNROLL
    for (int tile = int(blockIdx.x * integer_threads + threadIdx.x); tile < job.tiles_m * job.tiles_n;
         tile += int(gridDim.x * integer_threads)) {
        job.statuses[tile] = {{}, TILE_REBUILT};
        job.ranges[tile] = empty_range();
    }
}

// Adds the values of a whole warp to a counter in global memory.
GEMM_DEVICE void add_warp_sum(uint32_t &total, uint32_t own) {
    const uint32_t sum = warp_sum(own);
    if (sum > 0 && threadIdx.x % GEMM_WARP_SIZE == 0) {
        atomic_add(&total, sum);
    }
}

// Gives the word with the levels of four slots, from `first_slot` on.
GEMM_DEVICE uint32_t &entry_levels_at(const integer_job &job, int tile, int row, int first_slot) {
    return job.entry_levels[(int64_t{tile} * INTEGER_TILE + first_slot) * (INTEGER_TILE / 4) + row];
}

// Of such a word, leaves nonzero the bytes whose entries fail at `level`.
GEMM_DEVICE uint32_t failing_bytes(uint32_t levels, int level) {
    return (levels + uint32_t(127 - level) * 0x01010101U) & 0x80808080U;
}

// What the zeros of a tile's two panels say about how to compute it. Rows and columns are treated alike, so
// that a matrix times its own transpose is symmetric to the bit.
class tile_panels {
    const integer_job &job;

    // A panel that is not all sparse gets a huge mean, so that it loses when the two sides are compared.
    static GEMM_DEVICE float mean_terms(const panel_summary &panel) {
        return panel.is_all_sparse ? float(panel.sparse_terms) / float(panel.sparse) : 0x1p60F;
    }

  public:
    const panel_summary rows, cols;

    GEMM_DEVICE tile_panels(const integer_job &given, int tile_row, int tile_col)
        : job(given), rows(job.operands[0].panels[tile_row]), cols(job.operands[1].panels[tile_col]) {}

    GEMM_DEVICE bool has_nonfinite() const { return rows.has_nonfinite || cols.has_nonfinite; }
    GEMM_DEVICE bool is_all_encoded() const { return !has_nonfinite() && rows.sparse + cols.sparse == 0; }

    // A zero times a NaN or an infinity is a NaN, so such a tile skips nothing.
    GEMM_DEVICE k_range range() const {
        return has_nonfinite() ? k_range{0, int32_t(job.p.k)} : common_range(rows.range, cols.range);
    }

    // The certificate may yet reject a tile that this gives as TILE_REBUILT.
    GEMM_DEVICE tile_method method() const {
        const int length = range_length(range());
        if (has_nonfinite()) {
            return TILE_NATIVE;
        }
        if (!rows.is_all_sparse && !cols.is_all_sparse) {
            return length <= job.prices.short_k ? TILE_SHORT : TILE_REBUILT;
        }
        // Making the index lists and copying the other operand cost about as much as this many terms.
        constexpr float fixed_terms = 4;
        const float terms = fminf(mean_terms(rows), mean_terms(cols)) + fixed_terms;
        return terms * job.prices.sparse_term_k > float(length) && length < job.p.k ? TILE_SHORT
                                                                                    : TILE_SPARSE;
    }

    // Whether this side's index lists give any entries, if the tile is not native. Where either side's could
    // give them all, the bias favours A's if B can be read without a transposed copy, and otherwise B's.
    GEMM_DEVICE bool uses_lists(int side) const {
        if (!rows.is_all_sparse && !cols.is_all_sparse) {
            return (side == 0 ? rows.sparse : cols.sparse) > 0;
        }
        const float bias = job.p.b.transposed ? 0.5F : 2;
        return (bias * mean_terms(rows) < mean_terms(cols)) == (side == 0);
    }
};

} // namespace gemm_detail

#endif
