/* Runs a product in place or through staging buffers, according to where its arrays and scalars are. */
#ifndef CROSSGEMM_DISPATCH_H
#define CROSSGEMM_DISPATCH_H

#include "run/environment.h"

/* `swapped` says that the problem's A is the caller's b, for messages about the entries of tables. */
gemm_status dispatch_problem(const call_environment *env, const gemm_problem *problem, bool swapped);

/* Predicts what dispatch_problem would do. A NULL array counts as device memory. */
gemm_prediction predict_problem(const call_environment *env, const gemm_problem *problem);

/* Whether the device can address all the arrays and scalars. */
bool runs_in_place(const gemm_device *device, const gemm_problem *p);
/* Waits for the stream and reads alpha and beta, so that a staged call copies no array that it will not use.
 */
gemm_status fetch_scalars(const call_environment *env, gemm_problem *p);
/* Makes a call with a host array return only when C is complete, even if the device used the array in place.
 */
gemm_status wait_for_host_arrays(const call_environment *env, const gemm_problem *p);
/* Gives the status of a call of several steps. Any failure but GEMM_DEVICE_ERROR tells the caller that it can
 * try again, which is untrue once C has changed. */
gemm_status status_of_steps(const call_environment *env, gemm_status status);

#endif
