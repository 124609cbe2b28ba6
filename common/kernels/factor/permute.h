// Exchanges rows, if most of a column-major matrix moves. One swap at a time would fetch each sector of a
// column from memory several times. So a block works out once where every row comes from in the end, and then
// takes whole columns into its registers, and stores them in their new order.
#ifndef CROSSGEMM_KERNELS_FACTOR_PERMUTE_H
#define CROSSGEMM_KERNELS_FACTOR_PERMUTE_H

#include "entries.h"

namespace gemm_detail {

constexpr int permute_threads = 512, permute_share = MOST_PERMUTED_ROWS / permute_threads;

struct permutation {
    // A pivot that names no row of the matrix turns its row into NaN.
    static constexpr uint16_t no_row = UINT16_MAX;
    static constexpr int group = 16;
    uint16_t from[MOST_PERMUTED_ROWS], partners[permute_threads];

    GEMM_DEVICE void swap(int row, uint16_t partner) {
        const uint16_t own = from[row];
        if (partner == no_row) {
            from[row] = no_row;
        } else {
            from[row] = from[partner];
            from[partner] = own;
        }
    }

    // Whether a group's swaps, which start at `first_row`, touch no row twice. The whole warp takes part.
    static GEMM_DEVICE bool is_independent(uint32_t first_row, uint32_t row, uint32_t partner) {
        uint32_t clashes = partner != row && partner - first_row < group;
        GEMM_UNROLL
        for (int mask = 1; mask < group; ++mask) {
            clashes |= partner == shuffle_xor(partner, mask);
        }
        GEMM_UNROLL
        for (int mask = 1; mask < group; mask *= 2) {
            clashes |= shuffle_xor(clashes, mask);
        }
        return clashes == 0;
    }

    // Each thread takes a pivot, and the groups of threads take turns. In most groups all can swap at once.
    // The rows from the matrix's last to `padded_rows` stay where they are.
    GEMM_DEVICE void follow_pivots(const factor_problem &x, int padded_rows) {
        const int own = int(threadIdx.x), count = int(x.pivots.count);
        for (int row = own; row < padded_rows; row += permute_threads) {
            from[row] = uint16_t(row);
        }
        const auto row_of = [&](int step) { return x.pivots.is_backward ? count - 1 - step : step; };
        for (int first = 0; first < count; first += permute_threads) {
            const int step = first + own, start = first + own / group * group;
            const int64_t named = step < count ? load_pivot(x.pivots, row_of(step)) : -1;
            const uint16_t partner = partners[own] = named >= 0 && named < x.rows ? uint16_t(named) : no_row;
            const bool at_once = is_independent(uint32_t(smaller(row_of(start), row_of(start + group - 1))),
                                                uint32_t(row_of(step)), partner);
            barrier();
            GEMM_NO_UNROLL
            for (int turn = first; turn < smaller(count, first + permute_threads); turn += group) {
                if (turn == start && at_once && step < count) {
                    swap(row_of(step), partner);
                } else if (turn == step) {
                    for (int next = step; next < smaller(count, step + group); ++next) {
                        swap(row_of(next), partners[next - first]);
                    }
                }
                barrier();
            }
        }
    }
};

template <class T>
GEMM_KERNEL(permute_threads, 1)
void permute_rows(const GEMM_GRID_CONSTANT factor_problem x) {
    using real = typename element<T>::scalar;
    __shared__ permutation order;
    await_earlier_kernels();
    const int padded_rows = power_of_two_from(larger(int(x.rows), permute_threads));
    order.follow_pivots(x, padded_rows);
    // The block holds MOST_PERMUTED_ROWS real numbers. If a complex column has more, its parts take turns.
    const int log2_parts = element<T>::parts == 2 && padded_rows < MOST_PERMUTED_ROWS;
    const int log2_numbers = log2_of(padded_rows) + log2_parts,
              tile_cols = MOST_PERMUTED_ROWS >> log2_numbers;
    for (int64_t tile = int64_t{blockIdx.x} * tile_cols; tile < x.cols;
         tile += int64_t{gridDim.x} * tile_cols) {
        for (int first_part = 0; first_part < element<T>::parts; first_part += 1 << log2_parts) {
            const auto for_each_move = [&](auto visit) {
                const int thread = int(reread_thread_index()), cols = at_most(x.cols - tile, tile_cols);
                const uintptr_t start =
                    address_in<T>(x, 0, tile) + uintptr_t(first_part + (thread & log2_parts)) * sizeof(real);
                GEMM_UNROLL
                for (int i = 0; i < permute_share; ++i) {
                    const int col = i * permute_threads >> log2_numbers;
                    const auto to = uint32_t((i * permute_threads >> log2_parts & (padded_rows - 1)) +
                                             (thread >> log2_parts));
                    const uint32_t from = order.from[to];
                    visit(i, start + uintptr_t(x.across) * sizeof(T) * uint32_t(col), to, from,
                          col < cols && from != to);
                }
            };
            real numbers[permute_share];
            for_each_move([&](int i, uintptr_t column, uint32_t, uint32_t from, bool moves) {
                numbers[i] = moves && from != permutation::no_row
                                 ? load_global<real>(column + from * uint32_t(sizeof(T)))
                                 : real(NAN);
            });
            barrier();
            for_each_move([&](int i, uintptr_t column, uint32_t to, uint32_t, bool moves) {
                if (moves) {
                    store_global(column + to * uint32_t(sizeof(T)), numbers[i]);
                }
            });
        }
    }
}

} // namespace gemm_detail

#endif
