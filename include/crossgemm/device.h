// Matrix products inside your own CUDA or HIP kernels. docs/device.md is the reference.
// Nothing here synchronises: put __syncthreads() between writing a tile and reading it, and the reverse.
#ifndef CROSSGEMM_DEVICE_H
#define CROSSGEMM_DEVICE_H

#include <crossgemm/detail/target.h>

#if !defined(GEMM_TARGET_FRAGMENTS) || __cplusplus < 201703L
#error "<crossgemm/device.h> needs a CUDA or HIP compiler, and C++17 or later."
#else

#include <assert.h>
#include <crossgemm/detail/block_copy.h>
#include <crossgemm/detail/warp.h> // with gemm_tile, gemm_layout, gemm_complex and GEMM_WARP_SIZE

namespace gemm_detail {

// The elements that a lane takes along k in one step: enough for the widest access, if k allows it.
template <class Atom, class TileA, class TileB>
GEMM_HOST_DEVICE constexpr int step_depth() {
    using T = typename TileA::element_type;
    const bool along_k = TileA::order == GEMM_ROW_MAJOR || TileB::order == GEMM_COL_MAJOR;
    const int widest = along_k ? 16 / int(sizeof(T)) : 1;
    const int least = larger(1, Atom::depth / element<T>::parts);
    return larger(least, smaller(widest, lowest_bit(TileA::cols) / Atom::k_lanes));
}

// One side of the pieces that a block deals to its warps: small enough for four warps to share 32 x 32.
GEMM_HOST_DEVICE constexpr int piece_side(int side) {
    return side >= 64 && side % 32 == 0 ? 32 : smaller(side, 16);
}

} // namespace gemm_detail

// One M x N piece of A B, summed in one warp's registers. Every lane of the warp makes the same calls.
template <class TileA, class TileB, int M = TileA::rows, int N = TileB::cols,
          gemm_math Math = GEMM_MATH_DEFAULT>
class gemm_warp_product {
    using T = typename TileA::element_type;

  public:
    // float for gemm_half and gemm_bf16, and otherwise the tiles' own type.
    using result_type = typename gemm_detail::element<T>::result;

    // The piece whose first entry is (piece_row * M, piece_col * N). Its sums start at zero.
    GEMM_DEVICE explicit gemm_warp_product(int piece_row = 0, int piece_col = 0)
        : lane(gemm_detail::thread_rank() % GEMM_WARP_SIZE), first_row(piece_row * M),
          first_col(piece_col * N) {}

    GEMM_DEVICE void add(const TileA &a, const TileB &b, bool conjugate_a = false, bool conjugate_b = false) {
        if (!in_tiles()) {
            return;
        }
        // Unrolling all of a long k would only fill the instruction cache.
        constexpr int steps = gemm_detail::round_up(TileA::cols, product::step) / product::step;
        constexpr int unrolled = steps <= 4 ? steps : gemm_detail::smaller(4, gemm_detail::lowest_bit(steps));
        GEMM_NO_UNROLL
        for (int first = 0; first < steps; first += unrolled) {
            GEMM_UNROLL
            for (int step = 0; step < unrolled; ++step) {
                typename product::fragments operands;
                operands.load(a, b, first_row, first_col, (first + step) * product::step, lane);
                sums.add(operands, conjugate_a, conjugate_b);
            }
        }
    }

    // Calls visit(row, col, value) for each entry of A B that this lane holds. No other lane holds it.
    template <class Visit>
    GEMM_DEVICE void for_each(Visit visit) const {
        if (!in_tiles()) {
            return;
        }
        const int rows = TileA::rows % M == 0 ? M : gemm_detail::smaller(M, TileA::rows - first_row);
        const int cols = TileB::cols % N == 0 ? N : gemm_detail::smaller(N, TileB::cols - first_col);
        GEMM_UNROLL
        for (int j = 0; j < product::lane_cols; ++j) {
            GEMM_UNROLL
            for (int i = 0; i < product::lane_rows; ++i) {
                const int row = product::row(lane, i), col = product::col(lane, j);
                if (row < rows && col < cols) {
                    visit(first_row + row, first_col + col, sums.value(i, j));
                }
            }
        }
    }

