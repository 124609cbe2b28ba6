/* The operands of LU, Cholesky and their solves, and the check of their results. */
#ifndef CROSSGEMM_TESTBED_LINEAR_SYSTEM_H
#define CROSSGEMM_TESTBED_LINEAR_SYSTEM_H

#include "operands.h"
#include "sample.h"

/* This is create_operands for those routines. The plain product's A is the matrix, and its B has the
 * right-hand sides. For Cholesky, the matrix is G G^H with a larger diagonal, where G has the workload's
 * data. A solve gets the factors that crossgemm finds. */
gemm_status create_linear_system(const workload *work, operands *x);

/* Gives the backward error on a grid of entries: that of L U or L L^H as the matrix, or of op(A) X as the
 * right-hand sides. */
gemm_status check_linear_system(const operands *x, sample_error *error);

#endif
