/* The steps of LU and Cholesky that are not level 3, in the form that their kernels take. */
#ifndef CROSSGEMM_FACTOR_H
#define CROSSGEMM_FACTOR_H

#include "types.h"

/* The recursion of LU halves the columns until they are a panel, which one kernel takes. A panel has at most
 * WIDEST_PANEL columns, and one of NARROW_PANEL columns is never cut. */
enum { WIDEST_PANEL = 64, NARROW_PANEL = 16 };

typedef enum {
    /* A = P L U, for a panel that has at least as many rows as columns. */
    FACTOR_PANEL,
    /* A = L L^H, for the lower triangle of a leaf. */
    FACTOR_CHOLESKY_LEAF,
    /* Each row is exchanged with the one that its pivot names. */
    SWAP_ROWS
} factor_step;

/* The pivots and the info that belong to a matrix, which may be a part of the caller's. */
typedef struct {
    void *pivots;
    int64_t count;
    bool is_wide;     /* The pivots are int64_t, and not int32_t. */
    bool is_backward; /* The swaps go from the last pivot to the first, which undoes them. */
    /* If it is not NULL and is still 0, it gets the number of the first column that fails. */
    int32_t *info;
    /* Pivots and info count the caller's rows from 1. This many of those rows lie above the part. */
    int64_t origin;
} pivot_list;

typedef struct {
    gemm_type type;
    /* Entry (row, col) is element row * down + col * across of `entries`. */
    void *entries;
    int64_t rows, cols, down, across;
    pivot_list pivots;
    /* Swaps leave out `skipped_cols` columns from `first_skipped` on, and `cols` does not count those. */
    int64_t first_skipped, skipped_cols;
    /* An earlier panel of the same matrix cleared the workspace, and only panels have used it since. */
    bool has_clear_mailboxes;
    /* The next kernel may run beside the panel, on the compute units that it leaves idle. */
    bool admits_next_kernel;
} factor_problem;

GEMM_INLINE int64_t swapped_column(const factor_problem *x, int64_t index) {
    return index < x->first_skipped ? index : index + x->skipped_cols;
}

static inline int64_t pivot_size(const pivot_list *list) {
    return list->is_wide ? 8 : 4;
}

/* The host must be able to read the pivots. */
static inline int64_t pivot_at(const pivot_list *list, int64_t index) {
    return list->is_wide ? ((const int64_t *)list->pivots)[index] : ((const int32_t *)list->pivots)[index];
}

/* Gives the pivots from `first` to `end`, for the part of the matrix that starts at row `first`. */
static inline pivot_list pivots_between(pivot_list list, int64_t first, int64_t end) {
    if (list.pivots != NULL) {
        list.pivots = (char *)list.pivots + first * pivot_size(&list);
    }
    /* A query has a count but no array, and Cholesky has neither. */
    list.count = list.count > 0 ? end - first : 0;
    list.origin += first;
    return list;
}

/* One kernel applies all the swaps at once, and serves columns of up to this many rows. */
enum { MOST_PERMUTED_ROWS = 16384 };

/* That pays if there are enough swaps for several to fall into one sector of memory. */
static inline bool permutes_whole_columns(const factor_problem *x) {
    return x->down == 1 && x->skipped_cols == 0 && x->rows <= MOST_PERMUTED_ROWS && x->pivots.count > 256 &&
           8 * x->pivots.count >= x->rows;
}

/* ---- What the planner and the panel kernel agree on */

enum {
    /* This many threads of a block hold rows. */
    PANEL_THREADS = 256,
    MOST_PANEL_BLOCKS = 256,
    /* A block's offer of a pivot, and a row with its divisor, each take this many words of the mailbox. */
    OFFER_WORDS = 3,
    ROW_WORDS = 4 * WIDEST_PANEL + 16,
    ALL_OFFER_WORDS = MOST_PANEL_BLOCKS * OFFER_WORDS
};

/* The blocks share a panel's rows out. Each keeps its rows in registers, unless the panel is too tall. */
typedef struct {
    int blocks;
    uint32_t block_rows;
    bool is_tall;
} panel_layout;

/* A mailbox serves one column. It has each block's offer and offered row, and the row on the diagonal. */
GEMM_INLINE int64_t mailbox_words(int64_t blocks) {
    return ALL_OFFER_WORDS + (blocks + 1) * ROW_WORDS;
}

/* Even and odd columns have a mailbox each. A single block needs none. */
static inline int64_t panel_workspace_bytes(int64_t blocks) {
    return blocks > 1 ? 2 * mailbox_words(blocks) * (int64_t)sizeof(uint64_t) : 0;
}

#endif
