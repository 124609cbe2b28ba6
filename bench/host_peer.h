/* The vendor's library for host operands, which cuts a product into square blocks of a size that its user
 * chooses. */
#ifndef CROSSGEMM_BENCH_HOST_PEER_H
#define CROSSGEMM_BENCH_HOST_PEER_H

#include <crossgemm.h>

/* NULL when the benchmark was built without one. */
extern const char *const host_peer_name;

/* One column-major product of f32 or f64 data, complete on return. */
gemm_status host_peer_multiply(const gemm_product *call, int block);

#endif
