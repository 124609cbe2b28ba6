// The warps of panel.h's kernel that carry rows between the blocks, and the memory that they share with its
// teams.
#ifndef CROSSGEMM_KERNELS_FACTOR_COURIERS_H
#define CROSSGEMM_KERNELS_FACTOR_COURIERS_H

#include "kernels/pivot.h"
#include "pivot_search.h"

namespace gemm_detail {

constexpr int courier_threads = 2 * WIDEST_PANEL;

// A row's entries lie by member, and then by the slot that they had before any rotation.
GEMM_DEVICE int place_of(int col, int team) {
    return (col & (team - 1)) * NARROW_PANEL + (col >> team / 2);
}

template <class T>
struct panel_row {
    T entries[WIDEST_PANEL];
    pivot<T> divisor;
};

// The row that a block offers, before its later columns have had the last pivot's update. Each member has
// room for twice its slots, so that it may store finished columns too. A single lane stores real numbers much
// faster than complex ones.
template <class T>
struct staged_row {
    typename element<T>::scalar parts[element<T>::parts][WIDEST_PANEL / NARROW_PANEL][2 * NARROW_PANEL];
    T multiplier;

    GEMM_DEVICE void store(int member, int slot, T entry) {
        parts[0][member][slot] = real_part(entry);
        if constexpr (element<T>::parts == 2) {
            parts[1][member][slot] = entry.im;
        }
    }

    GEMM_DEVICE T load(int place) const {
        const int member = place / NARROW_PANEL, slot = place % NARROW_PANEL;
        if constexpr (element<T>::parts == 2) {
            return {parts[0][member][slot], parts[1][member][slot]};
        } else {
            return parts[0][member][slot];
        }
    }
};

template <class T>
struct panel_memory {
    staged_row<T> staged;
    panel_row<T> pivot_rows[2]; // These are for even and odd columns.
    T multipliers[PANEL_THREADS];
    warp_candidates own_rows;
    uint32_t best_rank;
};

// The first warp fetches. The last WIDEST_PANEL threads post an entry each, and the one before them the
// divisor. A block that is alone writes straight to its pivot's row.
template <class T>
class panel_couriers {
    static constexpr uint32_t entry_words = sizeof(T) / 4, row_words = sizeof(panel_row<T>) / 4;
    static_assert(row_words <= ROW_WORDS);

    const panel_job &job;
    panel_memory<T> &shared = *static_cast<panel_memory<T> *>(dynamic_shared());
    const int team = int(PANEL_THREADS / job.block_rows);
    const uint32_t courier = threadIdx.x - PANEL_THREADS;

    template <class Value>
    GEMM_DEVICE void deliver(int col, int place, Value value, Value &own) const {
        if (gridDim.x == 1) {
            own = value;
        } else {
            job.row_slot(col, blockIdx.x, uint32_t(place) * entry_words).post(value);
        }
    }

    GEMM_DEVICE void post_entry(int col, int place) const {
        T entry = shared.staged.load(place);
        if (col > 0 && place % NARROW_PANEL * team + place / NARROW_PANEL >= col + team) {
            add_product(entry, negated(shared.staged.multiplier), shared.pivot_rows[~col & 1].entries[place]);
        }
        deliver(col, place, entry, shared.pivot_rows[col & 1].entries[place]);
    }

    GEMM_DEVICE void fetch_best_row(int col) const {
        constexpr int share = (row_words + GEMM_WARP_SIZE - 1) / GEMM_WARP_SIZE;
        uint32_t block = gridDim.x <= GEMM_WARP_SIZE ? sole_leader<1>(job, col) : sole_leader<5>(job, col);
        if (block == no_block) {
            block = best_offer(job, col).rank % MOST_PANEL_BLOCKS;
        }
        const auto exists = [&](uint32_t i) {
            return (i + 1) * GEMM_WARP_SIZE <= row_words || courier < row_words % GEMM_WARP_SIZE;
        };
        const mail_slot row = job.row_slot(col, block, 0);
        // The last word is the offer's rank.
        mail_slot slots[share + 1];
        uint32_t words[share + 1];
        slots[share] = job.offer_slot(col, block);
        slots[share].first += (OFFER_WORDS - 1) * slots[share].pitch;
        GEMM_UNROLL
        for (uint32_t i = 0; i < share; ++i) {
            slots[i] = {exists(i) ? row.first + courier + i * GEMM_WARP_SIZE : row.first, 1, row.tag};
        }
        collect_all(slots, words);
        char *const target = reinterpret_cast<char *>(&shared.pivot_rows[col & 1]) + 4 * courier;
        GEMM_UNROLL
        for (uint32_t i = 0; i < share; ++i) {
            if (exists(i)) {
                store_shared(target + 4 * i * GEMM_WARP_SIZE, words[i]);
            }
        }
        if (courier == 0) {
            shared.best_rank = words[share];
        }
    }

  public:
    GEMM_DEVICE explicit panel_couriers(const panel_job &given) : job(given) {}

    GEMM_DEVICE void serve() const {
        GEMM_NO_UNROLL
        for (int col = 0; col < int(job.x.cols); ++col) {
            panel_row<T> &row = shared.pivot_rows[col & 1];
            barrier();
            barrier();
            if (courier >= WIDEST_PANEL) {
                post_entry(col, int(courier - WIDEST_PANEL));
            } else if (courier == WIDEST_PANEL - 1) {
                deliver(col, WIDEST_PANEL, pivot<T>(shared.staged.load(place_of(col, team))), row.divisor);
            }
            if (gridDim.x > 1 && courier < GEMM_WARP_SIZE) {
                fetch_best_row(col);
            }
            barrier();
            const uint32_t chosen = shared.best_rank / MOST_PANEL_BLOCKS;
            barrier();
            if (blockIdx.x == 0 && courier == courier_threads - 1) {
                record_pivot(job.x.pivots, col, chosen, row.entries[place_of(col, team)]);
            }
        }
    }
};

} // namespace gemm_detail

#endif
