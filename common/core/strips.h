/* How the integer path goes through a chunk of C in strips. The planner and the launches both follow this. */
#ifndef CROSSGEMM_STRIPS_H
#define CROSSGEMM_STRIPS_H

#include "integer_layout.h"
#include "sizes.h"

/* A strip starts at an even panel, since the int8 kernels take two panels over one range of k. */
enum { STRIP_UNIT = 2 * INTEGER_TILE };

/* A rectangle of C, or a triangle on its diagonal, for one launch of the int8 kernel. Arrays are by side:
 * rows, and then columns. */
typedef struct {
    int64_t first[2], extent[2];
    gemm_fill fill;
} piece_of_c;

typedef struct {
    piece_of_c pieces[2];
    int count;
} strip_of_c;

/* Gives the strip of at most `width` rows, or with a `side` of 1 columns, that starts at `first`. A triangle
 * is cut into columns, and its strip is a small triangle with a rectangle above or below it. */
static inline strip_of_c strip_at(gemm_fill fill, int64_t m, int64_t n, int side, int64_t first,
                                  int64_t width) {
    piece_of_c piece = {{0, 0}, {m, n}, GEMM_FULL};
    width = min64(width, piece.extent[side] - first);
    piece.first[side] = first;
    piece.extent[side] = width;
    if (fill == GEMM_FULL) {
        const strip_of_c rectangle = {{piece, piece}, 1};
        return rectangle;
    }
    piece.first[0] = fill == GEMM_LOWER ? first + width : 0;
    piece.extent[0] = fill == GEMM_LOWER ? m - first - width : first;
    const strip_of_c strip = {{{{first, first}, {width, width}, fill}, piece}, piece.extent[0] > 0 ? 2 : 1};
    return strip;
}

#endif
