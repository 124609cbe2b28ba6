#ifndef CROSSGEMM_HOPPER_PLAN_H
#define CROSSGEMM_HOPPER_PLAN_H

#include "plan/device_info.h"

/* The wgmma kernels. They need code for sm_90a, and at least one cluster of two multiprocessors. */
extern const chip_kernels hopper_kernels;

#endif
