/* Where each of the integer path's arrays lies in the workspace. */
#ifndef CROSSGEMM_INTEGER_WORKSPACE_H
#define CROSSGEMM_INTEGER_WORKSPACE_H

#include "integer_cost.h"

/* Lays out a chunk of this size. It has strips if `strip` is less than its rows, or its columns, whichever
 * cut_side_of gives. */
integer_layout lay_out_chunk(const integer_task *task, problem_extent size, int64_t strip);

/* Adds the offsets and the size to the layout of a prepared A. Gives the offset of its certificate's planes.
 */
int64_t lay_out_encoding(integer_layout *encoding, const integer_task *task);

#endif
