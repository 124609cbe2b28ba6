/* Chooses which products of a group run together in one kernel. */
#ifndef CROSSGEMM_PLAN_GROUP_H
#define CROSSGEMM_PLAN_GROUP_H

#include "plan.h"

/* With at most this many products, the kernel can count all their tiles in 32 bits. */
enum { MOST_GROUPED = 1 << 14 };

/* Moves the problems that should share the kernel to the front, in the order in which they should run, and
 * returns their number. All must have one type. `plan` gets the kernel's tiling and workspace size. */
int64_t plan_group(const gemm_problem **problems, int64_t count, const gemm_device *device,
                   const plan_settings *settings, gemm_plan *plan);

#endif
