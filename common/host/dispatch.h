/* Sends a problem on its way, by where its arrays and scalars are. */
#ifndef CROSSGEMM_DISPATCH_H
#define CROSSGEMM_DISPATCH_H

#include "run/environment.h"

/* `swapped` says that the problem's A is the caller's b, for messages about the entries of tables. */
gemm_status dispatch_problem(const call_environment *env, const gemm_problem *problem, bool swapped);

/* Predicts what dispatch_problem would do. A NULL array counts as device memory. */
gemm_prediction predict_problem(const call_environment *env, const gemm_problem *problem);

#endif
