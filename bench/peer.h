/* The vendor's BLAS, which only the benchmark links. It works on the default stream. */
#ifndef CROSSGEMM_BENCH_PEER_H
#define CROSSGEMM_BENCH_PEER_H

#include <crossgemm.h>

/* NULL when the benchmark was built without one. */
extern const char *const peer_blas_name;

/* A strided column-major product, or a routine. The first one creates the handle. */
gemm_status peer_blas_multiply(const gemm_product *call, bool tf32);

#endif
