#ifndef CROSSGEMM_TABLES_H
#define CROSSGEMM_TABLES_H

#include "run/environment.h"

/* Checks the entries of tables that the host can read. `swapped` says that the problem's A is the caller's b.
 */
gemm_status check_host_tables(const gemm_problem *problem, bool swapped);

/* The device cannot address at least one of the problem's tables. Its scalars are known. */
gemm_status run_host_tables(const call_environment *env, const gemm_problem *problem, bool swapped);

#endif
