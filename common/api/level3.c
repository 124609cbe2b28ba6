/* The routines of level 3 other than the product. Each only gathers its arguments. */
#include "call.h"

static gemm_status update(gemm_context *ctx, gemm_routine routine, gemm_type type, gemm_order order,
                          gemm_fill uplo, gemm_op op_a, int64_t n, int64_t k, const void *alpha,
                          const void *a, int64_t lda, const void *b, int64_t ldb, const void *beta, void *c,
                          int64_t ldc) {
    const gemm_product product = {.routine = routine,
                                  .type = type,
                                  .order = order,
                                  .uplo = uplo,
                                  .op_a = op_a,
                                  .n = n,
                                  .k = k,
                                  .alpha = alpha,
                                  .a = a,
                                  .lda = lda,
                                  .b = b,
                                  .ldb = ldb,
                                  .beta = beta,
                                  .c = c,
                                  .ldc = ldc,
                                  .batch = 1};
    return multiply_product(ctx, &product);
}

static gemm_status apply_square(gemm_context *ctx, gemm_routine routine, gemm_type type, gemm_order order,
                                gemm_side side, gemm_fill uplo, gemm_op op_a, gemm_diag diag, int64_t m,
                                int64_t n, const void *alpha, const void *a, int64_t lda, const void *b,
                                int64_t ldb, const void *beta, void *c, int64_t ldc) {
    const gemm_product product = {.routine = routine,
                                  .type = type,
                                  .order = order,
                                  .side = side,
                                  .uplo = uplo,
                                  .op_a = op_a,
                                  .diag = diag,
                                  .m = m,
                                  .n = n,
                                  .alpha = alpha,
                                  .a = a,
                                  .lda = lda,
                                  .b = b,
                                  .ldb = ldb,
                                  .beta = beta,
                                  .c = c,
                                  .ldc = ldc,
                                  .batch = 1};
    return multiply_product(ctx, &product);
}

gemm_status gemm_herk(gemm_context *ctx, gemm_type type, gemm_order order, gemm_fill uplo, gemm_op op_a,
                      int64_t n, int64_t k, const void *alpha, const void *a, int64_t lda, const void *beta,
                      void *c, int64_t ldc) {
    return update(ctx, GEMM_ROUTINE_HERK, type, order, uplo, op_a, n, k, alpha, a, lda, NULL, 0, beta, c,
                  ldc);
}

gemm_status gemm_syrk(gemm_context *ctx, gemm_type type, gemm_order order, gemm_fill uplo, gemm_op op_a,
                      int64_t n, int64_t k, const void *alpha, const void *a, int64_t lda, const void *beta,
                      void *c, int64_t ldc) {
    return update(ctx, GEMM_ROUTINE_SYRK, type, order, uplo, op_a, n, k, alpha, a, lda, NULL, 0, beta, c,
                  ldc);
}

gemm_status gemm_her2k(gemm_context *ctx, gemm_type type, gemm_order order, gemm_fill uplo, gemm_op op_a,
                       int64_t n, int64_t k, const void *alpha, const void *a, int64_t lda, const void *b,
                       int64_t ldb, const void *beta, void *c, int64_t ldc) {
    return update(ctx, GEMM_ROUTINE_HER2K, type, order, uplo, op_a, n, k, alpha, a, lda, b, ldb, beta, c,
                  ldc);
}

gemm_status gemm_syr2k(gemm_context *ctx, gemm_type type, gemm_order order, gemm_fill uplo, gemm_op op_a,
                       int64_t n, int64_t k, const void *alpha, const void *a, int64_t lda, const void *b,
                       int64_t ldb, const void *beta, void *c, int64_t ldc) {
    return update(ctx, GEMM_ROUTINE_SYR2K, type, order, uplo, op_a, n, k, alpha, a, lda, b, ldb, beta, c,
                  ldc);
}

