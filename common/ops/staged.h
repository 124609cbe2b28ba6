/* Routines of which the device cannot address some array. Their scalars are known.
 *
 * A routine with a square factor is copied whole into one buffer, or else is split until its pieces fit. Any
 * other is only products, which stage their own arrays. */
#ifndef CROSSGEMM_OPS_STAGED_H
#define CROSSGEMM_OPS_STAGED_H

#include "routine.h"
#include "run/environment.h"

gemm_status run_staged_routine(const call_environment *env, const routine_problem *routine);
gemm_prediction predict_staged_routine(const call_environment *env, const routine_problem *routine);

#endif
