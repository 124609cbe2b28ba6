/* Real cards for the planner alone, whatever the backend. Only what a runtime would report is given here. */
#ifndef CROSSGEMM_TEST_CARDS_H
#define CROSSGEMM_TEST_CARDS_H

#include "../../backend/cuda/rates.h"

gemm_device describe_nvidia(nvidia_chip chip, int shared_kib, int cache_mib);
gemm_device describe_h100(void);
gemm_device describe_amd(const char *name, const char *target, int compute_units, int shared_kib,
                         int cache_mib);

#endif
