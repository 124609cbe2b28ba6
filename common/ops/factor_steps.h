/* The steps of LU and Cholesky that are not level 3, as an algorithm names them. */
#ifndef CROSSGEMM_OPS_FACTOR_STEPS_H
#define CROSSGEMM_OPS_FACTOR_STEPS_H

#include "executor.h"

/* Calls getrf_algorithm or potrf_algorithm on a part of the matrix. */
gemm_status factor(const executor *ex, routine_algorithm *algorithm, matrix_view a, pivot_list pivots);
/* Exchanges the rows of B as the pivots say. */
gemm_status swap_rows(const executor *ex, pivot_list pivots, matrix_view b);

factor_problem factor_problem_of(matrix_view c, pivot_list pivots);
/* Runs one of the kernels of core/factor.h. */
gemm_status apply_factor_kernel(const executor *ex, factor_step step, factor_problem problem);

#endif
