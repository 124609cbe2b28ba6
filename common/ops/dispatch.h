/* Chooses a call's executor, by where its arrays and scalars are. */
#ifndef CROSSGEMM_OPS_DISPATCH_H
#define CROSSGEMM_OPS_DISPATCH_H

#include "call.h"
#include "run/environment.h"

/* `problem` is problem_of(call), which every caller has at hand. */
gemm_status dispatch_routine(const call_environment *env, const normalised_call *call,
                             const gemm_problem *problem);

/* Predicts what dispatch_routine would do. A NULL array counts as device memory. */
gemm_prediction predict_routine(const call_environment *env, const normalised_call *call);

#endif
