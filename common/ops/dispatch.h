/* Sends a routine of level 3 on its way, by where its arrays and scalars are. */
#ifndef CROSSGEMM_OPS_DISPATCH_H
#define CROSSGEMM_OPS_DISPATCH_H

#include "routine.h"
#include "run/environment.h"

gemm_status dispatch_routine(const call_environment *env, const routine_problem *routine);

/* Predicts what dispatch_routine would do. A NULL array counts as device memory. */
gemm_prediction predict_routine(const call_environment *env, const routine_problem *routine);

#endif
