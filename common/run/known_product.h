/* A small product of whole numbers, which every kernel must get exactly right, with a stream of its own. */
#ifndef CROSSGEMM_KNOWN_PRODUCT_H
#define CROSSGEMM_KNOWN_PRODUCT_H

#include "environment.h"
#include "pool.h"

/* This side covers the largest tile, and this k takes every pipeline through more than one step. */
enum { KNOWN_SIDE = 256, KNOWN_K = 136, KNOWN_WORKSPACE = 12 << 20 };

typedef struct {
    const gemm_device *device;
    void *stream;
    /* The whole product, on the device. A test may lower m and n, make k 0, and transpose A and B. */
    gemm_problem problem;
    void *workspace;
    pool_block memory;
    struct host_arrays *host;
} known_product;

/* known_product_close is needed even after a failure. It returns `status` if that is a failure. */
gemm_status known_product_open(const gemm_device *device, gemm_type type, known_product *x);
gemm_status known_product_close(known_product *x, gemm_status status);

/* Gives C its first values again. */
gemm_status known_product_reset(const known_product *x);
/* Waits for `problem`, and says whether it computed its part of C exactly, and left the rest alone. */
gemm_status known_product_check(const known_product *x, const gemm_problem *problem, bool *is_exact);

#endif
