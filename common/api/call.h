/* A product as the caller stated it, and its way down: check, normalise, run. */
#ifndef CROSSGEMM_CALL_H
#define CROSSGEMM_CALL_H

#include "core/problem.h"

typedef struct {
    const void *data;
    int64_t ld, stride;
} call_array;

typedef struct {
    gemm_type type;
    gemm_order order;
    gemm_op op_a, op_b;
    int64_t m, n, k;
    const void *alpha;
    call_array a, b;
    const void *beta;
    call_array c;
    int64_t batch;
    bool tables;
} product_call;

/* The type, order, ops and sizes. */
gemm_status check_shape(const product_call *call);
/* The shape, the leading dimensions and strides, and that alpha and beta are there. Reads no memory. */
gemm_status check_layout(const product_call *call);
/* That an array which will be used is there, and aligned. */
gemm_status check_pointer(const char *name, const void *pointer, int64_t alignment);
/* The arrays that the call will use. Reads alpha and beta. */
gemm_status check_arrays(const product_call *call);

bool call_reads_operands(const product_call *call);
bool call_changes_c(const product_call *call);

/* A checked call that changes C, in column-major form. */
gemm_problem normalise(const product_call *call);

gemm_status run_call(gemm_context *ctx, const product_call *call);

#endif
