/* Which entries and tiles of C are computed. A fill is all of C, or its upper or its lower triangle. */
#ifndef CROSSGEMM_TRIANGLE_H
#define CROSSGEMM_TRIANGLE_H

#include <crossgemm.h>

/* Whether the fill covers any entry for which row - col is from `least` to `most`. */
GEMM_INLINE bool fill_meets(gemm_fill fill, int64_t least, int64_t most) {
    return fill == GEMM_LOWER ? most >= 0 : fill != GEMM_UPPER || least <= 0;
}

/* `row` and `col` may also be the indices of a square tile. */
GEMM_INLINE bool fill_covers(gemm_fill fill, int64_t row, int64_t col) {
    return fill_meets(fill, row - col, row - col);
}

GEMM_INLINE gemm_fill transposed_fill(gemm_fill fill) {
    return fill == GEMM_FULL ? GEMM_FULL : fill == GEMM_LOWER ? GEMM_UPPER : GEMM_LOWER;
}

typedef struct {
    int64_t first, end;
} row_range;

GEMM_INLINE row_range filled_rows(gemm_fill fill, int64_t m, int64_t col) {
    const row_range rows = {fill == GEMM_LOWER ? col : 0, fill == GEMM_UPPER ? col + 1 : m};
    return rows;
}

/* Counts the entries, or the square tiles, that the fill covers. */
GEMM_INLINE int64_t filled_count(gemm_fill fill, int64_t m, int64_t n) {
    return fill == GEMM_FULL ? m * n : m * (m + 1) / 2;
}

/* The grid of tiles that a kernel works through. A triangle is cut into squares of whole tiles, which are
 * folded into a rectangle as in LAPACK's rectangular full packed format. So no block gets an empty square,
 * and consecutive tiles still share their operands. */
typedef struct {
    int64_t rows, cols;
    gemm_fill fill;
    int squares;            /* The number of squares along the diagonal. */
    int square_m, square_n; /* A square has this many tiles down and across. */
} tile_grid;

/* With a fill, the longer side of a tile must be a multiple of the shorter. */
GEMM_INLINE tile_grid grid_of_tiles(gemm_fill fill, int64_t m, int64_t n, int tile_m, int tile_n) {
    const int side = tile_m > tile_n ? tile_m : tile_n;
    tile_grid grid = {
        (m + tile_m - 1) / tile_m, (n + tile_n - 1) / tile_n, fill, 0, side / tile_m, side / tile_n};
    if (fill != GEMM_FULL) {
        grid.squares = (int)(tile_m > tile_n ? grid.rows : grid.cols);
        grid.rows = (int64_t)(grid.squares | 1) * grid.square_m;
        grid.cols = (int64_t)((grid.squares + 1) / 2) * grid.square_n;
    }
    return grid;
}

/* Turns a place in a triangle's grid into the tile's row and column in C, which may lie past C's edge. */
GEMM_INLINE void unfold_tile(const tile_grid *grid, int64_t *row, int64_t *col) {
    const int square_row = (int)*row / grid->square_m;
    const int square_col = (int)*col / grid->square_n;
    const int half = (grid->squares + 1) / 2;
    const int spare_row = 1 - grid->squares % 2;
    const bool in_left_half = square_row - spare_row >= square_col;
    const int greater = in_left_half ? square_row - spare_row : half + square_col - 1 + spare_row;
    const int lesser = in_left_half ? square_col : half + square_row;
    *row += (int64_t)((grid->fill == GEMM_LOWER ? greater : lesser) - square_row) * grid->square_m;
    *col += (int64_t)((grid->fill == GEMM_LOWER ? lesser : greater) - square_col) * grid->square_n;
}

#endif
