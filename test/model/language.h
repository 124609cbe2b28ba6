// What CUDA and HIP add to C++.
#ifndef CROSSGEMM_MODEL_LANGUAGE_H
#define CROSSGEMM_MODEL_LANGUAGE_H

#include "lanes.h"

#define __global__
#define __device__
#define __constant__ const
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
// One block runs at a time. shared.ld gathers these variables, so that they can be poisoned between blocks.
#define __shared__ static __attribute__((noinit))

inline void __syncthreads() {
    model_barrier();
}

#endif
