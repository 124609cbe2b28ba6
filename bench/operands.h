/* A row's arrays on the device: column-major, with alpha = 1. */
#ifndef CROSSGEMM_BENCH_OPERANDS_H
#define CROSSGEMM_BENCH_OPERANDS_H

#include "arrays.h"
#include "row.h"

typedef struct {
    gemm_product call; /* For a routine, this is the plain product. */
    gemm_routine routine;
    void *memory[OPERANDS];
    _Alignas(16) double alpha[2], beta[2]; /* as cuBLAS expects of a complex number */
} operands;

/* Release them whether or not this succeeds. */
gemm_status create_operands(const bench_row *row, operands *x);
void release_operands(const operands *x);
/* Random numbers, or NaN where beta = 0. */
gemm_status reset_c(const operands *x);

#endif
