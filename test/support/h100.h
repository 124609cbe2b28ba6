/* An H100 for the planner alone, whatever the backend. */
#ifndef CROSSGEMM_TEST_H100_H
#define CROSSGEMM_TEST_H100_H

#include "../../backend/cuda/hopper/plan.h"
#include "../../backend/cuda/rates.h"
#include "../../backend/cuda/tilings.h"

/* Only what the runtime would report is given here. The rest comes from the backend itself. */
static inline gemm_device describe_h100(void) {
    const int multiprocessors = 132;
    const double hertz = 1.98e9;
    const double bytes_a_second = 3.35e12;
    return (gemm_device){.arch = 90,
                         .compute_units = multiprocessors,
                         .lanes = 32,
                         .shared_bytes = 227 << 10,
                         .cache_bytes = 50 << 20,
                         .tilings = tilings,
                         .tiling_count = TILING_COUNT,
                         .own_kernels = &hopper_kernels,
                         .rates = nvidia_rates(90, 90, hertz * multiprocessors, bytes_a_second),
                         .costs = &h100_costs,
                         .integer_by_default = true};
}

#endif
