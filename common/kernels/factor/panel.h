// LU of a tall panel, with partial pivoting. Each block has some of the rows, from first to last.
//
// For each column, every block offers its best row, and all blocks choose the same one among the offers. So
// they meet once a column. Only the next column is updated before that meeting. The others are updated while
// the offers are on their way.
//
// Two mailboxes are enough. A block can post for column j + 2 only when it has every offer for column j + 1,
// and a block makes that offer only after it has read all that it needs for column j.
#ifndef CROSSGEMM_KERNELS_FACTOR_PANEL_H
#define CROSSGEMM_KERNELS_FACTOR_PANEL_H

#include "entries.h"
#include "kernels/pivot.h"
#include "kernels/warp_reduce.h"
#include "mailbox.h"

namespace gemm_detail {

struct panel_job {
    factor_problem x;
    uint32_t block_rows;
    uint64_t *mailboxes;
};

// A row that could be the pivot's. As in LAPACK, the best is the first with the largest |re| + |im|.
struct candidate {
    uint32_t merit_high, merit_low, row;

    static GEMM_DEVICE candidate none() { return {0, 0, UINT32_MAX}; }

    // LAPACK's search starts from the diagonal, and no comparison with a NaN is true. So a NaN is chosen if
    // it is on the diagonal, and never otherwise.
    template <class T>
    static GEMM_DEVICE candidate of(T entry, uint32_t row, bool is_diagonal) {
        auto size = fabs(real_part(entry));
        if constexpr (element<T>::parts == 2) {
            size += fabs(entry.im);
        }
        uint64_t merit = 0;
        GEMM_MEMCPY(&merit, &size, sizeof size);
        merit = size == size ? merit + 1 : is_diagonal ? UINT64_MAX : 0;
        return {uint32_t(merit >> 32), uint32_t(merit), row};
    }

    GEMM_DEVICE uint64_t merit() const { return uint64_t{merit_high} << 32 | merit_low; }

    GEMM_DEVICE void keep_better(candidate other) {
        const bool is_better = other.merit() > merit() || (other.merit() == merit() && other.row < row);
        merit_high = is_better ? other.merit_high : merit_high;
        merit_low = is_better ? other.merit_low : merit_low;
        row = is_better ? other.row : row;
    }
};

constexpr int panel_warps = PANEL_THREADS / GEMM_WARP_SIZE;
static_assert(sizeof(candidate) == 4 * OFFER_WORDS && PANEL_THREADS >= 2 * WIDEST_PANEL);

template <class T>
struct panel_header {
    T pivot_row[WIDEST_PANEL];
    candidate own_rows[panel_warps], all_offers[panel_warps];
};

// Unless it is `InShared`, the block works on the matrix itself.
template <class T, bool InShared>
class panel {
    static_assert(sizeof(panel_header<T>) <= PANEL_HEADER_BYTES && sizeof(T) * WIDEST_PANEL <= 4 * ROW_WORDS);
    // A thread loads this many entries before it stores any, so that the loads overlap.
    static constexpr int at_once = 4;

    const panel_job &job;
    panel_header<T> &header = *static_cast<panel_header<T> *>(dynamic_shared());
    T *const held = reinterpret_cast<T *>(static_cast<char *>(dynamic_shared()) + PANEL_HEADER_BYTES);
    const int cols = int(job.x.cols);
    const uint32_t first_row = blockIdx.x * job.block_rows;
    const uint32_t end_row =
        uint32_t(job.x.rows) - first_row < job.block_rows ? uint32_t(job.x.rows) : first_row + job.block_rows;

    GEMM_DEVICE bool has(uint32_t row) const { return row >= first_row && row < end_row; }

    // With an odd pitch, the entries of a row lie in different banks, as those of a column do.
    GEMM_DEVICE T *place(uint32_t row, int col) const {
        return held + (uint32_t(col) * (job.block_rows | 1) + row - first_row);
    }

    GEMM_DEVICE T get(uint32_t row, int col) const {
        if constexpr (InShared) {
            return load_shared<T>(place(row, col));
        } else {
            return load_entry<T, false>(address_in<T>(job.x, row, col));
        }
    }

    GEMM_DEVICE void set(uint32_t row, int col, T entry) const {
        if constexpr (InShared) {
            store_shared(place(row, col), entry);
        } else {
            store_entry<T, false>(address_in<T>(job.x, row, col), entry);
        }
    }

