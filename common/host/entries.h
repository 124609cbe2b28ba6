/* Checks that no entry of a pointer table in host memory is NULL or misaligned. */
#ifndef CROSSGEMM_ENTRIES_H
#define CROSSGEMM_ENTRIES_H

#include "operands.h"
#include "run/backend.h"

/* `swapped` says that the problem's A is the caller's b, so that an error names the right argument. */
gemm_status check_host_tables(const gemm_problem *problem, bool swapped);

/* Does the same, and also says which tables have all their entries within ranges[operand]. One pass does
 * both, since reading a long table takes far longer than its products do. */
gemm_status check_and_bound_tables(const gemm_problem *problem, bool swapped,
                                   const memory_range ranges[OPERAND_COUNT], bool is_within[OPERAND_COUNT]);

#endif
