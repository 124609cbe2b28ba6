#ifndef CROSSGEMM_TABLES_H
#define CROSSGEMM_TABLES_H

#include "run/environment.h"

/* Runs a batch with a pointer table that the device cannot address. The host must know alpha and beta.
 * `swapped` says that the problem's A is the caller's b, so that an error names the right argument. */
gemm_status run_host_tables(const call_environment *env, const gemm_problem *problem, bool swapped);

#endif
