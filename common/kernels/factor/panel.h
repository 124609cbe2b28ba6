// LU of a panel that the blocks can hold in their registers, with partial pivoting.
//
// A team of one, two or four threads holds each row, and column c belongs to member c % team. The threads of
// a warp are the same member of different teams. A member rotates its entries whenever it has finished a
// column, so its next one is always in slot 0, and the loop over the columns need not be unrolled.
//
// Rows are not exchanged. Each only keeps track of its position, and is stored there at the end. Before a
// block makes its offer, it updates only each member's next column, and the row that it offers. The rest is
// updated while the offers and the rows travel.
#ifndef CROSSGEMM_KERNELS_FACTOR_PANEL_H
#define CROSSGEMM_KERNELS_FACTOR_PANEL_H

#include "kernels/pivot.h"
#include "pivot_search.h"

#ifndef TICK
#define TICK(i)
#endif

namespace gemm_detail {

// The entries are by member, and then by the slot that they had before any rotation.
template <class T>
struct panel_row {
    T entries[WIDEST_PANEL];
    pivot<T> divisor;
};

template <class T>
struct panel_memory {
    // One lane writes these, which is much quicker a real number at a time.
    typename element<T>::scalar offered[element<T>::parts][2 * WIDEST_PANEL];
    T multiplier_of_offered;
    panel_row<T> pivot_rows[2]; // For even and odd columns.
    T multipliers[PANEL_THREADS];
    warp_candidates own_rows;
    uint32_t best_rank;
};

template <class T>
class panel {
    static constexpr int slots = NARROW_PANEL;
    static constexpr uint32_t entry_words = WIDEST_PANEL * sizeof(T) / 4,
                              row_words = sizeof(panel_row<T>) / 4;
    static_assert(row_words <= ROW_WORDS);

    const panel_job &job;
    panel_memory<T> &shared = *static_cast<panel_memory<T> *>(dynamic_shared());
    const int cols = int(job.x.cols), team = int(PANEL_THREADS / job.block_rows);
    const int member = warp_uniform(int(threadIdx.x / job.block_rows));
    const uint32_t row_in_block = threadIdx.x % job.block_rows;
    const uint32_t first_position = blockIdx.x * job.block_rows + row_in_block;
    const bool exists = first_position < job.x.rows;
    uint32_t position = first_position;
    int finished = 0; // This many of the member's columns are finished, and have gone to its last slots.
    T entries[slots];

    GEMM_DEVICE int col_of(int slot) const { return (slot + finished) % slots * team + member; }
    GEMM_DEVICE bool owns(int col) const { return (col & (team - 1)) == member; }
    GEMM_DEVICE bool is_below(int col) const { return exists && int(position) > col; }
    GEMM_DEVICE int place_of(int col) const { return (col & (team - 1)) * slots + (col >> team / 2); }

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

    // Each member has room for twice its slots, so that the finished columns need no test.
    GEMM_DEVICE void stage_row(T multiplier) const {
        GEMM_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            if (slot == slots / 2 && finished >= slots / 2) {
                break;
            }
            const int place = member * (2 * slots) + finished + slot;
            shared.offered[0][place] = real_part(entries[slot]);
            if constexpr (element<T>::parts == 2) {
                shared.offered[1][place] = entries[slot].im;
            }
        }
        if (member == 0) {
            shared.multiplier_of_offered = multiplier;
        }
    }

    GEMM_DEVICE T staged(int place) const {
        const int index = place + place / slots * slots;
        if constexpr (element<T>::parts == 2) {
            return {shared.offered[0][index], shared.offered[1][index]};
        } else {
            return shared.offered[0][index];
        }
    }

