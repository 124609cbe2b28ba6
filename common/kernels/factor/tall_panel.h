// LU of a panel that is too tall for the blocks' registers, with partial pivoting. Each block has some of the
// rows, from first to last, and works on the matrix itself.
#ifndef CROSSGEMM_KERNELS_FACTOR_TALL_PANEL_H
#define CROSSGEMM_KERNELS_FACTOR_TALL_PANEL_H

#include "kernels/pivot.h"
#include "pivot_search.h"

namespace gemm_detail {

template <class T>
struct tall_panel_memory {
    T pivot_row[WIDEST_PANEL];
    warp_candidates own_rows;
    uint32_t chosen;
};

template <class T>
class tall_panel {
    // A thread loads this many entries before it stores any, so that the loads overlap.
    static constexpr int at_once = 4;

    const panel_job &job;
    tall_panel_memory<T> &shared = *static_cast<tall_panel_memory<T> *>(dynamic_shared());
    const int cols = int(job.x.cols);
    const uint32_t first_row = blockIdx.x * job.block_rows;
    const uint32_t end_row =
        uint32_t(job.x.rows) - first_row < job.block_rows ? uint32_t(job.x.rows) : first_row + job.block_rows;

    GEMM_DEVICE bool has(uint32_t row) const { return row >= first_row && row < end_row; }
    GEMM_DEVICE T get(uint32_t row, int col) const {
        return load_entry<T, false>(address_in<T>(job.x, row, col));
    }

    GEMM_DEVICE void set(uint32_t row, int col, T entry) const {
        store_entry<T, false>(address_in<T>(job.x, row, col), entry);
    }

    // Chooses the pivot among the blocks' offers, and exchanges its row with the one on the diagonal. The
    // first WIDEST_PANEL threads carry the pivot's row, and the next as many carry the other, which has the
    // slots of a block beyond the last.
    GEMM_DEVICE uint32_t bring_pivot(int col, candidate offer) const {
        const bool is_alone = gridDim.x == 1;
        const int entry_col = int(threadIdx.x % WIDEST_PANEL);
        const bool carries = threadIdx.x < 2 * WIDEST_PANEL && entry_col < cols;
        const bool carries_pivot = threadIdx.x < WIDEST_PANEL;
        const uint32_t source = carries_pivot ? offer.rank : uint32_t(col);
        const auto word = uint32_t(entry_col) * uint32_t(sizeof(T) / 4);
        T entry = {};
        if (carries && has(source)) {
            entry = get(source, entry_col);
            if (!is_alone) {
                job.row_slot(col, carries_pivot ? blockIdx.x : gridDim.x, word).post(entry);
            }
        }
        if (threadIdx.x < GEMM_WARP_SIZE) {
            const uint32_t best = is_alone ? offer.rank : best_offer(job, col).rank;
            if (threadIdx.x == 0) {
                shared.chosen = best;
            }
        }
        barrier();
        const uint32_t chosen = shared.chosen;
        const uint32_t target = carries_pivot ? uint32_t(col) : chosen;
        const bool stores = has(target) && chosen != uint32_t(col);
        if (carries && (carries_pivot || stores)) {
            if (!is_alone) {
                T received[1];
                collect_all({job.row_slot(col, carries_pivot ? chosen / job.block_rows : gridDim.x, word)},
                            received);
                entry = received[0];
            }
            if (stores) {
                set(target, entry_col, entry);
            }
            if (carries_pivot) {
                shared.pivot_row[entry_col] = entry;
            }
        }
        barrier();
        return chosen;
    }

    // Turns the column below the diagonal into L's, and updates the later ones. Gives this thread's candidate
    // in the next. As in LAPACK, a zero pivot leaves its column as it is.
    GEMM_DEVICE candidate eliminate(int col) const {
        const T diagonal = shared.pivot_row[col];
        const pivot<T> divisor(diagonal);
        candidate best = no_candidate();
        for (uint32_t row = (first_row > uint32_t(col) ? first_row : uint32_t(col) + 1) + threadIdx.x;
             row < end_row; row += PANEL_THREADS) {
            T multiplier = get(row, col);
            if (!is_zero(diagonal)) {
                multiplier = divisor.quotient(multiplier, diagonal);
                set(row, col, multiplier);
            }
            for (int first = col + 1; first < cols; first += at_once) {
                T entries[at_once];
                GEMM_UNROLL
                for (int i = 0; i < at_once; ++i) {
                    const int later = smaller(first + i, cols - 1);
                    entries[i] = get(row, later);
                    add_product(entries[i], negated(multiplier), shared.pivot_row[later]);
                }
                GEMM_UNROLL
                for (int i = 0; i < at_once; ++i) {
                    if (first + i < cols) {
                        set(row, first + i, entries[i]);
                    }
                }
                if (first == col + 1) {
                    best.keep_better(pivot_candidate(entries[0], row, row == uint32_t(first)));
                }
            }
        }
        return best;
    }

  public:
    GEMM_DEVICE explicit tall_panel(const panel_job &given) : job(given) {}

    GEMM_DEVICE void factor() const {
        candidate best = no_candidate();
        for (uint32_t row = first_row + threadIdx.x; row < end_row; row += PANEL_THREADS) {
            best.keep_better(pivot_candidate(get(row, 0), row, row == 0));
        }
        for (int col = 0; col < cols; ++col) {
            shared.own_rows.enter(threadIdx.x / GEMM_WARP_SIZE, best);
            barrier();
            const candidate offer = best_of_warp(shared.own_rows.one_of(warp_candidates::warps));
            if (gridDim.x > 1 && threadIdx.x == 0) {
                job.offer_slot(col, blockIdx.x).post(offer);
            }
            const uint32_t chosen = bring_pivot(col, offer);
            if (blockIdx.x == 0 && threadIdx.x == PANEL_THREADS - 1) {
                record_pivot(job.x.pivots, col, chosen, shared.pivot_row[col]);
            }
            best = eliminate(col);
        }
    }
};

template <class T>
GEMM_KERNEL(PANEL_THREADS, 1)
void factor_tall_panel(const GEMM_GRID_CONSTANT panel_job job) {
    await_earlier_kernels();
    tall_panel<T>(job).factor();
}

} // namespace gemm_detail

#endif
