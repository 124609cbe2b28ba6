/* The reference BLAS's rules for arguments, and its way of reporting a bad one. */
#ifndef CROSSGEMM_BLAS_ARGUMENTS_H
#define CROSSGEMM_BLAS_ARGUMENTS_H

#include "blas.h"

// clang-format off
typedef enum {
    END, SIDE, UPLO, FILL, TRANSA, TRANSB, DIAG,
    SIZE_M, SIZE_N, SIZE_K, ALPHA, ARRAY_A, LDA, ARRAY_B, LDB, BETA, ARRAY_C, LDC
} blas_argument;
// clang-format on

/* Gives the arguments in Fortran's order, up to END. CBLAS has the order before them. */
const blas_argument *arguments_of(const blas_call *call);

/* These turn an option's letter into its enum's value, which is 0 for a bad letter, and back. */
unsigned option_of(blas_argument option, char letter);
char letter_of(blas_argument option, const gemm_product *x);

/* Some BLAS libraries also take conjugation alone, and a leading dimension of 0 for an empty matrix. */
typedef enum { REFERENCE_RULES, LENIENT_RULES } blas_rules;

/* The position of the first bad argument, counted from 1 in the caller's interface; 0 if there is none. */
int bad_argument(const blas_call *call, blas_rules rules);
/* This is for a call that no next BLAS can report. It calls the process's xerbla or cblas_xerbla, which need
 * not return. */
void report_bad_argument(const blas_call *call, int position);

#endif
