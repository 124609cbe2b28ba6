/* Checking the entries of tables that the host can read. */
#ifndef CROSSGEMM_ENTRIES_H
#define CROSSGEMM_ENTRIES_H

#include "operands.h"
#include "run/backend.h"

/* `swapped` says that the problem's A is the caller's b. */
gemm_status check_host_tables(const gemm_problem *problem, bool swapped);

/* A long table takes far longer to read than its products take. So the same pass also says which tables have
 * all their entries within a range. */
gemm_status check_and_bound_tables(const gemm_problem *problem, bool swapped,
                                   const memory_range ranges[OPERAND_COUNT], bool is_within[OPERAND_COUNT]);

#endif
