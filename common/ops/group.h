/* A group of products. The small ones of each type share a kernel, and the others run one by one. */
#ifndef CROSSGEMM_OPS_GROUP_H
#define CROSSGEMM_OPS_GROUP_H

#include "call.h"
#include "run/environment.h"

typedef struct {
    normalised_call call;
    gemm_problem problem;
    double operations;
} group_member;

/* `scratch` has room for a pointer to each member. */
gemm_status dispatch_group(const call_environment *env, const group_member *members, int64_t count,
                           const gemm_problem **scratch);

#endif
