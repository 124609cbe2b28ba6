/* The vendor's BLAS and solver, which only the benchmark links. The files of peers/ provide them. */
#ifndef CROSSGEMM_BENCH_PEER_H
#define CROSSGEMM_BENCH_PEER_H

#include "core/error.h"
#include "core/routines.h"

/* A name is NULL if the benchmark was built without that library. Each function's first call creates a
 * handle. */
typedef struct {
    const char *name;
    /* Enqueues a strided column-major product, or a routine, on the default stream. */
    gemm_status (*multiply)(const gemm_product *x, bool tf32);
    /* The library for host operands cuts a product into square blocks. The product is complete on return. */
    const char *host_name;
    gemm_status (*multiply_from_host)(const gemm_product *x, int block);
    /* The library for LU, Cholesky and their solves. It enqueues the call on the default stream. */
    const char *solver_name;
    gemm_status (*solve)(const gemm_product *x);
} peer_library;

extern const peer_library peer_blas;

gemm_status solve_with_cusolver(const gemm_product *x);

static inline const char *peer_name(gemm_routine routine) {
    return is_from_lapack(routine) ? peer_blas.solver_name : peer_blas.name;
}

static inline gemm_status call_peer(const gemm_product *x, bool tf32) {
    return is_from_lapack(x->routine) ? peer_blas.solve(x) : peer_blas.multiply(x, tf32);
}

/* Makes the call whose name goes with the type of `x`. */
#define BY_TYPE(CALL, z, c, d, s)                                                                            \
    (x->type == GEMM_TYPE_COMPLEX_F64   ? CALL(z)                                                            \
     : x->type == GEMM_TYPE_COMPLEX_F32 ? CALL(c)                                                            \
     : x->type == GEMM_TYPE_F64         ? CALL(d)                                                            \
                                        : CALL(s))

#endif
