/* Sends a problem on its way, by where its arrays and scalars are. */
#ifndef CROSSGEMM_DISPATCH_H
#define CROSSGEMM_DISPATCH_H

#include "run/environment.h"

/* `swapped` says that the problem's A is the caller's b, for messages about the entries of tables. */
gemm_status dispatch_problem(const call_environment *env, const gemm_problem *problem, bool swapped);

/* Predicts what dispatch_problem would do. A NULL array counts as device memory. */
gemm_prediction predict_problem(const call_environment *env, const gemm_problem *problem);

/* Whether the device can address all the arrays and scalars. */
bool runs_in_place(const gemm_device *device, const gemm_problem *p);
/* A call that has to wait anyway may as well know its scalars, and so move no array that it will not read. */
gemm_status fetch_scalars(const call_environment *env, gemm_problem *p);
/* Makes the last error a GEMM_DEVICE_ERROR. Any other status tells the caller that it can try again. */
gemm_status fail_part_way(void);

#endif
