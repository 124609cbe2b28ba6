/* The search for the integer path's fastest chunks and strips within a limit of workspace. */
#ifndef CROSSGEMM_INTEGER_CHUNKS_H
#define CROSSGEMM_INTEGER_CHUNKS_H

#include "integer_cost.h"

/* This limit keeps every count of tiles, and of steps in them, within 32 bits. */
#define LARGEST_WORKSPACE ((int64_t)1 << 37)

/* Gives a plan with only its chunk and its time, which is infinite if no chunk both fits and beats the time.
 */
gemm_plan fastest_chunks(const integer_task *task, int64_t limit, double seconds_to_beat);

/* A product with a prepared operand must be one chunk. These say whether it can be, and give that chunk. */
bool fits_one_chunk(const gemm_problem *p);
integer_layout whole_chunk(const integer_task *task);

#endif
