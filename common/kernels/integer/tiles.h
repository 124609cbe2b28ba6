// What the zeros of a tile's two panels say about how to compute it. Rows and columns are treated alike, so
// that a matrix times its own transpose is symmetric to the bit.
#ifndef CROSSGEMM_KERNELS_INTEGER_TILES_H
#define CROSSGEMM_KERNELS_INTEGER_TILES_H

#include "job.h"

namespace gemm_detail {

GEMM_DEVICE bool panel_needs_planes(const integer_job &job, const panel_summary &panel) {
    return !panel.has_nonfinite && !panel.is_all_listed && range_length(panel.range) > job.prices.short_k;
}

// An int8 kernel takes two panels together, over one range, so each is encoded over the range of both.
GEMM_DEVICE k_range encoded_range(const integer_job &job, int side, int panel) {
    const panel_summary own = panel_of(job, side, panel);
    const int partner = smaller(panel ^ 1, (side == 0 ? job.at.tiles_m : job.at.tiles_n) - 1);
    return panel_needs_planes(job, own) ? joined_range(own.range, panel_of(job, side, partner).range)
                                        : empty_range();
}

class tile_panels {
    const integer_job &job;

    // This is for choosing between the sides, so it is huge for a panel whose lists do not cover the tile.
    static GEMM_DEVICE float mean_terms(const panel_summary &panel) {
        return panel.is_all_listed ? float(panel.listed_terms) / float(panel.listed) : 0x1p60F;
    }

  public:
    const panel_summary rows, cols;

    GEMM_DEVICE tile_panels(const integer_job &given, int tile_row, int tile_col)
        : job(given), rows(panel_of(job, 0, tile_row)), cols(panel_of(job, 1, tile_col)) {}

    GEMM_DEVICE bool has_nonfinite() const { return rows.has_nonfinite || cols.has_nonfinite; }
    GEMM_DEVICE bool is_all_encoded() const { return !has_nonfinite() && rows.listed + cols.listed == 0; }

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
        if (!rows.is_all_listed && !cols.is_all_listed) {
            return length <= job.prices.short_k ? TILE_SHORT : TILE_REBUILT;
        }
        // Making the lists and moving the other operand cost about as much as this many terms.
        constexpr float fixed_terms = 4;
        const float terms = fminf(mean_terms(rows), mean_terms(cols)) + fixed_terms;
        return terms * job.prices.listed_term_k > float(length) && length < job.p.k ? TILE_SHORT
                                                                                    : TILE_LISTED;
    }

    // Whether this side's lists give any entries, unless the native kernel has the tile. Where either side's
    // could give them all, it is quicker to read the other operand in the direction in which it is stored.
    GEMM_DEVICE bool uses_lists(int side) const {
        if (!rows.is_all_listed && !cols.is_all_listed) {
            return (side == 0 ? rows.listed : cols.listed) > 0;
        }
        const float bias = job.p.b.transposed ? 0.5F : 2;
        return (bias * mean_terms(rows) < mean_terms(cols)) == (side == 0);
    }
};

} // namespace gemm_detail

#endif
