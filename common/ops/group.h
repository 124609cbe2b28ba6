/* A group of products. The small ones of each type share a kernel, and the others go their own ways. */
#ifndef CROSSGEMM_OPS_GROUP_H
#define CROSSGEMM_OPS_GROUP_H

#include "routine.h"
#include "run/environment.h"

/* `scratch` has room for a pointer to each member. */
gemm_status dispatch_group(const call_environment *env, const routine_problem *members, int64_t count,
                           const gemm_problem **scratch);

#endif
