// Exchanges rows as a list of pivots says. Each block has its own columns.
//
// One swap after another would wait for memory each time. So a block takes a run of pivots, works out where
// each row that they touch comes from in the end, and then moves all those rows at once.
#ifndef CROSSGEMM_KERNELS_FACTOR_SWAP_H
#define CROSSGEMM_KERNELS_FACTOR_SWAP_H

#include "entries.h"

namespace gemm_detail {

// A run has one pivot for each thread.
constexpr int swap_threads = 256;

// A thread holds this many entries of the rows that move.
template <class T>
constexpr int swap_share = sizeof(T) == 16 ? 8 : 16;

// A block's columns are a multiple of those that it can move at once for a whole run.
template <class T>
constexpr int swap_columns = swap_share<T> / 2;

struct swap_job {
    factor_problem x;
    int64_t block_cols;
};

struct row_moves {
    // A pivot that names no row of the matrix has a negative number of its own. Its row becomes NaN.
    int32_t partner[swap_threads];
    // A move whose two rows are the same is not made.
    int32_t to[2 * swap_threads], from[2 * swap_threads];
};

// Fills in the moves of the rows from `first` on, and then, from index `half` on, those of their partners.
GEMM_DEVICE void trace_swaps(const factor_problem &x, int32_t first, int count, int half, row_moves &moves) {
    const int own = int(threadIdx.x);
    if (own < count) {
        const int64_t row = load_pivot(x.pivots, first + own);
        moves.partner[own] = row >= 0 && row < x.rows ? int32_t(row) : -1 - own;
    }
    barrier();
    if (own < half) {
        const int32_t partner = own < count ? moves.partner[own] : -1;
        const bool partner_is_outside = partner >= 0 && (partner < first || partner - first >= count);
        const int32_t to[2] = {own < count ? first + own : INT32_MIN,
                               partner_is_outside ? partner : INT32_MIN};
        int32_t from[2] = {to[0], to[1]};
        // This follows the rows back in time, from the last swap to the first.
        for (int step = 0; step < count; ++step) {
            const int index = x.pivots.is_backward ? step : count - 1 - step;
            const int32_t one = first + index, other = moves.partner[index];
            GEMM_UNROLL
            for (int32_t &row : from) {
                row = row == one ? other : row == other ? one : row;
            }
        }
        GEMM_UNROLL
        for (int i = 0; i < 2; ++i) {
            moves.to[i * half + own] = to[i];
            moves.from[i * half + own] = from[i];
        }
    }
    barrier();
}

// Makes `count` moves, which is a power of two, in the columns from `first_col` to `end_col`.
template <class T>
GEMM_DEVICE void move_rows(const factor_problem &x, const row_moves &moves, int count, int64_t first_col,
                           int64_t end_col) {
    constexpr int share = swap_share<T>;
    const int tile_cols = share * swap_threads / count;
    // Neighbouring threads take entries that are neighbours in memory.
    const bool by_rows = x.down != 1;
    const int length = by_rows ? tile_cols : count, log2_length = log2_of(length);
    for (int64_t tile = first_col; tile < end_col; tile += tile_cols) {
        const auto for_each_entry = [&](auto visit) {
            GEMM_UNROLL
            for (int i = 0; i < share; ++i) {
                const int index = i * swap_threads + int(threadIdx.x);
                const int fast = index & (length - 1), slow = index >> log2_length;
                const int move = by_rows ? slow : fast;
                const int64_t col = tile + (by_rows ? fast : slow);
                visit(i, move, swapped_column(&x, col), col < end_col && moves.to[move] != moves.from[move]);
            }
        };
        T entries[share];
        for_each_entry([&](int i, int move, int64_t col, bool is_moved) {
            entries[i] = load_entry_or_zero<T, false>(address_in<T>(x, is_moved ? moves.from[move] : 0, col),
                                                      is_moved && moves.from[move] >= 0);
        });
        barrier();
        for_each_entry([&](int i, int move, int64_t col, bool is_moved) {
            if (is_moved && moves.from[move] < 0) {
                entries[i] = from_real<T>(NAN);
            }
            if (is_moved) {
                store_entry<T, false>(address_in<T>(x, moves.to[move], col), entries[i]);
            }
        });
    }
}

template <class T>
GEMM_KERNEL(swap_threads, 2)
void swap_rows(const GEMM_GRID_CONSTANT swap_job job) {
    __shared__ row_moves moves;
    await_earlier_kernels();
    const factor_problem &x = job.x;
    const int64_t first_col = blockIdx.x * job.block_cols;
    const int64_t end_col = x.cols - first_col < job.block_cols ? x.cols : first_col + job.block_cols;
    const int runs = int((x.pivots.count + swap_threads - 1) / swap_threads);
    for (int run = 0; run < runs; ++run) {
        const int first = (x.pivots.is_backward ? runs - 1 - run : run) * swap_threads;
        const int count = smaller(int(x.pivots.count - first), swap_threads), half = power_of_two_from(count);
        trace_swaps(x, first, count, half, moves);
        move_rows<T>(x, moves, 2 * half, first_col, end_col);
    }
}

} // namespace gemm_detail

#endif