    // Calls put(row, col, take(row, col)) for the block's entries, in the order in which the matrix lies.
    template <class Take, class Put>
    GEMM_DEVICE void copy_rows(Take take, Put put) const {
        const bool by_rows = job.x.down != 1;
        const uint32_t length = by_rows ? uint32_t(cols) : end_row - first_row;
        const uint32_t count = (end_row - first_row) * uint32_t(cols);
        const auto row_of = [&](uint32_t index) {
            return first_row + (by_rows ? index / length : index % length);
        };
        const auto col_of = [&](uint32_t index) { return int(by_rows ? index % length : index / length); };
        for (uint32_t first = threadIdx.x; first < count; first += 2 * at_once * PANEL_THREADS) {
            T entries[2 * at_once];
            GEMM_UNROLL
            for (uint32_t i = 0; i < 2 * at_once; ++i) {
                const uint32_t index = first + i * PANEL_THREADS < count ? first + i * PANEL_THREADS : first;
                entries[i] = take(row_of(index), col_of(index));
            }
            GEMM_UNROLL
            for (uint32_t i = 0; i < 2 * at_once; ++i) {
                if (first + i * PANEL_THREADS < count) {
                    put(row_of(first + i * PANEL_THREADS), col_of(first + i * PANEL_THREADS), entries[i]);
                }
            }
        }
    }

    // Gives every thread the best of the threads' candidates. It has a barrier.
    static GEMM_DEVICE candidate best_of_block(candidate best, candidate (&of_warp)[panel_warps]) {
        GEMM_UNROLL
        for (int mask = 1; mask < GEMM_WARP_SIZE; mask *= 2) {
            best.keep_better(shuffle_value_xor(best, mask));
        }
        if (threadIdx.x % GEMM_WARP_SIZE == 0) {
            of_warp[threadIdx.x / GEMM_WARP_SIZE] = best;
        }
        barrier();
        GEMM_UNROLL
        for (const candidate &other : of_warp) {
            best.keep_better(other);
        }
        return best;
    }

    GEMM_DEVICE uint64_t *mailbox(int col) const {
        return job.mailboxes + col % 2 * mailbox_words(gridDim.x);
    }

    GEMM_DEVICE mail_slot offer_slot(int col, uint32_t block) const {
        return {mailbox(col) + block, int(gridDim.x), uint32_t(col + 1)};
    }

    // The row on the diagonal has the slots of a block beyond the last.
    GEMM_DEVICE mail_slot entry_slot(int col, uint32_t block, int entry) const {
        return {mailbox(col) + gridDim.x * OFFER_WORDS + block * ROW_WORDS + entry, WIDEST_PANEL,
                uint32_t(col + 1)};
    }

    // Chooses the pivot among the blocks' offers, and exchanges its row with the one on the diagonal. The
    // first WIDEST_PANEL threads carry the pivot's row, and the next as many carry the other.
    GEMM_DEVICE uint32_t bring_pivot(int col, candidate offer) const {
        const bool is_alone = gridDim.x == 1;
        const int entry_col = int(threadIdx.x % WIDEST_PANEL);
        const bool carries = threadIdx.x < 2 * WIDEST_PANEL && entry_col < cols;
        const bool carries_pivot = threadIdx.x < WIDEST_PANEL;
        const uint32_t source = carries_pivot ? offer.row : uint32_t(col);
        T entry = {};
        if (carries && has(source)) {
            entry = get(source, entry_col);
            if (!is_alone) {
                entry_slot(col, carries_pivot ? blockIdx.x : gridDim.x, entry_col).post(entry);
            }
        }
        uint32_t chosen = offer.row;
        if (is_alone) {
            barrier();
        } else {
            candidate other = candidate::none();
            if (threadIdx.x < gridDim.x) {
                other = offer_slot(col, threadIdx.x).template collect<candidate>();
            }
            chosen = best_of_block(other, header.all_offers).row;
        }
        const uint32_t target = carries_pivot ? uint32_t(col) : chosen;
        const bool stores = has(target) && chosen != uint32_t(col);
        if (carries && (carries_pivot || stores)) {
            if (!is_alone) {
                entry = entry_slot(col, carries_pivot ? chosen / job.block_rows : gridDim.x, entry_col)
                            .template collect<T>();
            }
            if (stores) {
                set(target, entry_col, entry);
            }
            if (carries_pivot) {
                header.pivot_row[entry_col] = entry;
            }
        }
        barrier();
        return chosen;
    }

