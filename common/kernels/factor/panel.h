// LU of a panel that the blocks can hold in their registers, with partial pivoting.
//
// A team of one, two or four threads holds each row, and column c belongs to member c % team. The threads of
// a warp are the same member of different teams. A member rotates its entries whenever it has finished a
// column, so its next one is always in slot 0, and the loop over the columns need not be unrolled. Rows are
// not exchanged. Each only keeps track of its position, and is stored there at the end.
//
// The time goes into one chain of short steps for each column, so all else is kept out of that chain. Before
// a block makes its offer, it updates only each member's next column. A few more warps, the couriers, then
// see to the exchange with the other blocks, while the teams update the rest. Four barriers divide a column's
// steps:
//
//   the teams                                        the couriers
//   1. update and search the next column
//   2. post the offer, and stage its row
//   3. update the later columns                      update and post the staged row; fetch the best block's
//   4. divide by the pivot
#ifndef CROSSGEMM_KERNELS_FACTOR_PANEL_H
#define CROSSGEMM_KERNELS_FACTOR_PANEL_H

#include "couriers.h"

namespace gemm_detail {

template <class T>
class panel_teams {
    static constexpr int slots = NARROW_PANEL;

    const panel_job &job;
    panel_memory<T> &shared = *static_cast<panel_memory<T> *>(dynamic_shared());
    const int cols = int(job.x.cols), team = int(PANEL_THREADS / job.block_rows);
    const int member = warp_uniform(int(threadIdx.x / job.block_rows));
    // The shift puts the members of a team on different warp schedulers.
    const uint32_t row_in_block = (threadIdx.x + uint32_t(member / 2) * GEMM_WARP_SIZE) % job.block_rows;
    const uint32_t warp_of_row = row_in_block / GEMM_WARP_SIZE;
    uint32_t position = blockIdx.x * job.block_rows + row_in_block;
    const bool exists = position < job.x.rows;
    int finished = 0; // This many of the member's columns are finished, and have gone to its last slots.
    T entries[slots];

    GEMM_DEVICE int col_of(int slot) const { return (slot + finished) % slots * team + member; }
    GEMM_DEVICE bool owns(int col) const { return (col & (team - 1)) == member; }
    GEMM_DEVICE bool is_below(int col) const { return exists && int(position) > col; }

    // A candidate's rank has its row's position, and below that the block that holds it.
    GEMM_DEVICE uint32_t rank() const { return position * MOST_PANEL_BLOCKS + blockIdx.x; }

    // Subtracts a multiple of a pivot's row from the slots from `First` to `End`.
    template <int First, int End>
    GEMM_DEVICE void update(int col, T multiplier) {
        const T *const row = shared.pivot_rows[col & 1].entries + member * slots + finished;
        GEMM_UNROLL
        for (int slot = First; slot < End; ++slot) {
            if (slot < slots - finished) {
                add_product(entries[slot], negated(multiplier), row[slot]);
            }
        }
    }

    // Does so for all but slot 0, in groups whose loads overlap.
    template <int First = 1>
    GEMM_DEVICE void update_later_columns(int col, T multiplier) {
        constexpr int end = First / 4 * 4 + 4;
        update<First, end>(col, multiplier);
        if constexpr (end < slots) {
            if (end < slots - finished) {
                update_later_columns<end>(col, multiplier);
            }
        }
    }

    // The empty statement keeps the compiler from making every warp do this. `has_more` is always true, but
    // with plain moves nvcc 13.0 would copy all the entries on both sides of the caller's branch.
    GEMM_DEVICE void rotate() {
        asm volatile("");
        const bool has_more = finished < slots;
        const T first = entries[0];
        GEMM_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            entries[slot] =
                either(has_more, either(slot + 1 < slots, entries[(slot + 1) % slots], first), entries[slot]);
        }
        ++finished;
    }

    GEMM_DEVICE void make_offer(int col, T multiplier) const {
        const candidate offer = shared.own_rows.entered(warp_of_row);
        if (member == 0 && row_in_block % GEMM_WARP_SIZE == 0) {
            if (gridDim.x == 1) {
                shared.best_rank = offer.rank;
            } else {
                job.offer_slot(col, blockIdx.x).post(offer);
            }
        }
        if (rank() != offer.rank) {
            return;
        }
        GEMM_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            if (slot == slots / 2 && finished >= slots / 2) {
                break;
            }
            shared.staged.store(member, finished + slot, entries[slot]);
        }
        if (member == team - 1) {
            shared.staged.multiplier = multiplier;
        }
    }

    // Turns the column below the diagonal into L's. As in LAPACK, a zero pivot leaves its column as it is.
    GEMM_DEVICE void divide(int col) {
        const panel_row<T> &row = shared.pivot_rows[col & 1];
        const pivot<T> divisor = row.divisor;
        T quotient = divisor.quick_quotient(entries[0]);
        const bool is_trusted = divisor.can_trust(quotient);
        if (is_below(col) && !is_trusted) {
            const T diagonal = row.entries[place_of(col, team)];
            quotient = is_zero(diagonal) ? entries[0] : careful_quotient(entries[0], diagonal);
        }
        shared.multipliers[row_in_block] = quotient;
        entries[0] = either(is_below(col), quotient, entries[0]);
    }

    GEMM_DEVICE void factor_column(int col) {
        const bool is_active = is_below(col - 1), is_updated = col > 0 && is_active;
        const T multiplier = shared.multipliers[row_in_block];
        if (col > 0 && owns(col - 1)) {
            rotate();
        }
        if (is_updated) {
            update<0, 1>(col - 1, multiplier);
        }
        if (owns(col)) {
            const candidate own = pivot_candidate(entries[0], rank(), int(position) == col);
            shared.own_rows.enter(warp_of_row, is_active ? own : no_candidate());
        }
        barrier();
        if (shared.own_rows.wins(warp_of_row, job.block_rows / GEMM_WARP_SIZE)) {
            make_offer(col, multiplier);
        }
        barrier();
        if (is_updated) {
            update_later_columns(col - 1, multiplier);
        }
        barrier();
        const uint32_t chosen = shared.best_rank / MOST_PANEL_BLOCKS;
        position = position == chosen ? uint32_t(col) : position == uint32_t(col) ? chosen : position;
        if (owns(col)) {
            divide(col);
        }
        barrier();
    }

  public:
    GEMM_DEVICE explicit panel_teams(const panel_job &given) : job(given) {}

    GEMM_DEVICE void factor() {
        GEMM_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            entries[slot] = load_entry_or_zero<T, false>(address_in<T>(job.x, position, col_of(slot)),
                                                         exists && col_of(slot) < cols);
        }
        GEMM_NO_UNROLL
        for (int col = 0; col < cols; ++col) {
            factor_column(col);
        }
        GEMM_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            if (exists && col_of(slot) < cols) {
                store_entry<T, false>(address_in<T>(job.x, position, col_of(slot)), entries[slot]);
            }
        }
    }
};

template <class T>
GEMM_KERNEL(PANEL_THREADS + courier_threads, 1)
void factor_panel(const GEMM_GRID_CONSTANT panel_job job) {
    await_earlier_kernels();
    if (job.x.admits_next_kernel) {
        admit_next_kernel();
    }
    if (warp_uniform(int(threadIdx.x / GEMM_WARP_SIZE)) < PANEL_THREADS / GEMM_WARP_SIZE) {
        panel_teams<T>(job).factor();
    } else {
        panel_couriers<T>(job).serve();
    }
}

} // namespace gemm_detail

#endif
