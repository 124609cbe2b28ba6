/* Running a product whose arrays and scalars the device can address. Nothing here waits for it. */
#ifndef CROSSGEMM_RUN_H
#define CROSSGEMM_RUN_H

#include "environment.h"

/* Only GEMM_MATH_REPRODUCIBLE, which never falls back, can be left without a method. */
gemm_status check_has_method(gemm_method method);
/* A shortage of memory may have changed the method, which the caller's flags can forbid. */
gemm_status check_method_is_kept(const call_environment *env, gemm_method method, gemm_method first_choice);

/* The plan lasts until the environment's next one. */
const gemm_plan *plan_within(const call_environment *env, const gemm_problem *problem, int64_t limit);

/* `workspace` has the plan's size. The parts of one call share a record. */
gemm_status run_product(const gemm_problem *problem, const gemm_plan *plan, void *workspace, void *stream,
                        call_record *record);

/* Plans the product, and runs it in whatever workspace can be had. */
gemm_status plan_and_run(const call_environment *env, const gemm_problem *problem);
/* This is for callers that bring a workspace of their own. */
gemm_status plan_and_run_within(const call_environment *env, const gemm_problem *problem, void *workspace,
                                int64_t bytes);

#endif
