#ifndef CROSSGEMM_TABLES_H
#define CROSSGEMM_TABLES_H

#include "run/environment.h"

/* The device cannot address at least one of the problem's tables. Its scalars are known.
 * `swapped` says that the problem's A is the caller's b. */
gemm_status run_host_tables(const call_environment *env, const gemm_problem *problem, bool swapped);

#endif
