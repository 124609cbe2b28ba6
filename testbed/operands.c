#include "operands.h"

#include "core/error.h"
#include "core/routines.h"
#include "core/sizes.h"
#include "linear_system.h"
#include "run/backend.h"

#include <math.h>
#include <stdlib.h>

/* Drawing billions of numbers would take minutes, so a larger array is random windows of this many. */
enum { POOL_SCALARS = 1 << 20 };

#define NO_HOST_MEMORY FAIL(GEMM_OUT_OF_MEMORY, "no host memory for the data")

workload default_workload(gemm_type type) {
    return (workload){
        .type = type, .op_a = GEMM_NO_TRANS, .op_b = GEMM_NO_TRANS, .batch = 1, .data = families};
}

double beta_of(const workload *work) {
    return work->data->beta_is_one ? 1 : work->beta;
}

gemm_product call_of(const workload *work) {
    gemm_product call = {
        sizeof call,  work->type,   GEMM_COL_MAJOR, work->op_a,           work->op_b,
        .m = work->m, .n = work->n, .k = work->k,   .batch = work->batch, .routine = work->routine};
    if (has_uplo(call.routine)) {
        call.uplo = work->fill == GEMM_FULL ? GEMM_LOWER : work->fill;
    } else {
        call.fill = work->fill;
    }
    if (has_side(call.routine)) {
        call.side = work->is_right ? GEMM_RIGHT : GEMM_LEFT;
        call.diag = has_triangular_factor(call.routine) ? GEMM_NON_UNIT : 0;
    }
    return call;
}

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
static gemm_status fill_unstructured(const gemm_product *call, int operand,
                                     double (*draw)(random_source *source)) {
    const gemm_type type = array_type(call, operand);
    const call_array array = array_of(call, operand);
    const int64_t size = scalar_size(type);
    const int64_t scalars = array.stride * call->batch * type_parts(type);
    const int64_t pool = min64(scalars, POOL_SCALARS);
    void *host = malloc((size_t)(pool * size));
    if (host == NULL) {
        return NO_HOST_MEMORY;
    }
    random_source source = {(uint64_t)operand + 1};
    for (int64_t i = 0; i < pool; ++i) {
        store_scalar(type, host, i, draw != NULL ? draw(&source) : normal_number(operand, i));
    }
    const gemm_status status = gemm_copy(NULL, (void *)array.data, host, (size_t)(pool * size));
    free(host);
    return status == GEMM_SUCCESS ? repeat_windows((char *)array.data, size, pool, scalars, &source) : status;
}

typedef struct {
    /* rows[i] is the family's row that becomes row i of op(X), and likewise for the columns. */
    int64_t *rows, *cols;
    double *weights;
    void *buffer; /* It holds POOL_SCALARS numbers. */
} shaping;

