/* The vendor's BLAS, which only the benchmark links. One file of peers/ provides it. */
#ifndef CROSSGEMM_BENCH_PEER_H
#define CROSSGEMM_BENCH_PEER_H

#include "core/error.h"
#include "core/types.h"

/* A name is NULL if the benchmark was built without that library. Each function's first call creates a
 * handle. */
typedef struct {
    const char *name;
    /* Enqueues a strided column-major product, or a routine, on the default stream. */
    gemm_status (*multiply)(const gemm_product *x, bool tf32);
    /* The library for host operands cuts a product into square blocks. The product is complete on return. */
    const char *host_name;
    gemm_status (*multiply_from_host)(const gemm_product *x, int block);
} peer_library;

extern const peer_library peer_blas;

/* Makes the call whose name goes with the type of `x`. */
#define BY_TYPE(CALL, z, c, d, s)                                                                            \
    (x->type == GEMM_TYPE_COMPLEX_F64   ? CALL(z)                                                            \
     : x->type == GEMM_TYPE_COMPLEX_F32 ? CALL(c)                                                            \
     : x->type == GEMM_TYPE_F64         ? CALL(d)                                                            \
                                        : CALL(s))

#endif
