// How the blocks that share a panel agree on a column's pivot. Every block offers its best row, and all
// blocks choose the same one among the offers. So they meet once a column.
//
// Two mailboxes are enough. A block can post for column j + 2 only when it has every offer for column j + 1,
// and a block makes that offer only after it has read all that it needs for column j.
#ifndef CROSSGEMM_KERNELS_FACTOR_PIVOT_SEARCH_H
#define CROSSGEMM_KERNELS_FACTOR_PIVOT_SEARCH_H

#include "entries.h"
#include "kernels/warp_reduce.h"
#include "mailbox.h"

namespace gemm_detail {

struct panel_job {
    factor_problem x;
    uint32_t block_rows;
    uint64_t *mailboxes;
    uint32_t mailbox_words;

    // No two columns of a matrix have the same tag, so one panel after another can use the same mailboxes.
    GEMM_DEVICE uint32_t tag_of(int col) const { return uint32_t(x.pivots.origin) + uint32_t(col + 1); }

    GEMM_DEVICE mail_slot offer_slot(int col, uint32_t block) const {
        return {mailboxes + (uint32_t(col & 1) * mailbox_words + block), MOST_PANEL_BLOCKS, tag_of(col)};
    }

    // Gives the slot that starts at one word of the row that a block offers.
    GEMM_DEVICE mail_slot row_slot(int col, uint32_t block, uint32_t word) const {
        return {mailboxes + (uint32_t(col & 1) * mailbox_words + ALL_OFFER_WORDS + block * ROW_WORDS + word),
                1, tag_of(col)};
    }
};

GEMM_DEVICE candidate no_candidate() {
    return {0, 0, UINT32_MAX};
}

// As in LAPACK, the pivot is the first entry with the largest |re| + |im|. LAPACK's search starts from the
// diagonal, and no comparison with a NaN is true. So a NaN is chosen if it is on the diagonal, and never
// otherwise.
template <class T>
GEMM_DEVICE candidate pivot_candidate(T entry, uint32_t rank, bool is_diagonal) {
    auto size = fabs(real_part(entry));
    if constexpr (element<T>::parts == 2) {
        size += fabs(entry.im);
    }
    uint64_t bits = 0;
    GEMM_MEMCPY(&bits, &size, sizeof size);
    bits <<= 64 - 8 * sizeof size;
    return {size == size ? uint32_t(bits >> 32) + 1 : is_diagonal ? UINT32_MAX : 0, uint32_t(bits), rank};
}

static_assert(sizeof(candidate) == 4 * OFFER_WORDS);

// Finds the best candidate of some of a block's warps. They `enter` theirs, and a barrier follows.
struct warp_candidates {
    static constexpr int warps = PANEL_THREADS / GEMM_WARP_SIZE;
    packet<uint32_t, 4> of_warp[warps];

    GEMM_DEVICE void enter(uint32_t warp, candidate own) {
        const candidate best = best_of_warp(own);
        if (threadIdx.x % GEMM_WARP_SIZE == 0) {
            of_warp[warp] = {{best.merit_high, best.merit_low, best.rank, 0}};
        }
    }

    GEMM_DEVICE candidate entered(uint32_t warp) const {
        const packet<uint32_t, 4> words = of_warp[warp];
        return {words.item[0], words.item[1], words.item[2]};
    }

    // Gives each lane one of the first `count`, which is a power of two.
    GEMM_DEVICE candidate one_of(uint32_t count) const { return entered(threadIdx.x & (count - 1)); }

    // Whether this warp's is the best of the first `count`. That is quicker than finding the best. If none
    // has a row to offer, the first wins.
    GEMM_DEVICE bool wins(uint32_t warp, uint32_t count) const {
        const candidate own = entered(warp), other = one_of(count);
        const bool is_earlier = (threadIdx.x & (count - 1)) < warp;
        return warp_max(other.beats(own) | (is_earlier & (other.rank == own.rank))) == 0;
    }
};

// One warp waits for every block's offer, and gets the best.
GEMM_DEVICE candidate best_offer(const panel_job &job, int col) {
    candidate best = no_candidate();
    for (uint32_t first = 0; first < gridDim.x; first += GEMM_WARP_SIZE) {
        const uint32_t block = first + threadIdx.x % GEMM_WARP_SIZE;
        candidate offer[1];
        collect_all({job.offer_slot(col, block < gridDim.x ? block : gridDim.x - 1)}, offer);
        best.keep_better(offer[0]);
    }
    return best_of_warp(best);
}

constexpr uint32_t no_block = UINT32_MAX;

// Gives the block whose offer has the highest first word, or no_block if several have. All blocks read every
// offer, so reading a third of each saves much time. A lane reads `AtOnce` at a time.
template <int AtOnce>
GEMM_DEVICE uint32_t sole_leader(const panel_job &job, int col) {
    uint32_t highest = 0, first_leader = 0, last_leader = 0;
    for (uint32_t first = 0; first < gridDim.x; first += AtOnce * GEMM_WARP_SIZE) {
        mail_slot slots[AtOnce];
        uint32_t blocks[AtOnce], words[AtOnce];
        GEMM_UNROLL
        for (uint32_t i = 0; i < AtOnce; ++i) {
            blocks[i] = uint32_t(
                smaller(int(first + i * GEMM_WARP_SIZE + threadIdx.x % GEMM_WARP_SIZE), int(gridDim.x - 1)));
            slots[i] = job.offer_slot(col, blocks[i]);
        }
        collect_all(slots, words);
        GEMM_UNROLL
        for (int i = 0; i < AtOnce; ++i) {
            first_leader = words[i] > highest ? blocks[i] : first_leader;
            last_leader = words[i] >= highest ? blocks[i] : last_leader;
            highest = words[i] > highest ? words[i] : highest;
        }
    }
    const bool leads = highest == warp_max(highest);
    const uint32_t leader = warp_max(leads ? last_leader : 0);
    return leader == ~warp_max(leads ? ~first_leader : 0) ? leader : no_block;
}

// Only one thread of the grid may call this.
template <class T>
GEMM_DEVICE void record_pivot(const pivot_list &list, int col, uint32_t row, T entry) {
    store_pivot(list, col, row);
    if (is_zero(entry)) {
        note_failed_column(list, col);
    }
}

} // namespace gemm_detail

#endif
