/* The executor for a call with an array that the device cannot address. The call's scalars must be known.
 *
 * Products stage their own arrays. A call with a square factor is copied whole into one buffer, where it runs
 * as on the device. If it does not fit, its algorithm takes it apart, and each smaller call is tried again.
 */
#ifndef CROSSGEMM_OPS_STAGED_H
#define CROSSGEMM_OPS_STAGED_H

#include "executor.h"

routine_plan plan_staged_routine(const call_environment *env, const normalised_call *call);
gemm_status run_staged_routine(const call_environment *env, const normalised_call *call);

#endif
