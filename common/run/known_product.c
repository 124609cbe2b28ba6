#include "known_product.h"

#include "core/error.h"

#include <stdlib.h>

enum { ENTRIES = KNOWN_SIDE * KNOWN_SIDE, ALPHA = 2, BETA = -1 };
enum { A, B, C, ARRAYS };

struct host_arrays {
    /* The matrices are symmetric, so that one array serves as either op. The last index is the complex part.
     */
    int8_t values[ARRAYS][KNOWN_SIDE][KNOWN_SIDE][2];
    /* The same in the product's types, and C as the device has left it. */
    double stored[ARRAYS][2 * ENTRIES], result[2 * ENTRIES];
    int32_t sums[KNOWN_SIDE][KNOWN_SIDE][2];
};

static int64_t array_bytes(const known_product *x) {
    return ENTRIES * element_size(result_type(x->problem.type));
}

/* The numbers are odd, from -7 to 7: zeros would be skipped, and some faults show only where signs differ. */
static void draw(struct host_arrays *host, int array, gemm_type type) {
    const int parts = type_parts(type);
    uint32_t state = (uint32_t)array;
    for (int col = 0; col < KNOWN_SIDE; ++col) {
        for (int row = 0; row <= col; ++row) {
            for (int part = 0; part < parts; ++part) {
                state = state * 1664525 + 1013904223;
                const int8_t value = (int8_t)(2 * (int)(state >> 29) - 7);
                host->values[array][col][row][part] = host->values[array][row][col][part] = value;
                store_scalar(type, host->stored[array], (col * KNOWN_SIDE + row) * parts + part, value);
                store_scalar(type, host->stored[array], (row * KNOWN_SIDE + col) * parts + part, value);
            }
        }
    }
}

static void multiply_on_host(struct host_arrays *host) {
    for (int col = 0; col < KNOWN_SIDE; ++col) {
        for (int row = 0; row < KNOWN_SIDE; ++row) {
            int32_t real = 0;
            int32_t imaginary = 0;
            for (int i = 0; i < KNOWN_K; ++i) {
                const int8_t *a = host->values[A][row][i];
                const int8_t *b = host->values[B][col][i];
                real += a[0] * b[0] - a[1] * b[1];
                imaginary += a[0] * b[1] + a[1] * b[0];
            }
            host->sums[col][row][0] = real;
            host->sums[col][row][1] = imaginary;
        }
    }
}

static gemm_status upload(const known_product *x, int array, const gemm_matrix *to) {
    const int64_t bytes = array_bytes(x);
    return backend_copy((void *)to->data, bytes, x->host->stored[array], bytes, bytes, 1, x->stream);
}

/* The memory is the pool's, since freeing an allocation of our own would wait for the program's streams. */
gemm_status known_product_open(const gemm_device *device, gemm_type type, known_product *x) {
    *x = (known_product){.device = device,
                         .problem = {.type = type,
                                     .m = KNOWN_SIDE,
                                     .n = KNOWN_SIDE,
                                     .k = KNOWN_K,
                                     .batch = 1,
                                     .slices = 1,
                                     .alpha = real_scalar(ALPHA),
                                     .beta = real_scalar(BETA)},
                         .host = calloc(1, sizeof *x->host)};
    TRY(backend_create_stream(&x->stream));
    x->memory.bytes = KNOWN_WORKSPACE + ARRAYS * array_bytes(x);
    const pool_request request = {
        .device = device->index, .stream = x->stream, .limit = x->memory.bytes, .is_synchronous = true};
    const gemm_status status = x->host != NULL ? pool_take(request, &x->memory) : GEMM_OUT_OF_MEMORY;
    if (status == GEMM_OUT_OF_MEMORY) {
        return FAIL(status, "too little memory is free for the smoke test of this GPU's kernels");
    }
    TRY(status);
    x->workspace = x->memory.memory;
    gemm_matrix *const arrays[ARRAYS] = {&x->problem.a, &x->problem.b, &x->problem.c};
    for (int array = A; array < ARRAYS; ++array) {
        draw(x->host, array, array == C ? result_type(type) : type);
        *arrays[array] = (gemm_matrix){
            .data = (char *)x->workspace + KNOWN_WORKSPACE + array * array_bytes(x), .ld = KNOWN_SIDE};
        TRY(upload(x, array, arrays[array]));
    }
    multiply_on_host(x->host);
    return GEMM_SUCCESS;
}

gemm_status known_product_close(known_product *x, gemm_status status) {
    if (x->workspace != NULL) {
        status = first_failure(status, pool_return(x->device->index, x->stream, x->memory));
        status = first_failure(status, backend_synchronize(x->stream));
    }
    if (x->stream != NULL) {
        backend_destroy_stream(x->stream);
    }
    free(x->host);
    return status;
}

gemm_status known_product_reset(const known_product *x) {
    return upload(x, C, &x->problem.c);
}

static double expected_scalar(const struct host_arrays *host, const gemm_problem *p, int row, int col,
                              int part) {
    const double before = host->values[C][col][row][part];
    if (row >= p->m || col >= p->n) {
        return before;
    }
    return (p->k > 0 ? ALPHA * host->sums[col][row][part] : 0) + BETA * before;
}

gemm_status known_product_check(const known_product *x, const gemm_problem *problem, bool *is_exact) {
    const int64_t bytes = array_bytes(x);
    TRY(backend_copy(x->host->result, bytes, problem->c.data, bytes, bytes, 1, x->stream));
    TRY(backend_synchronize(x->stream));
    const int parts = type_parts(problem->type);
    *is_exact = true;
    for (int i = 0; i < ENTRIES * parts && *is_exact; ++i) {
        *is_exact =
            load_scalar(result_type(problem->type), x->host->result, i) ==
            expected_scalar(x->host, problem, i / parts % KNOWN_SIDE, i / parts / KNOWN_SIDE, i % parts);
    }
    return GEMM_SUCCESS;
}