  private:
    // None of these may depend on the atom, which differs between chips and between a compiler's passes.
    static_assert(std::is_same_v<T, typename TileB::element_type>, "A and B must hold the same type.");
    static_assert(TileA::cols == TileB::rows, "A must have as many columns as B has rows.");
    static_assert(0 < M && M <= TileA::rows && 0 < N && N <= TileB::cols,
                  "The piece of a warp must be at least 1 x 1, and no larger than A B.");
    static_assert(M * N * int(sizeof(result_type)) <= 16384,
                  "One warp holds at most 16 KiB of results: give each warp a smaller piece.");
    static_assert(TileA::layout != (TileA::order == GEMM_COL_MAJOR ? GEMM_CROSSWISE : GEMM_CONGRUOUS),
                  "A swizzled A is GEMM_CONGRUOUS if column-major, and GEMM_CROSSWISE if row-major.");
    static_assert(TileB::layout != (TileB::order == GEMM_ROW_MAJOR ? GEMM_CROSSWISE : GEMM_CONGRUOUS),
                  "A swizzled B is GEMM_CONGRUOUS if row-major, and GEMM_CROSSWISE if column-major.");

    using atom = gemm_detail::atom_for<T, Math == GEMM_MATH_TF32>;
    using product =
        gemm_detail::warp_product<atom, TileA, TileB, M, N, gemm_detail::step_depth<atom, TileA, TileB>()>;

    int lane, first_row, first_col;
    product sums;

    GEMM_DEVICE bool in_tiles() const {
        return unsigned(first_row) < unsigned(TileA::rows) && unsigned(first_col) < unsigned(TileB::cols);
    }
};

// Fills the tile from a `rows` x `cols` matrix of the same order in global memory, with zeros beyond it.
template <class Tile, class Entry>
GEMM_DEVICE void gemm_block_copy(Tile &to, const Entry *from, int64_t ld, int64_t rows = Tile::rows,
                                 int64_t cols = Tile::cols) {
    gemm_detail::block_copy<Tile>(from, ld, rows, cols).load(to);
}

// Writes the part of the tile that lies in a `rows` x `cols` matrix of the same order in global memory.
template <class Tile, class Entry>
GEMM_DEVICE void gemm_block_copy(Entry *to, int64_t ld, const Tile &from, int64_t rows = Tile::rows,
                                 int64_t cols = Tile::cols) {
    static_assert(!std::is_const_v<Entry>, "The destination of a copy comes first, and cannot be const.");
    gemm_detail::block_copy<Tile>(to, ld, rows, cols).store(from);
}

// C = alpha A B + beta C, by a block of at least GEMM_WARP_SIZE threads. C is neither A nor B.
// beta = 0 does not read C, and alpha = 0 reads neither A nor B.
template <gemm_math Math = GEMM_MATH_DEFAULT, class TileA, class TileB, class TileC>
GEMM_DEVICE void gemm_block_product(typename TileC::element_type alpha, const TileA &a, const TileB &b,
                                    typename TileC::element_type beta, TileC &c, bool conjugate_a = false,
                                    bool conjugate_b = false) {
    constexpr int m = gemm_detail::piece_side(TileA::rows), n = gemm_detail::piece_side(TileB::cols);
    constexpr int pieces_m = gemm_detail::round_up(TileA::rows, m) / m,
                  pieces_n = gemm_detail::round_up(TileB::cols, n) / n;
    using piece_product = gemm_warp_product<TileA, TileB, m, n, Math>;
    using result = typename piece_product::result_type;
    static_assert(std::is_same_v<typename TileC::element_type, result>,
                  "C holds float if A and B hold gemm_half or gemm_bf16, and otherwise their type.");
    static_assert(TileC::rows == TileA::rows && TileC::cols == TileB::cols,
                  "C must have the rows of A and the columns of B.");

    // A matrix instruction needs every lane, so a last, partial warp sits out.
    const int warps = gemm_detail::block_threads() / GEMM_WARP_SIZE,
              warp = gemm_detail::thread_rank() / GEMM_WARP_SIZE;
    assert(warps > 0 && "gemm_block_product needs at least GEMM_WARP_SIZE threads.");
    GEMM_NO_UNROLL
    for (int piece = warp; warp < warps && piece < pieces_m * pieces_n; piece += warps) {
        piece_product product(piece % pieces_m, piece / pieces_m);
        if (!gemm_detail::is_zero(alpha)) {
            product.add(a, b, conjugate_a, conjugate_b);
        }
        product.for_each([&](int row, int col, result sum) {
            result &entry = c(row, col);
            entry =
                gemm_detail::plus(gemm_detail::scaled(alpha, sum),
                                  gemm_detail::scaled(beta, gemm_detail::is_zero(beta) ? result{} : entry));
        });
    }
}

#endif
#endif
