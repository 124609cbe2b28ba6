/* Counting what ran where, for the report at exit. */
#ifndef CROSSGEMM_BLAS_TALLY_H
#define CROSSGEMM_BLAS_TALLY_H

#include "blas.h"

typedef enum { ON_THE_DEVICE, IN_THE_NEXT_BLAS, IN_THE_BUILT_IN_LOOP, PLACES } blas_place;

/* A process that has counted anything prints the report. */
void tally_call(const blas_call *call, blas_place place);

#endif