gemm_status gemm_hemm(gemm_context *ctx, gemm_type type, gemm_order order, gemm_side side, gemm_fill uplo,
                      int64_t m, int64_t n, const void *alpha, const void *a, int64_t lda, const void *b,
                      int64_t ldb, const void *beta, void *c, int64_t ldc) {
    return apply_square(ctx, GEMM_ROUTINE_HEMM, type, order, side, uplo, GEMM_NO_TRANS, (gemm_diag)0, m, n,
                        alpha, a, lda, b, ldb, beta, c, ldc);
}

gemm_status gemm_symm(gemm_context *ctx, gemm_type type, gemm_order order, gemm_side side, gemm_fill uplo,
                      int64_t m, int64_t n, const void *alpha, const void *a, int64_t lda, const void *b,
                      int64_t ldb, const void *beta, void *c, int64_t ldc) {
    return apply_square(ctx, GEMM_ROUTINE_SYMM, type, order, side, uplo, GEMM_NO_TRANS, (gemm_diag)0, m, n,
                        alpha, a, lda, b, ldb, beta, c, ldc);
}

gemm_status gemm_trmm(gemm_context *ctx, gemm_type type, gemm_order order, gemm_side side, gemm_fill uplo,
                      gemm_op op_a, gemm_diag diag, int64_t m, int64_t n, const void *alpha, const void *a,
                      int64_t lda, void *b, int64_t ldb) {
    return apply_square(ctx, GEMM_ROUTINE_TRMM, type, order, side, uplo, op_a, diag, m, n, alpha, a, lda, b,
                        ldb, NULL, b, ldb);
}

gemm_status gemm_trsm(gemm_context *ctx, gemm_type type, gemm_order order, gemm_side side, gemm_fill uplo,
                      gemm_op op_a, gemm_diag diag, int64_t m, int64_t n, const void *alpha, const void *a,
                      int64_t lda, void *b, int64_t ldb) {
    return apply_square(ctx, GEMM_ROUTINE_TRSM, type, order, side, uplo, op_a, diag, m, n, alpha, a, lda, b,
                        ldb, NULL, b, ldb);
}

static gemm_status solve_batch(gemm_context *ctx, uint32_t flags, gemm_type type, gemm_order order,
                               gemm_side side, gemm_fill uplo, gemm_op op_a, gemm_diag diag, int64_t m,
                               int64_t n, const void *alpha, const void *a, int64_t lda, int64_t stride_a,
                               void *b, int64_t ldb, int64_t stride_b, int64_t batch) {
    const gemm_product product = {.routine = GEMM_ROUTINE_TRSM,
                                  .flags = flags,
                                  .type = type,
                                  .order = order,
                                  .side = side,
                                  .uplo = uplo,
                                  .op_a = op_a,
                                  .diag = diag,
                                  .m = m,
                                  .n = n,
                                  .alpha = alpha,
                                  .a = a,
                                  .lda = lda,
                                  .stride_a = stride_a,
                                  .b = b,
                                  .ldb = ldb,
                                  .stride_b = stride_b,
                                  .c = b,
                                  .ldc = ldb,
                                  .stride_c = stride_b,
                                  .batch = batch};
    return multiply_product(ctx, &product);
}

gemm_status gemm_trsm_strided_batched(gemm_context *ctx, gemm_type type, gemm_order order, gemm_side side,
                                      gemm_fill uplo, gemm_op op_a, gemm_diag diag, int64_t m, int64_t n,
                                      const void *alpha, const void *a, int64_t lda, int64_t stride_a,
                                      void *b, int64_t ldb, int64_t stride_b, int64_t batch) {
    return solve_batch(ctx, 0, type, order, side, uplo, op_a, diag, m, n, alpha, a, lda, stride_a, b, ldb,
                       stride_b, batch);
}

gemm_status gemm_trsm_batched(gemm_context *ctx, gemm_type type, gemm_order order, gemm_side side,
                              gemm_fill uplo, gemm_op op_a, gemm_diag diag, int64_t m, int64_t n,
                              const void *alpha, const void *a, int64_t lda, const void *b, int64_t ldb,
                              int64_t batch) {
    return solve_batch(ctx, GEMM_POINTER_TABLES, type, order, side, uplo, op_a, diag, m, n, alpha, a, lda, 0,
                       (void *)b, ldb, 0, batch);
}
