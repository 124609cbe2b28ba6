#ifndef CROSSGEMM_BLAS_LOOP_H
#define CROSSGEMM_BLAS_LOOP_H

#include <crossgemm.h>

/* These compute a checked call on the host, for a process that has neither a GPU nor another BLAS. */
void multiply_slowly(const gemm_product *x);
void run_routine_slowly(const gemm_product *x);

#endif
