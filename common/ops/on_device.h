/* The executor for a call whose arrays and scalars the device can address. All steps share one workspace. */
#ifndef CROSSGEMM_OPS_ON_DEVICE_H
#define CROSSGEMM_OPS_ON_DEVICE_H

#include "executor.h"

/* Plans the call for at most `limit` bytes of workspace. The context remembers the plan. */
routine_plan plan_routine(const call_environment *env, const normalised_call *call, int64_t limit);
/* `workspace` has the plan's size. */
gemm_status run_routine(const call_environment *env, const normalised_call *call, routine_plan plan,
                        void *workspace);
/* Plans the call, and runs it in whatever workspace can be had. */
gemm_status plan_and_run_routine(const call_environment *env, const normalised_call *call);

#endif
