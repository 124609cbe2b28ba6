/* A routine of level 3 is measured on the arrays of the plain product that it stands for, so that one check
 * serves all. */
#ifndef CROSSGEMM_BENCH_ROUTINES_H
#define CROSSGEMM_BENCH_ROUTINES_H

#include "row.h"

/* Gives the BLAS name, such as zherk, or the typed call's for a product. */
const char *call_name(gemm_type type, gemm_routine routine);
gemm_status check_routine_row(const bench_row *row);

/* Gives the row of the plain product. */
bench_row plain_row(const bench_row *row);
/* Gives the family of the plain product's A or B. */
const data_family *family_of(const bench_row *row, int operand);
/* Gives the routine's call on the plain product's arrays. TRSM's right-hand sides must be copied into C. */
gemm_product routine_call(const bench_row *row, const gemm_product *plain);

#endif
