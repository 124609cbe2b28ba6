#include "operands.h"

#include "core/error.h"
#include "core/sizes.h"
#include "core/types.h"
#include "random.h"
#include "run/backend.h"

#include <math.h>
#include <stdlib.h>

/* Drawing billions of numbers would take minutes, so a larger array is random windows of this many. */
enum { POOL_SCALARS = 1 << 20 };

typedef struct {
    gemm_type type;
    data_kind data;
    bool nan;
    int operand;
    int64_t k, k_step; /* for inner scaling: the position along k advances every k_step scalars */
    int k_sign;
} filling;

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

static double draw(const filling *how, random_source *source, int64_t index) {
    if (how->nan) {
        return NAN;
    }
    const double normal =
        how->data == DATA_NORMAL ? normal_number(how->operand, index) : random_normal(source);
    if (how->data == DATA_INNER_SCALED) {
        random_source of_k = {(uint64_t)(index / how->k_step % how->k)};
        return ldexp(normal, how->k_sign * (int)random_between(&of_k, -30, 30));
    }
    return how->data == DATA_LOGNORMAL2 ? normal * exp(2 * random_normal(source)) : normal;
}

static gemm_status fill(const void *array, int64_t elements, filling how) {
    const int64_t size = scalar_size(how.type);
    const int64_t scalars = elements * type_parts(how.type);
    const int64_t pool = how.data == DATA_INNER_SCALED ? scalars : min64(scalars, POOL_SCALARS);
    void *host = malloc((size_t)(pool * size));
    if (host == NULL) {
        return FAIL(GEMM_OUT_OF_MEMORY, "no host memory for the data");
    }
    random_source source = {(uint64_t)how.operand + 1};
    for (int64_t i = 0; i < pool; ++i) {
        store_scalar(how.type, host, i, draw(&how, &source, i));
    }
    char *device = (char *)array;
    gemm_status status = gemm_copy(NULL, device, host, (size_t)(pool * size));
    free(host);
    for (int64_t done = pool; status == GEMM_SUCCESS && done < scalars; done += pool / 2) {
        const int64_t bytes = min64(pool / 2, scalars - done) * size;
        status = backend_copy(device + done * size, bytes,
                              device + random_between(&source, 0, pool / 2) * size, bytes, bytes, 1, NULL);
    }
    return first_failure(status, gemm_synchronize(NULL));
}

static gemm_status allocate(gemm_product *call, int operand, gemm_type type, int64_t length, int64_t lines,
                            int64_t batch) {
    void *memory;
    TRY(gemm_malloc(NULL, &memory, (size_t)(length * lines * batch * element_size(type))));
    set_array(call, operand, (call_array){memory, length, length * lines});
    return GEMM_SUCCESS;
}

static gemm_status create_factor(const bench_row *row, gemm_product *call, int operand, int64_t extent,
                                 bool along_k) {
    TRY(allocate(call, operand, row->type, along_k ? row->k : extent, along_k ? extent : row->k, row->batch));
    const int64_t k_step = (along_k ? 1 : extent) * type_parts(row->type);
    const call_array array = array_of(call, operand);
    return fill(array.data, array.stride * row->batch,
                (filling){row->type, row->data, false, operand, row->k, k_step, operand == A ? 1 : -1});
}

gemm_status create_operands(const bench_row *row, operands *x) {
    *x = (operands){.call = {.size = sizeof x->call,
                             .type = row->type,
                             .order = GEMM_COL_MAJOR,
                             .op_a = row->op_a,
                             .op_b = row->op_b,
                             .fill = row->fill,
                             .m = row->m,
                             .n = row->n,
                             .k = row->k,
                             .alpha = x->alpha,
                             .beta = x->beta,
                             .batch = row->batch}};
    store_scalar(result_type(row->type), x->alpha, 0, 1);
    store_scalar(result_type(row->type), x->beta, 0, row->beta);
    TRY(create_factor(row, &x->call, A, row->m, op_transposes(row->op_a)));
    TRY(create_factor(row, &x->call, B, row->n, !op_transposes(row->op_b)));
    return allocate(&x->call, C, result_type(row->type), row->m, row->n, row->batch);
}

gemm_status reset_c(const operands *x) {
    const gemm_type type = result_type(x->call.type);
    return fill(x->call.c, x->call.stride_c * x->call.batch,
                (filling){.type = type, .nan = load_scalar(type, x->beta, 0) == 0, .operand = C});
}

void release_operands(const operands *x) {
    gemm_free(NULL, (void *)x->call.a);
    gemm_free(NULL, (void *)x->call.b);
    gemm_free(NULL, x->call.c);
}
