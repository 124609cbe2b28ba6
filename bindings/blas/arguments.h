/* The reference BLAS's rules for arguments, and its way of reporting a bad one. */
#ifndef CROSSGEMM_BLAS_ARGUMENTS_H
#define CROSSGEMM_BLAS_ARGUMENTS_H

#include "blas.h"

/* Some BLAS libraries also take conjugation alone, and a leading dimension of 0 for an empty matrix. */
typedef enum { REFERENCE_RULES, LENIENT_RULES } blas_rules;

/* The position of the first bad argument, counted from 1 in the caller's interface; 0 if there is none. */
int bad_argument(const blas_call *call, blas_rules rules);
/* This is for a call that no next BLAS can report. It calls the process's xerbla or cblas_xerbla, which need
 * not return. */
void report_bad_argument(const blas_call *call, int position);

#endif
