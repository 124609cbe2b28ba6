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

/* Whether LU should go through a matrix a panel at a time, and not by halves. */
bool suits_blocked_lu(const factor_problem *x, const gemm_device *device);

/* The compute units that a panel leaves idle, and how many columns of its height they can update meanwhile,
 * by WIDEST_PANEL terms. There are none unless the device can start a kernel beside the one before. */
typedef struct {
    int units;
    int64_t cols;
} idle_time;

idle_time idle_beside_panel(const factor_problem *panel, const gemm_device *device, int64_t workspace_limit);
/* Describes some of a device's compute units as a device of their own. */
gemm_device part_of_device(const gemm_device *device, int units);

gemm_plan plan_factor_step(factor_step step, const factor_problem *problem, const gemm_device *device,
                           int64_t workspace_limit);

#endif
