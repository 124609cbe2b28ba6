/* Whether strided arrays share memory. Interleaved ones, such as the blocks of an LU step, do not. */
#ifndef CROSSGEMM_OVERLAP_H
#define CROSSGEMM_OVERLAP_H

#include <stdbool.h>
#include <stdint.h>

/* `count` runs of `length` bytes, `pitch` apart; all three are positive and pitch >= length. */
typedef struct {
    uintptr_t start;
    int64_t length, pitch, count;
} byte_lines;

bool lines_overlap(byte_lines x, byte_lines y);

/* Whether any two matrices of a strided batch share elements. Each has `lines` runs of `length` elements. */
bool batch_overlaps_itself(int64_t length, int64_t lines, int64_t ld, int64_t stride, int64_t batch);

#endif
