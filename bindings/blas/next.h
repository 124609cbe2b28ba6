/* The BLAS that would have had the call without the drop-in. */
#ifndef CROSSGEMM_BLAS_NEXT_H
#define CROSSGEMM_BLAS_NEXT_H

#include "blas.h"
#include "symbols.h"

typedef struct {
    any_function *function; /* NULL: the process has no other BLAS */
    blas_interface interface;
} next_routine;

/* The routine of the call's own name, or else the nearest: not every BLAS has CBLAS, or zgemm3m. */
next_routine find_next(const blas_call *call);
void call_next(next_routine next, const gemm_product *x);

#endif
