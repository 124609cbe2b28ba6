#ifndef CROSSGEMM_TABLES_H
#define CROSSGEMM_TABLES_H

#include "run/environment.h"

/* Runs a batch with a pointer table that the device cannot address. The host must know alpha and beta.
 * `swapped` says that the problem's A is the caller's b, so that an error names the right argument. */
gemm_status run_host_tables(const call_environment *env, const gemm_problem *problem, bool swapped);

typedef gemm_status table_user(const call_environment *env, gemm_problem readable, const void *data);

/* Waits for the stream, and calls `use` with a problem whose tables the host can read. */
gemm_status with_readable_tables(const call_environment *env, const gemm_problem *problem, table_user *use,
                                 const void *data);

#endif
