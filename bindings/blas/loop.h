#ifndef CROSSGEMM_BLAS_LOOP_H
#define CROSSGEMM_BLAS_LOOP_H

#include <crossgemm.h>

/* Computes a checked product on the host, for a process that has neither a GPU nor another BLAS. */
void multiply_slowly(const gemm_product *x);

#endif
