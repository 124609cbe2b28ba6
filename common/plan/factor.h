/* Plans for the steps of LU and Cholesky that are not level 3. */
#ifndef CROSSGEMM_PLAN_FACTOR_H
#define CROSSGEMM_PLAN_FACTOR_H

#include "core/factor.h"
#include "plan.h"

/* Gives the most blocks that a panel can have, with this much workspace for their mailboxes. */
int most_panel_blocks(const gemm_device *device, int64_t workspace_limit);
/* The layout changes only the speed, and never the bits. */
panel_layout lay_out_panel(const factor_problem *panel, int most_blocks);
/* Whether these columns should go to the panel kernel, and not be halved. */
bool is_panel(const factor_problem *columns, const gemm_device *device, int64_t workspace_limit);

gemm_plan plan_factor_step(factor_step step, const factor_problem *problem, const gemm_device *device,
                           int64_t workspace_limit);

#endif
