/* Making a call's arrays on the device. They are column-major, and alpha is 1. */
#ifndef CROSSGEMM_TESTBED_OPERANDS_H
#define CROSSGEMM_TESTBED_OPERANDS_H

#include "arrays.h"
#include "families.h"

/* A call to measure, and the data that it gets. */
typedef struct {
    gemm_type type;
    gemm_routine routine;
    gemm_op op_a, op_b;
    gemm_fill fill; /* For a routine this is its uplo, and GEMM_FULL stands for GEMM_LOWER. */
    bool is_right;  /* The routine's square factor is on the right. */
    int64_t m, n, k, batch;
    double beta;
    const data_family *data;
    bool permuted;  /* The rows of op(A), the columns of op(B), and k are each in a random order. */
    int64_t offset; /* The arrays miss alignment by this many elements. */
    int64_t pad;    /* Each leading dimension is this much larger than it need be. */
} workload;

/* Gives one product of normal data, without sizes. */
workload default_workload(gemm_type type);
double beta_of(const workload *work);
/* Gives the call without its arrays and scalars. */
gemm_product call_of(const workload *work);

typedef struct {
    /* Every routine runs on the arrays of the plain product that it stands for, so that one check serves all.
     * A square factor is stored in full, and a rank-2k update is [A B] times the adjoint of [B A]. A routine
     * that overwrites an input gets C in its place. linear_system.h describes the arrays of LU and Cholesky.
     */
    gemm_product call, plain;
    const void *overwritten_input; /* The original of that input, or NULL. */
    void *memory[OPERANDS], *factors;
    int32_t *info_and_pivots;
    _Alignas(16) double alpha[2], beta[2]; /* cuBLAS expects a complex number to be aligned so. */
} operands;

/* Release the operands whether or not this succeeds. */
gemm_status create_operands(const workload *work, operands *x);
void release_operands(const operands *x);
/* Fills C with random numbers, or with NaN if beta is 0. */
gemm_status reset_c(const operands *x);
/* Enqueues a copy of the overwritten input into C, if there is one. Each call must start with this. */
gemm_status restore_input(const operands *x);

#endif
