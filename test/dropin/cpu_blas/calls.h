/* Calling the CPU drop-in. */
#ifndef CROSSGEMM_TEST_CALLS_H
#define CROSSGEMM_TEST_CALLS_H

#include "cpu_blas/blas.h"
#include "scenario.h"
#include "stand_in.h"

typedef enum { FORTRAN, CBLAS, INTERFACES } blas_interface;
typedef enum {
    BLAS_SGEMM,
    BLAS_DGEMM,
    BLAS_CGEMM,
    BLAS_ZGEMM,
    BLAS_CGEMM3M,
    BLAS_ZGEMM3M,
    GEMM_ROUTINES
} blas_routine;

typedef struct {
    blas_interface interface;
    blas_routine routine;
    gemm_product product;
} blas_call;

const char *symbol_name(blas_interface interface, blas_routine routine);

/* Gives what the tests' own xerbla or cblas_xerbla was told last. */
const char *last_complaint(void);

/* With dlopen's RTLD_GLOBAL or RTLD_LOCAL. */
stand_in_state *load_next_blas(int scope);

/* Small whole numbers, so that every method gives the exact result. The letters are transa and transb. */
void check_blas_product(blas_interface interface, blas_routine routine, gemm_order order, const char *letters,
                        blas_int m, blas_int n, blas_int k, double beta);
/* Goes through the exported name. */
void call_blas(const blas_call *call, const char *letters);

#endif
