/* Running a normalised problem, by where its arrays are. The context's device is current. */
#ifndef CROSSGEMM_RUN_H
#define CROSSGEMM_RUN_H

#include "context.h"

/* Strided matrices anywhere, or tables on the device. */
gemm_status run_problem(gemm_context *ctx, const gemm_problem *problem);
/* Strided matrices, some of which the device cannot address. */
gemm_status run_staged(gemm_context *ctx, const gemm_problem *problem);
/* Tables anywhere. `swapped` says that the problem's A is the caller's b. */
gemm_status run_tables(gemm_context *ctx, const gemm_problem *problem, bool swapped);

/* For staged work, which brings its own workspace: plans within `bytes`, and enqueues. */
gemm_status run_in_workspace(gemm_context *ctx, const gemm_problem *problem, void *workspace, int64_t bytes);

#endif
