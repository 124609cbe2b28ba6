/* Argument checks for what only LU and Cholesky have. */
#ifndef CROSSGEMM_FACTOR_CHECKS_H
#define CROSSGEMM_FACTOR_CHECKS_H

#include "overlap.h"

#include <crossgemm.h>

/* Refuses pivots or an info in any routine that lacks them. */
gemm_status check_has_pivots_and_info(const gemm_product *product);
/* Pivots and info number the rows with 32 bits. */
gemm_status check_rows_can_be_numbered(const gemm_product *product);
/* Checks the two pointers. `output` is the matrix that the call writes, or NULL if that is empty. */
gemm_status check_pivots_and_info(const gemm_product *product, const byte_lines *output);

#endif
