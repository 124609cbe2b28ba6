/* Which members of a group share one kernel. */
#ifndef CROSSGEMM_PLAN_GROUP_H
#define CROSSGEMM_PLAN_GROUP_H

#include "plan.h"

/* With at most this many members, the kernel can count all their tiles in 32 bits. */
enum { MOST_GROUPED = 1 << 14 };

/* Moves those of the problems that should share the kernel to the front, in the order in which it should take
 * them, and gives their number. All have one type. The plan has the kernel's tiling and its workspace. */
int64_t plan_group(const gemm_problem **problems, int64_t count, const gemm_device *device,
                   const plan_settings *settings, gemm_plan *plan);

#endif