/* Gives the numbers below `count`, shuffled if `permuted`, or NULL. The caller frees them. */
static int64_t *create_order(int64_t count, bool permuted, random_source source) {
    int64_t *order = calloc((size_t)count, sizeof *order);
    for (int64_t i = 0; order != NULL && i < count; ++i) {
        const int64_t other = permuted ? random_between(&source, 0, i) : i;
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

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

static gemm_status fill_shaped(const data_family *family, bool permuted, const gemm_product *call,
                               int operand) {
    /* m, n and k each have their own seed, so that k is shuffled in the same way in both factors. */
    const random_source seed_m = {1};
    const random_source seed_n = {2};
    const random_source seed_k = {3};
    const int64_t weight_count = family->weight != NULL ? max64(call->k, max64(call->m, call->n)) : 0;
    const shaping with = {
        operand == A ? create_order(call->m, permuted, seed_m) : create_order(call->k, permuted, seed_k),
        operand == A ? create_order(call->k, permuted, seed_k) : create_order(call->n, permuted, seed_n),
        calloc((size_t)weight_count + 1, sizeof(double)), calloc(POOL_SCALARS, sizeof(double))};
    gemm_status status = GEMM_SUCCESS;
    if (with.rows == NULL || with.cols == NULL || with.weights == NULL || with.buffer == NULL) {
        status = NO_HOST_MEMORY;
    } else {
        for (int64_t i = 0; i < weight_count; ++i) {
            with.weights[i] = family->weight(i);
        }
        status = upload_shaped(family, call, operand, &with);
    }
    free(with.rows);
    free(with.cols);
    free(with.weights);
    free(with.buffer);
    return status;
}

static gemm_status allocate(const workload *work, operands *x, int operand, int64_t length, int64_t lines) {
    const int64_t size = element_size(array_type(&x->plain, operand));
    const int64_t ld = length + work->pad;
    TRY(gemm_malloc(NULL, &x->memory[operand], (size_t)((ld * lines * work->batch + work->offset) * size)));
    set_array(&x->plain, operand,
              (call_array){(char *)x->memory[operand] + work->offset * size, ld, ld * lines});
    return GEMM_SUCCESS;
}

/* Makes the plain product's A or B. */
static gemm_status create_factor(const workload *work, const data_family *family, operands *x, int operand) {
    const gemm_product *plain = &x->plain;
    const int64_t extent = operand == A ? plain->m : plain->n;
    const bool along_k = operand == A ? op_transposes(plain->op_a) : !op_transposes(plain->op_b);
    TRY(allocate(work, x, operand, along_k ? plain->k : extent, along_k ? extent : plain->k));
    return family->shape != NULL ? fill_shaped(family, work->permuted, plain, operand)
                                 : fill_unstructured(plain, operand, family->draw);
}

/* Makes a rank-2k update's [B A] from its [A B]. */
static gemm_status create_exchanged_halves(const workload *work, operands *x) {
    const gemm_product *plain = &x->plain;
    const int64_t lines = op_transposes(plain->op_a) ? plain->n : 1;
    const int64_t half = plain->stride_a / lines / 2 * element_size(plain->type);
    TRY(allocate(work, x, B, plain->lda, plain->stride_a / plain->lda));
    TRY(backend_copy((char *)plain->b + half, 2 * half, plain->a, 2 * half, half, lines, NULL));
    return backend_copy((char *)plain->b, 2 * half, (const char *)plain->a + half, 2 * half, half, lines,
                        NULL);
}

gemm_status create_operands(const workload *work, operands *x) {
    const routine_description *routine = describe_routine(work->routine);
    *x = (operands){.call = call_of(work)};
    if (is_from_lapack(work->routine)) {
        return create_linear_system(work, x);
    }
    x->call.alpha = x->alpha;
    x->call.beta = x->beta;
    store_scalar(result_type(work->type), x->alpha, 0, 1);
    store_scalar(result_type(work->type), x->beta, 0, beta_of(work));
    x->plain = plain_product_of(&x->call);
    x->plain.k *= routine->products == 2 ? 2 : 1;

    /* These are the plain product's factors that hold the routine's A and B. */
    const int a = x->call.side == GEMM_RIGHT ? B : A;
    const int b = x->call.side == GEMM_RIGHT ? A : B;
    TRY(create_factor(work, has_square_factor(work->routine) ? square_factor_family(&x->call) : work->data, x,
                      a));
    if (work->data->b_is_a || !has_b(work->routine)) {
        set_array(&x->plain, B, array_of(&x->plain, A));
    } else {
        TRY(routine->products == 2 ? create_exchanged_halves(work, x)
                                   : create_factor(work, work->data, x, b));
    }
    TRY(allocate(work, x, C, work->m, work->n));
    set_array(&x->call, A, array_of(&x->plain, a));
    set_array(&x->call, B, array_of(&x->plain, routine->c_must_be_b ? C : b));
    set_array(&x->call, C, array_of(&x->plain, C));
    x->overwritten_input = routine->c_must_be_b ? array_of(&x->plain, b).data : NULL;
    return GEMM_SUCCESS;
}

gemm_status restore_input(const operands *x) {
    const gemm_product *plain = &x->plain;
    const int64_t bytes = plain->stride_c * plain->batch * element_size(plain->type);
    return x->overwritten_input != NULL
               ? backend_copy(plain->c, bytes, x->overwritten_input, bytes, bytes, 1, NULL)
               : GEMM_SUCCESS;
}

static double not_a_number(random_source *source) {
    return NAN;
}

gemm_status reset_c(const operands *x) {
    const gemm_product *call = &x->call;
    const bool reads_c = load_scalar(result_type(call->type), x->beta, 0) != 0;
    TRY(fill_unstructured(call, C, reads_c ? NULL : not_a_number));
    if (!reads_c || !has_hermitian_c(call) || type_parts(call->type) == 1) {
        return GEMM_SUCCESS;
    }
    /* The routine ignores the diagonal's imaginary parts, which the plain product would read. */
    const int64_t size = scalar_size(call->type);
    void *zeros = calloc((size_t)call->n, (size_t)size);
    if (zeros == NULL) {
        return NO_HOST_MEMORY;
    }
    gemm_status status =
        backend_copy((char *)call->c + size, (call->ldc + 1) * 2 * size, zeros, size, size, call->n, NULL);
    status = first_failure(status, backend_synchronize(NULL));
    free(zeros);
    return status;
}

void release_operands(const operands *x) {
    for (int operand = A; operand < OPERANDS; ++operand) {
        gemm_free(NULL, x->memory[operand]);
    }
    gemm_free(NULL, x->factors);
    gemm_free(NULL, x->info_and_pivots);
}