    // `has_more` is always true. With plain moves, nvcc 13.0 would copy all the entries on both sides of the
    // branch.
    GEMM_DEVICE void rotate() {
        keep_branch();
        const bool has_more = finished < slots;
        const T first = entries[0];
        GEMM_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            entries[slot] =
                either(has_more, either(slot + 1 < slots, entries[(slot + 1) % slots], first), entries[slot]);
        }
        ++finished;
    }

    // The last threads of the block each bring one entry of the offered row up to date, and another makes the
    // divisor. They post those, unless the block is alone.
    GEMM_DEVICE void offer_row(int col) const {
        panel_row<T> &own = shared.pivot_rows[col & 1];
        const int place = int(PANEL_THREADS - 1 - threadIdx.x);
        if (place < WIDEST_PANEL) {
            T entry = staged(place);
            if (col > 0 && place % slots * team + place / slots >= col + team) {
                add_product(entry, negated(shared.multiplier_of_offered),
                            shared.pivot_rows[~col & 1].entries[place]);
            }
            if (gridDim.x == 1) {
                own.entries[place] = entry;
            } else {
                job.row_slot(col, blockIdx.x, uint32_t(place) * uint32_t(sizeof(T) / 4)).post(entry);
            }
        } else if (place == WIDEST_PANEL) {
            const pivot<T> divisor(staged(place_of(col)));
            if (gridDim.x == 1) {
                own.divisor = divisor;
            } else {
                job.row_slot(col, blockIdx.x, entry_words).post(divisor);
            }
        }
    }

    // One warp chooses among the offers, and fetches that row.
    GEMM_DEVICE void fetch_best_row(int col) const {
        constexpr int share = (row_words + GEMM_WARP_SIZE - 1) / GEMM_WARP_SIZE;
        const uint32_t best = best_offer(job, col).rank, lane = threadIdx.x;
        const auto exists = [&](uint32_t i) {
            return (i + 1) * GEMM_WARP_SIZE <= row_words || lane < row_words % GEMM_WARP_SIZE;
        };
        const mail_slot first = job.row_slot(col, best % MOST_PANEL_BLOCKS, lane);
        mail_slot slots_of_lane[share];
        uint32_t words[share];
        GEMM_UNROLL
        for (uint32_t i = 0; i < share; ++i) {
            slots_of_lane[i] = {first.first + (exists(i) ? i * GEMM_WARP_SIZE : 0), 1, first.tag};
        }
        collect_all(slots_of_lane, words);
        GEMM_UNROLL
        for (uint32_t i = 0; i < share; ++i) {
            if (exists(i)) {
                store_shared(reinterpret_cast<char *>(&shared.pivot_rows[col & 1]) +
                                 4 * (i * GEMM_WARP_SIZE + lane),
                             words[i]);
            }
        }
        if (lane == 0) {
            shared.best_rank = best;
        }
    }

    // Turns the column below the diagonal into L's. As in LAPACK, a zero pivot leaves its column as it is.
    GEMM_DEVICE void divide(int col) {
        const pivot<T> divisor = shared.pivot_rows[col & 1].divisor;
        T quotient = divisor.quick_quotient(entries[0]);
        if (is_below(col) & !divisor.can_trust(quotient)) {
            const T diagonal = shared.pivot_rows[col & 1].entries[place_of(col)];
            quotient = is_zero(diagonal) ? entries[0] : careful_quotient(entries[0], diagonal);
        }
        shared.multipliers[row_in_block] = quotient;
        entries[0] = either(is_below(col), quotient, entries[0]);
    }

    GEMM_DEVICE void record(int col, uint32_t chosen) const {
        if (blockIdx.x == 0 && threadIdx.x == PANEL_THREADS / 2) {
            record_pivot(job.x.pivots, col, chosen, shared.pivot_rows[col & 1].entries[place_of(col)]);
        }
    }

  public:
    GEMM_DEVICE explicit panel(const panel_job &given) : job(given) {}

    GEMM_DEVICE void factor() {
        GEMM_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            entries[slot] = load_entry_or_zero<T, false>(address_in<T>(job.x, position, col_of(slot)),
                                                         exists && col_of(slot) < cols);
        }
        const uint32_t warp_of_row = row_in_block / GEMM_WARP_SIZE;
        uint32_t chosen = 0;
        TICK(0)
        GEMM_NO_UNROLL
        for (int col = 0; col < cols; ++col) {
            const bool is_updated = col > 0 && is_below(col - 1);
            const T multiplier = shared.multipliers[row_in_block];
            if (col > 0 && owns(col - 1)) {
                rotate();
            }
            if (is_updated) {
                update<0, 1>(col - 1, multiplier);
            }
            if (owns(col)) {
                const candidate own = pivot_candidate(entries[0], rank(), int(position) == col);
                shared.own_rows.enter(warp_of_row, is_below(col - 1) ? own : no_candidate());
            }
            barrier();
            TICK(1)
            if (shared.own_rows.wins(warp_of_row, job.block_rows / GEMM_WARP_SIZE)) {
                const candidate offer = shared.own_rows.entered(warp_of_row);
                if (threadIdx.x == warp_of_row * GEMM_WARP_SIZE) {
                    if (gridDim.x == 1) {
                        shared.best_rank = offer.rank;
                    } else {
                        job.offer_slot(col, blockIdx.x).post(offer);
                    }
                }
                if (rank() == offer.rank) {
                    stage_row(multiplier);
                }
            }
            barrier();
            TICK(3)
            offer_row(col);
            if (col > 0) {
                record(col - 1, chosen);
            }
            if (is_updated) {
                update_later_columns(col - 1, multiplier);
            }
            TICK(4)
            if (gridDim.x > 1 && threadIdx.x < GEMM_WARP_SIZE) {
                fetch_best_row(col);
            }
            TICK(5)
            barrier();
            TICK(6)
            chosen = shared.best_rank / MOST_PANEL_BLOCKS;
            position = position == chosen ? uint32_t(col) : position == uint32_t(col) ? chosen : position;
            if (owns(col)) {
                divide(col);
            }
            barrier();
            TICK(7)
        }
        record(cols - 1, chosen);
        GEMM_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            if (exists && col_of(slot) < cols) {
                store_entry<T, false>(address_in<T>(job.x, position, col_of(slot)), entries[slot]);
            }
        }
        TICK(8)
    }
};

template <class T>
GEMM_KERNEL(PANEL_THREADS, 1)
void factor_panel(const GEMM_GRID_CONSTANT panel_job job) {
    await_earlier_kernels();
    panel<T>(job).factor();
}

} // namespace gemm_detail

#endif
