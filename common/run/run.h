/* Running a product whose arrays and scalars the device can address. Nothing here waits for it. */
#ifndef CROSSGEMM_RUN_H
#define CROSSGEMM_RUN_H

#include "environment.h"

/* A call has no method if GEMM_MATH_REPRODUCIBLE lacks workspace, or if its kernels failed their smoke tests.
 */
gemm_status check_has_method(gemm_method method, gemm_math math);
/* Fails if a shortage of memory changed the method, and the caller's flags have GEMM_KEEP_METHOD. */
gemm_status check_method_is_kept(const call_environment *env, gemm_method method, gemm_method first_choice);

/* `workspace` has the plan's size. The parts of one call share a record. */
gemm_status run_product(const gemm_problem *problem, const gemm_plan *plan, void *workspace, void *stream,
                        call_record *record);

/* Plans the product, and runs it in whatever workspace can be had. */
gemm_status plan_and_run(const call_environment *env, const gemm_problem *problem);
/* Does the same in a workspace that the caller already has. */
gemm_status plan_and_run_within(const call_environment *env, const gemm_problem *problem, void *workspace,
                                int64_t bytes);

#endif
