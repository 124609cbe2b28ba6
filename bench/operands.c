#include "operands.h"

#include "core/error.h"
#include "core/routines.h"
#include "core/sizes.h"
#include "core/types.h"
#include "random.h"
#include "routines.h"
#include "run/backend.h"

#include <math.h>
#include <stdlib.h>

/* Drawing billions of numbers would take minutes, so a larger array is random windows of this many. */
enum { POOL_SCALARS = 1 << 20 };

/* Every case takes the same numbers for an operand, and drawing them anew would take most of a short run. */
static double normal_number(int operand, int64_t index) {
    static double drawn[OPERANDS][POOL_SCALARS];
    static int64_t counts[OPERANDS];
    static random_source sources[OPERANDS] = {{1}, {2}, {3}};
    while (counts[operand] <= index) {
        drawn[operand][counts[operand]++] = random_normal(&sources[operand]);
    }
    return drawn[operand][index];
}

/* Repeats the first `pool` numbers of an array on the device. */
static gemm_status repeat_windows(char *array, int64_t size, int64_t pool, int64_t scalars,
                                  random_source *source) {
    for (int64_t done = pool; done < scalars; done += pool / 2) {
        const int64_t bytes = min64(pool / 2, scalars - done) * size;
        TRY(backend_copy(array + done * size, bytes, array + random_between(source, 0, pool / 2) * size,
                         bytes, bytes, 1, NULL));
    }
    return gemm_synchronize(NULL);
}

/* The numbers come from `draw`, or are normal if that is NULL. */
static gemm_status fill_alike(const gemm_product *call, int operand, double (*draw)(random_source *source)) {
    const gemm_type type = operand == C ? result_type(call->type) : call->type;
    const call_array array = array_of(call, operand);
    const int64_t size = scalar_size(type);
    const int64_t scalars = array.stride * call->batch * type_parts(type);
    const int64_t pool = min64(scalars, POOL_SCALARS);
    void *host = malloc((size_t)(pool * size));
    if (host == NULL) {
        return FAIL(GEMM_OUT_OF_MEMORY, "no host memory for the data");
    }
    random_source source = {(uint64_t)operand + 1};
    for (int64_t i = 0; i < pool; ++i) {
        store_scalar(type, host, i, draw != NULL ? draw(&source) : normal_number(operand, i));
    }
    const gemm_status status = gemm_copy(NULL, (void *)array.data, host, (size_t)(pool * size));
    free(host);
    return status == GEMM_SUCCESS ? repeat_windows((char *)array.data, size, pool, scalars, &source) : status;
}

/* Each of m, n and k has its own permutation. That of k is the same in both factors. */
typedef enum { ALONG_M, ALONG_N, ALONG_K } dimension;

