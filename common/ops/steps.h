/* A routine whose arrays and scalars the device can address, step by step in one workspace. */
#ifndef CROSSGEMM_STEPS_H
#define CROSSGEMM_STEPS_H

#include "routine.h"
#include "run/environment.h"

typedef struct {
    int64_t workspace_bytes;
    double seconds;
    /* This is the plan of the step that takes longest. It has no method if the routine cannot run. */
    gemm_plan longest;
    /* If so, a symmetric factor is written out in full, at the start of the workspace. */
    bool expands;
} routine_plan;

routine_plan plan_routine(const call_environment *env, const routine_problem *routine, int64_t limit);
/* `workspace` has the plan's size. */
gemm_status run_routine(const call_environment *env, const routine_problem *routine, const routine_plan *plan,
                        void *workspace);

#endif
