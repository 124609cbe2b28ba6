/* The BLAS that would have had the call without the drop-in. */
#ifndef CROSSGEMM_BLAS_NEXT_H
#define CROSSGEMM_BLAS_NEXT_H

#include "blas.h"
#include "shared/symbols.h"

typedef struct {
    any_function *function; /* It is NULL if the process has no other BLAS. */
    blas_interface interface;
} next_routine;

/* Gives the routine of the call's own name, or else the nearest: not every BLAS has CBLAS, the 3m
 * products, or both names of GEMMT. */
next_routine find_next(const blas_call *call);
void call_next(next_routine next, const blas_call *call);

#endif
