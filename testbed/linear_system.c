#include "linear_system.h"

#include "core/error.h"
#include "core/routines.h"
#include "core/sizes.h"
#include "run/backend.h"

static gemm_status make_positive_definite(operands *x) {
    const gemm_product *plain = &x->plain;
    const int64_t n = plain->m;
    double two[2] = {0};
    store_scalar(plain->type, two, 0, 2);
    void *g = x->memory[A];
    TRY(gemm_malloc(NULL, &x->memory[A], (size_t)(n * n * element_size(plain->type))));
    x->plain.a = x->memory[A];
    const gemm_product gram = {
        sizeof gram, plain->type, GEMM_COL_MAJOR,  GEMM_NO_TRANS,     GEMM_CONJ_TRANS, .m = n,
        .n = n,      .k = n,      .batch = 1,      .alpha = x->alpha, .a = g,          .lda = n,
        .b = g,      .ldb = n,    .beta = x->beta, .c = x->memory[A], .ldc = n};
    /* The diagonal is one row of a matrix whose leading dimension is larger by 1. Doubling it outweighs any
     * rounding error, and adding 1 makes up for a row of zeros. */
    const gemm_product diagonal = {
        sizeof diagonal, plain->type, GEMM_COL_MAJOR,    .routine = GEMM_ROUTINE_GEADD,
        .m = 1,          .n = n,      .batch = 1,        .alpha = x->alpha,
        .a = x->alpha,   .beta = two, .c = x->memory[A], .ldc = n + 1};
    gemm_status status = gemm_multiply(NULL, &gram);
    status = status == GEMM_SUCCESS ? gemm_multiply(NULL, &diagonal) : status;
    return first_failure(status, gemm_free(NULL, g));
}

/* A large array repeats windows of one pool of numbers, so a few of its columns are equal, and it is
 * singular. Copying the first column to the diagonal makes them differ. */
static gemm_status make_columns_differ(const operands *x) {
    const gemm_product *plain = &x->plain;
    const int64_t size = element_size(plain->type);
    const int64_t pitch = (plain->lda + 1) * size;
    const int64_t count = min64(plain->m, plain->k) - 1;
    char *first = (char *)plain->a;
    TRY(count > 0 ? backend_copy(first + pitch, pitch, first + size, size, size, count, NULL) : GEMM_SUCCESS);
    return backend_synchronize(NULL);
}

static gemm_status factor_for_solve(const workload *work, operands *x) {
    gemm_product *call = &x->call;
    const size_t bytes = (size_t)(call->m * call->m * element_size(call->type));
    TRY(gemm_malloc(NULL, &x->factors, bytes));
    TRY(gemm_copy(NULL, x->factors, x->plain.a, bytes));
    call->a = x->factors;
    int32_t info;
    TRY(call->pivots != NULL
            ? gemm_getrf(NULL, call->type, GEMM_COL_MAJOR, call->m, call->m, x->factors, call->m,
                         call->pivots, &info)
            : gemm_potrf(NULL, call->type, GEMM_COL_MAJOR, call->uplo, call->m, x->factors, call->m, &info));
    return info == 0 ? GEMM_SUCCESS : INVALID("data = %s makes a singular matrix", work->data->name);
}

gemm_status create_linear_system(const workload *work, operands *x) {
    /* A sum has the arrays that a factorisation needs, and a product those of a solve. */
    workload arrays = *work;
    arrays.routine = takes_factors(work->routine) ? GEMM_ROUTINE_GEMM : GEMM_ROUTINE_GEADD;
    arrays.op_a = arrays.op_b = GEMM_NO_TRANS;
    arrays.fill = GEMM_FULL;
    TRY(create_operands(&arrays, x));
    const bool has_pivots = describe_routine(work->routine)->has_pivots;
    TRY(work->data->shape == NULL ? make_columns_differ(x) : GEMM_SUCCESS);
    TRY(has_pivots ? GEMM_SUCCESS : make_positive_definite(x));

    x->call = call_of(work);
    for (int operand = A; operand < OPERANDS; ++operand) {
        set_array(&x->call, operand, array_of(&x->plain, C));
    }
    x->overwritten_input = takes_factors(work->routine) ? x->plain.b : x->plain.a;
    TRY(gemm_malloc(NULL, (void **)&x->info_and_pivots, (size_t)(1 + work->m) * sizeof(int32_t)));
    x->call.info = x->info_and_pivots;
    x->call.pivots = has_pivots ? x->info_and_pivots + 1 : NULL;
    return takes_factors(work->routine) ? factor_for_solve(work, x) : GEMM_SUCCESS;
}
