/* The planner's times for the steps of level 3 that are not products. */
#ifndef CROSSGEMM_PLAN_STRUCTURED_H
#define CROSSGEMM_PLAN_STRUCTURED_H

#include "core/structured.h"
#include "plan.h"

gemm_plan plan_structured(structured_step step, const structured_problem *problem, const gemm_device *device);

#endif