    GEMM_DEVICE uint32_t first_row_below(int col) const {
        return first_row > uint32_t(col) ? first_row : uint32_t(col) + 1;
    }

    // Turns the column below the diagonal into L's, and updates the next one. Gives this thread's candidate
    // there. As in LAPACK, a zero pivot leaves its column as it is.
    GEMM_DEVICE candidate eliminate(int col) const {
        const T diagonal = header.pivot_row[col];
        const pivot<T> divisor(diagonal);
        candidate best = candidate::none();
        for (uint32_t row = first_row_below(col) + threadIdx.x; row < end_row; row += PANEL_THREADS) {
            T multiplier = get(row, col);
            if (!is_zero(diagonal)) {
                multiplier = divisor.quotient(multiplier, diagonal);
                set(row, col, multiplier);
            }
            if (col + 1 < cols) {
                T next = get(row, col + 1);
                add_product(next, negated(multiplier), header.pivot_row[col + 1]);
                set(row, col + 1, next);
                best.keep_better(candidate::of(next, row, row == uint32_t(col + 1)));
            }
        }
        return best;
    }

    // Updates the columns that `eliminate` left. With few rows, several threads share each.
    GEMM_DEVICE void update_later_columns(int col, uint32_t row_threads) const {
        const int step = int(PANEL_THREADS / row_threads);
        for (uint32_t row = first_row_below(col) + threadIdx.x % row_threads; row < end_row;
             row += row_threads) {
            const T multiplier = negated(get(row, col));
            for (int first = col + 2 + int(threadIdx.x / row_threads); first < cols;
                 first += at_once * step) {
                T entries[at_once];
                GEMM_UNROLL
                for (int i = 0; i < at_once; ++i) {
                    const int later = first + i * step < cols ? first + i * step : first;
                    entries[i] = get(row, later);
                    add_product(entries[i], multiplier, header.pivot_row[later]);
                }
                GEMM_UNROLL
                for (int i = 0; i < at_once; ++i) {
                    if (first + i * step < cols) {
                        set(row, first + i * step, entries[i]);
                    }
                }
            }
        }
    }

  public:
    GEMM_DEVICE explicit panel(const panel_job &given) : job(given) {}

    GEMM_DEVICE void factor() const {
        if constexpr (InShared) {
            copy_rows(
                [&](uint32_t row, int col) { return load_entry<T, false>(address_in<T>(job.x, row, col)); },
                [&](uint32_t row, int col, T entry) { set(row, col, entry); });
            barrier();
        }
        const auto row_threads = uint32_t(
            power_of_two_from(job.block_rows < PANEL_THREADS ? int(job.block_rows) : int{PANEL_THREADS}));
        candidate best = candidate::none();
        for (uint32_t row = first_row + threadIdx.x; row < end_row; row += PANEL_THREADS) {
            best.keep_better(candidate::of(get(row, 0), row, row == 0));
        }
        for (int col = 0; col < cols; ++col) {
            const candidate offer = best_of_block(best, header.own_rows);
            if (gridDim.x > 1 && threadIdx.x == 0) {
                offer_slot(col, blockIdx.x).post(offer);
            }
            if (col > 0) {
                update_later_columns(col - 1, row_threads);
                barrier();
            }
            const uint32_t chosen = bring_pivot(col, offer);
            if (blockIdx.x == 0 && threadIdx.x == PANEL_THREADS - 1) {
                store_pivot(job.x.pivots, col, chosen);
                if (is_zero(header.pivot_row[col])) {
                    note_failed_column(job.x.pivots, col);
                }
            }
            best = eliminate(col);
        }
        if constexpr (InShared) {
            barrier();
            copy_rows([&](uint32_t row, int col) { return get(row, col); },
                      [&](uint32_t row, int col, T entry) {
                          store_entry<T, false>(address_in<T>(job.x, row, col), entry);
                      });
        }
    }
};

template <class T, bool InShared>
GEMM_KERNEL(PANEL_THREADS, 1)
void factor_panel(const GEMM_GRID_CONSTANT panel_job job) {
    await_earlier_kernels();
    panel<T, InShared>(job).factor();
}

} // namespace gemm_detail

#endif
