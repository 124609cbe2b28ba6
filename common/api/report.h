/* What a successful call leaves in its context. It is under way, so nothing here can fail. */
#ifndef CROSSGEMM_REPORT_H
#define CROSSGEMM_REPORT_H

#include "ops/routine.h"

void count_product(gemm_context *ctx, const routine_problem *product);
/* Expects the last call's tiles for the totals. It gives false if none will come. */
bool follow_outcome(gemm_context *ctx);

#endif
