// A warp's product of shared-memory tiles, written once for every atom.
#ifndef CROSSGEMM_DETAIL_WARP_H
#define CROSSGEMM_DETAIL_WARP_H

#include <crossgemm/detail/sums.h>
#include <crossgemm/detail/tile.h>

namespace gemm_detail {

GEMM_HOST_DEVICE constexpr int lowest_bit(int x) {
    return x & -x;
}

// Deals positions to `Lanes` lanes in runs of `Run`, so that a lane's run is one access.
template <int Lanes, int Run>
GEMM_DEVICE int dealt(int lane, int slot) {
    return slot / Run * Run * Lanes + lane * Run + slot % Run;
}

// Whether lanes that cover `covered` positions can take pieces of `piece` from `extent` with no guard. Only a
// power of two keeps the bits of a piece's origin apart from the lanes' own, as tile_shape::combine needs.
GEMM_HOST_DEVICE constexpr bool divides_cleanly(int extent, int piece, int covered) {
    return piece == covered && (piece == extent || (extent % piece == 0 && piece == lowest_bit(piece)));
}

// What one lane holds of one operand for one step along k: `Slots` rows of A (or columns of B) by `Depth`.
// A guarded fragment may reach past the tile, and reads zeros there.
template <class Shape, bool AlongK, int Lanes, int Slots, int KLanes, int Depth, bool Guarded>
struct fragment {
    using T = typename Shape::element_type;
    static constexpr int widest = 16 / Shape::size;
    static constexpr int run = AlongK ? 1 : smaller(widest, lowest_bit(Slots));
    static constexpr int k_run = smaller(widest, Depth);

    T value[Slots][Depth];

    static GEMM_DEVICE int position(int lane, int slot) { return dealt<Lanes, run>(lane, slot); }

    static GEMM_DEVICE int offset(int index, int k) {
        return AlongK ? Shape::offset(index, k * Shape::size) : Shape::offset(k, index * Shape::size);
    }

    GEMM_DEVICE void load(const void *tile, int origin, int lane, int k_origin, int k_lane) {
        const char *base = static_cast<const char *>(tile);
        constexpr int slot_width = Guarded ? 1 : run;
        constexpr int k_width = Guarded || !AlongK ? 1 : k_run;
        using access = packet<T, slot_width * k_width>;
        const int lane_offset = offset(origin + position(lane, 0), k_lane * k_run);
        GEMM_UNROLL
        for (int slot = 0; slot < Slots; slot += slot_width) {
            GEMM_UNROLL
            for (int d = 0; d < Depth; d += k_width) {
                access loaded = {};
                if constexpr (Guarded) {
                    const int index = origin + position(lane, slot);
                    const int k = k_origin + dealt<KLanes, k_run>(k_lane, d);
                    if ((AlongK ? index : k) < Shape::lines && (AlongK ? k : index) < Shape::length) {
                        loaded = *reinterpret_cast<const access *>(base + offset(index, k));
                    }
                } else {
                    const int fixed = offset(position(0, slot), k_origin + dealt<KLanes, k_run>(0, d));
                    loaded = load_shared<access>(base + Shape::combine(lane_offset, fixed));
                }
                GEMM_UNROLL
                for (int i = 0; i < slot_width * k_width; ++i) {
                    value[slot + i % slot_width][d + i / slot_width] = loaded.item[i];
                }
            }
        }
    }
};

// M x N sums, and the way their operands come from two tiles.
template <class Atom, class TileA, class TileB, int M, int N, int Depth,
          class Sums = warp_sums<Atom, typename TileA::element_type, M, N, Depth>>
struct warp_product : Sums {
    using Sums::atoms_n;
    using Sums::lane_rows;
    using Sums::step;

    static constexpr bool ragged_k = TileA::cols % step != 0;
    using fragment_a = fragment<typename TileA::detail_shape, TileA::order == GEMM_ROW_MAJOR, Atom::row_lanes,
                                lane_rows, Atom::k_lanes, Depth,
                                ragged_k || !divides_cleanly(TileA::rows, M, lane_rows *Atom::row_lanes)>;
    using fragment_b = fragment<typename TileB::detail_shape, TileB::order == GEMM_COL_MAJOR, Atom::col_lanes,
                                atoms_n, Atom::k_lanes, Depth,
                                ragged_k || !divides_cleanly(TileB::cols, N, atoms_n *Atom::col_lanes)>;

    struct fragments {
        fragment_a a;
        fragment_b b;

        // `row` and `col` are multiples of M and N, and `k` of the step.
        GEMM_DEVICE void load(const TileA &tile_a, const TileB &tile_b, int row, int col, int k, int lane) {
            a.load(tile_a.data, row, Atom::lane_row(lane), k, Atom::lane_k(lane));
            b.load(tile_b.data, col, Atom::lane_col(lane), k, Atom::lane_k(lane));
        }
    };

    // Where value(i, j) lies among the M x N.
    static GEMM_DEVICE int row(int lane, int i) { return fragment_a::position(Atom::lane_row(lane), i); }

    static GEMM_DEVICE int col(int lane, int j) {
        return fragment_b::position(Atom::sum_col(lane, j % Atom::sum_cols), j / Atom::sum_cols);
    }

    GEMM_DEVICE void add(const fragments &from, bool conjugate_a, bool conjugate_b) {
        Sums::add(from.a.value, from.b.value, conjugate_a, conjugate_b);
    }
};

} // namespace gemm_detail

#endif
