/* Products of strided arrays, some of which the device cannot address. The host must know alpha and beta. */
#ifndef CROSSGEMM_STAGING_H
#define CROSSGEMM_STAGING_H

#include "run/environment.h"

gemm_status run_staged(const call_environment *env, const gemm_problem *problem);
gemm_prediction predict_staged(const call_environment *env, const gemm_problem *problem);

#endif