/* Gives the family's index for each index along a dimension, or NULL. The caller frees it. */
static int64_t *create_order(const bench_row *row, dimension along) {
    const int64_t count = along == ALONG_M ? row->m : along == ALONG_N ? row->n : row->k;
    int64_t *order = calloc((size_t)count, sizeof *order);
    random_source source = {(uint64_t)along + 1};
    for (int64_t i = 0; order != NULL && i < count; ++i) {
        const int64_t other = row->permuted ? random_between(&source, 0, i) : i;
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

/* Gives the family's weights, or NULL. The caller frees them. */
static double *create_weights(const bench_row *row) {
    const int64_t count = row->data->weight != NULL ? max64(row->k, max64(row->m, row->n)) : 1;
    double *weights = malloc((size_t)count * sizeof *weights);
    for (int64_t i = 0; weights != NULL && row->data->weight != NULL && i < count; ++i) {
        weights[i] = row->data->weight(i);
    }
    return weights;
}

typedef struct {
    int64_t *rows, *cols; /* These are the orders of op(X). */
    double *weights;
    void *buffer; /* It holds POOL_SCALARS numbers. */
} shaping;

/* Makes the array in the order of its storage, a buffer at a time. */
static gemm_status upload_shaped(const data_family *family, const gemm_product *call, int operand,
                                 const shaping *with) {
    /* Each buffer starts this much further into the pool. It is odd, so that no two lines are the same. */
    enum { POOL_SHIFT = 40507 };
    const call_array array = array_of(call, operand);
    const bool transposed = op_transposes(operand == A ? call->op_a : call->op_b);
    const int parts = type_parts(call->type);
    const int64_t size = scalar_size(call->type);
    const int64_t lines = array.stride / array.ld;
    const int64_t scalars = array.stride * call->batch * parts;
    scalar_place at = {.in_b = operand == B, .k = call->k, .weights = with->weights};
    int64_t line = 0;
    int64_t position = 0;
    for (int64_t done = 0; done < scalars; done += POOL_SCALARS) {
        const int64_t count = min64(POOL_SCALARS, scalars - done);
        const int64_t shift = done / POOL_SCALARS * POOL_SHIFT;
        for (int64_t i = 0; i < count; i += parts) {
            at.row = with->rows[transposed ? line : position];
            at.col = with->cols[transposed ? position : line];
            for (int part = 0; part < parts; ++part) {
                at.imaginary = part == 1;
                store_scalar(call->type, with->buffer, i + part,
                             family->shape(&at, normal_number(operand, (shift + i + part) % POOL_SCALARS)));
            }
            if (++position == array.ld) {
                position = 0;
                line = (line + 1) % lines;
            }
        }
        TRY(gemm_copy(NULL, (char *)array.data + done * size, with->buffer, (size_t)(count * size)));
    }
    return GEMM_SUCCESS;
}

static gemm_status fill_shaped(const bench_row *row, const gemm_product *call, int operand) {
    const shaping with = {.rows = create_order(row, operand == A ? ALONG_M : ALONG_K),
                          .cols = create_order(row, operand == A ? ALONG_K : ALONG_N),
                          .weights = create_weights(row),
                          .buffer = malloc((size_t)(POOL_SCALARS * scalar_size(row->type)))};
    const gemm_status status =
        with.rows == NULL || with.cols == NULL || with.weights == NULL || with.buffer == NULL
            ? FAIL(GEMM_OUT_OF_MEMORY, "no host memory for the data")
            : upload_shaped(row->data, call, operand, &with);
    free(with.rows);
    free(with.cols);
    free(with.weights);
    free(with.buffer);
    return status;
}

static gemm_status allocate(const bench_row *row, operands *x, int operand, int64_t length, int64_t lines) {
    const int64_t size = element_size(operand == C ? result_type(row->type) : row->type);
    const int64_t ld = length + row->pad;
    TRY(gemm_malloc(NULL, &x->memory[operand], (size_t)((ld * lines * row->batch + row->offset) * size)));
    set_array(&x->call, operand,
              (call_array){(char *)x->memory[operand] + row->offset * size, ld, ld * lines});
    return GEMM_SUCCESS;
}

static gemm_status create_factor(const bench_row *given, operands *x, int operand) {
    const gemm_product *call = &x->call;
    bench_row row = plain_row(given);
    row.data = family_of(given, operand);
    const int64_t extent = operand == A ? row.m : row.n;
    const bool along_k = operand == A ? op_transposes(row.op_a) : !op_transposes(row.op_b);
    TRY(allocate(&row, x, operand, along_k ? row.k : extent, along_k ? extent : row.k));
    return row.data->shape != NULL ? fill_shaped(&row, call, operand)
                                   : fill_alike(call, operand, row.data->draw);
}

/* A rank-2k update is the product of [A B] and the adjoint of [B A]. */
static gemm_status create_exchanged_halves(const bench_row *row, operands *x) {
    const gemm_product *call = &x->call;
    const bool along_k = op_transposes(call->op_a);
    const int64_t lines = along_k ? call->n : 1;
    const int64_t half = call->stride_a / lines / 2 * element_size(call->type);
    TRY(allocate(row, x, B, call->lda, call->stride_a / call->lda));
    TRY(backend_copy((char *)call->b + half, 2 * half, call->a, 2 * half, half, lines, NULL));
    return backend_copy((char *)call->b, 2 * half, (const char *)call->a + half, 2 * half, half, lines, NULL);
}

gemm_status create_operands(const bench_row *row, operands *x) {
    const bench_row plain = plain_row(row);
    *x = (operands){.call = {.size = sizeof x->call,
                             .type = row->type,
                             .order = GEMM_COL_MAJOR,
                             .op_a = plain.op_a,
                             .op_b = plain.op_b,
                             .fill = plain.fill,
                             .m = row->m,
                             .n = row->n,
                             .k = plain.k,
                             .alpha = x->alpha,
                             .beta = x->beta,
                             .batch = row->batch},
                    .routine = row->routine};
    store_scalar(result_type(row->type), x->alpha, 0, 1);
    store_scalar(result_type(row->type), x->beta, 0, beta_of(row));
    TRY(create_factor(row, x, A));
    if (row->data->b_is_a || !has_b(row->routine)) {
        set_array(&x->call, B, array_of(&x->call, A));
    } else {
        TRY(describe_routine(row->routine)->products == 2 ? create_exchanged_halves(row, x)
                                                          : create_factor(row, x, B));
    }
    return allocate(row, x, C, row->m, row->n);
}

static double not_a_number(random_source *source) {
    return NAN;
}

gemm_status reset_c(const operands *x) {
    const bool reads_c = load_scalar(result_type(x->call.type), x->beta, 0) != 0;
    TRY(fill_alike(&x->call, C, reads_c ? NULL : not_a_number));
    if (reads_c && describe_routine(x->routine)->c.structure == HERMITIAN && type_parts(x->call.type) == 2) {
        const int64_t size = scalar_size(x->call.type);
        void *zeros = calloc((size_t)x->call.n, (size_t)size);
        gemm_status status = zeros == NULL
                                 ? FAIL(GEMM_OUT_OF_MEMORY, "no host memory for the data")
                                 : backend_copy((char *)x->call.c + size, (x->call.ldc + 1) * 2 * size, zeros,
                                                size, size, x->call.n, NULL);
        status = first_failure(status, backend_synchronize(NULL));
        free(zeros);
        return status;
    }
    return GEMM_SUCCESS;
}

void release_operands(const operands *x) {
    for (int operand = A; operand < OPERANDS; ++operand) {
        gemm_free(NULL, x->memory[operand]);
    }
}
