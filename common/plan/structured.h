/* Plans for the routines other than GEMM, and for their steps that are not products. */
#ifndef CROSSGEMM_PLAN_STRUCTURED_H
#define CROSSGEMM_PLAN_STRUCTURED_H

#include "core/structured.h"
#include "plan.h"

/* The sum of a routine's steps. */
typedef struct {
    int64_t workspace_bytes;
    double seconds, rejection_seconds;
    gemm_plan
        longest_step;   /* Reports name its method, which is GEMM_METHOD_NONE if the routine cannot run. */
    bool expands;       /* HEMM, SYMM or TRMM writes all of A into the workspace. */
    int64_t copy_bytes; /* A mixed product's copies may take this much of the workspace. */
} routine_plan;

gemm_plan plan_structured(structured_step step, const structured_problem *problem, const gemm_device *device);

#endif
