/* LU, Cholesky and their solves. Each only gathers its arguments. */
#include "call.h"

static gemm_status factor(gemm_context *ctx, gemm_product product, void *a, int64_t lda) {
    product.a = product.c = a;
    product.lda = product.ldc = lda;
    product.batch = 1;
    return multiply_product(ctx, &product);
}

/* A gemm_product has other names for these two sizes, so they are checked here. */
static gemm_status solve(gemm_context *ctx, gemm_product product, int64_t n, int64_t nrhs, void *b,
                         int64_t ldb) {
    gemm_status status = check_count("n", n);
    status = status == GEMM_SUCCESS ? check_count("nrhs", nrhs) : status;
    product.m = n;
    product.n = nrhs;
    product.b = product.c = b;
    product.ldb = product.ldc = ldb;
    product.batch = 1;
    return status == GEMM_SUCCESS ? multiply_product(ctx, &product) : refuse_call(ctx, status);
}

gemm_status gemm_getrf(gemm_context *ctx, gemm_type type, gemm_order order, int64_t m, int64_t n, void *a,
                       int64_t lda, int32_t *pivots, int32_t *info) {
    const gemm_product product = {.routine = GEMM_ROUTINE_GETRF,
                                  .type = type,
                                  .order = order,
                                  .m = m,
                                  .n = n,
                                  .pivots = pivots,
                                  .info = info};
    return factor(ctx, product, a, lda);
}

gemm_status gemm_getrs(gemm_context *ctx, gemm_type type, gemm_order order, gemm_op op_a, int64_t n,
                       int64_t nrhs, const void *a, int64_t lda, const int32_t *pivots, void *b,
                       int64_t ldb) {
    const gemm_product product = {.routine = GEMM_ROUTINE_GETRS,
                                  .type = type,
                                  .order = order,
                                  .op_a = op_a,
                                  .a = a,
                                  .lda = lda,
                                  .pivots = (void *)pivots};
    return solve(ctx, product, n, nrhs, b, ldb);
}

gemm_status gemm_potrf(gemm_context *ctx, gemm_type type, gemm_order order, gemm_fill uplo, int64_t n,
                       void *a, int64_t lda, int32_t *info) {
    const gemm_product product = {
        .routine = GEMM_ROUTINE_POTRF, .type = type, .order = order, .uplo = uplo, .n = n, .info = info};
    return factor(ctx, product, a, lda);
}

gemm_status gemm_potrs(gemm_context *ctx, gemm_type type, gemm_order order, gemm_fill uplo, int64_t n,
                       int64_t nrhs, const void *a, int64_t lda, void *b, int64_t ldb) {
    const gemm_product product = {
        .routine = GEMM_ROUTINE_POTRS, .type = type, .order = order, .uplo = uplo, .a = a, .lda = lda};
    return solve(ctx, product, n, nrhs, b, ldb);
}
