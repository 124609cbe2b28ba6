/* The typed products. Each only gathers its arguments. */
#include "call.h"

static gemm_status multiply(gemm_context *ctx, gemm_type type, uint32_t flags, gemm_order order, gemm_op op_a,
                            gemm_op op_b, int64_t m, int64_t n, int64_t k, const void *alpha, const void *a,
                            int64_t lda, int64_t stride_a, const void *b, int64_t ldb, int64_t stride_b,
                            const void *beta, void *c, int64_t ldc, int64_t stride_c, int64_t batch) {
    const gemm_product product = {.type = type,
                                  .order = order,
                                  .op_a = op_a,
                                  .op_b = op_b,
                                  .flags = flags,
                                  .m = m,
                                  .n = n,
                                  .k = k,
                                  .alpha = alpha,
                                  .a = a,
                                  .lda = lda,
                                  .stride_a = stride_a,
                                  .b = b,
                                  .ldb = ldb,
                                  .stride_b = stride_b,
                                  .beta = beta,
                                  .c = c,
                                  .ldc = ldc,
                                  .stride_c = stride_c,
                                  .batch = batch};
    return multiply_product(ctx, &product);
}

gemm_status gemm_complex_f64(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b, int64_t m,
                             int64_t n, int64_t k, const void *alpha, const void *a, int64_t lda,
                             const void *b, int64_t ldb, const void *beta, void *c, int64_t ldc) {
    return multiply(ctx, GEMM_TYPE_COMPLEX_F64, 0, order, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0,
                    beta, c, ldc, 0, 1);
}

gemm_status gemm_complex_f64_strided_batched(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b,
                                             int64_t m, int64_t n, int64_t k, const void *alpha,
                                             const void *a, int64_t lda, int64_t stride_a, const void *b,
                                             int64_t ldb, int64_t stride_b, const void *beta, void *c,
                                             int64_t ldc, int64_t stride_c, int64_t batch) {
    return multiply(ctx, GEMM_TYPE_COMPLEX_F64, 0, order, op_a, op_b, m, n, k, alpha, a, lda, stride_a, b,
                    ldb, stride_b, beta, c, ldc, stride_c, batch);
}

gemm_status gemm_complex_f64_batched(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b,
                                     int64_t m, int64_t n, int64_t k, const void *alpha, const void *a,
                                     int64_t lda, const void *b, int64_t ldb, const void *beta, const void *c,
                                     int64_t ldc, int64_t batch) {
    return multiply(ctx, GEMM_TYPE_COMPLEX_F64, GEMM_POINTER_TABLES, order, op_a, op_b, m, n, k, alpha, a,
                    lda, 0, b, ldb, 0, beta, (void *)c, ldc, 0, batch);
}

gemm_status gemm_complex_f32(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b, int64_t m,
                             int64_t n, int64_t k, const void *alpha, const void *a, int64_t lda,
                             const void *b, int64_t ldb, const void *beta, void *c, int64_t ldc) {
    return multiply(ctx, GEMM_TYPE_COMPLEX_F32, 0, order, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0,
                    beta, c, ldc, 0, 1);
}

gemm_status gemm_complex_f32_strided_batched(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b,
                                             int64_t m, int64_t n, int64_t k, const void *alpha,
                                             const void *a, int64_t lda, int64_t stride_a, const void *b,
                                             int64_t ldb, int64_t stride_b, const void *beta, void *c,
                                             int64_t ldc, int64_t stride_c, int64_t batch) {
    return multiply(ctx, GEMM_TYPE_COMPLEX_F32, 0, order, op_a, op_b, m, n, k, alpha, a, lda, stride_a, b,
                    ldb, stride_b, beta, c, ldc, stride_c, batch);
}

gemm_status gemm_complex_f32_batched(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b,
                                     int64_t m, int64_t n, int64_t k, const void *alpha, const void *a,
                                     int64_t lda, const void *b, int64_t ldb, const void *beta, const void *c,
                                     int64_t ldc, int64_t batch) {
    return multiply(ctx, GEMM_TYPE_COMPLEX_F32, GEMM_POINTER_TABLES, order, op_a, op_b, m, n, k, alpha, a,
                    lda, 0, b, ldb, 0, beta, (void *)c, ldc, 0, batch);
}

gemm_status gemm_real_f64(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b, int64_t m,
                          int64_t n, int64_t k, const double *alpha, const double *a, int64_t lda,
                          const double *b, int64_t ldb, const double *beta, double *c, int64_t ldc) {
    return multiply(ctx, GEMM_TYPE_F64, 0, order, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c,
                    ldc, 0, 1);
}

gemm_status gemm_real_f64_strided_batched(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b,
                                          int64_t m, int64_t n, int64_t k, const double *alpha,
                                          const double *a, int64_t lda, int64_t stride_a, const double *b,
                                          int64_t ldb, int64_t stride_b, const double *beta, double *c,
                                          int64_t ldc, int64_t stride_c, int64_t batch) {
    return multiply(ctx, GEMM_TYPE_F64, 0, order, op_a, op_b, m, n, k, alpha, a, lda, stride_a, b, ldb,
                    stride_b, beta, c, ldc, stride_c, batch);
}

gemm_status gemm_real_f64_batched(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b, int64_t m,
                                  int64_t n, int64_t k, const double *alpha, const void *a, int64_t lda,
                                  const void *b, int64_t ldb, const double *beta, const void *c, int64_t ldc,
                                  int64_t batch) {
    return multiply(ctx, GEMM_TYPE_F64, GEMM_POINTER_TABLES, order, op_a, op_b, m, n, k, alpha, a, lda, 0, b,
                    ldb, 0, beta, (void *)c, ldc, 0, batch);
}

gemm_status gemm_real_f32(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b, int64_t m,
                          int64_t n, int64_t k, const float *alpha, const float *a, int64_t lda,
                          const float *b, int64_t ldb, const float *beta, float *c, int64_t ldc) {
    return multiply(ctx, GEMM_TYPE_F32, 0, order, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c,
                    ldc, 0, 1);
}

gemm_status gemm_real_f32_strided_batched(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b,
                                          int64_t m, int64_t n, int64_t k, const float *alpha, const float *a,
                                          int64_t lda, int64_t stride_a, const float *b, int64_t ldb,
                                          int64_t stride_b, const float *beta, float *c, int64_t ldc,
                                          int64_t stride_c, int64_t batch) {
    return multiply(ctx, GEMM_TYPE_F32, 0, order, op_a, op_b, m, n, k, alpha, a, lda, stride_a, b, ldb,
                    stride_b, beta, c, ldc, stride_c, batch);
}

gemm_status gemm_real_f32_batched(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b, int64_t m,
                                  int64_t n, int64_t k, const float *alpha, const void *a, int64_t lda,
                                  const void *b, int64_t ldb, const float *beta, const void *c, int64_t ldc,
                                  int64_t batch) {
    return multiply(ctx, GEMM_TYPE_F32, GEMM_POINTER_TABLES, order, op_a, op_b, m, n, k, alpha, a, lda, 0, b,
                    ldb, 0, beta, (void *)c, ldc, 0, batch);
}

gemm_status gemm_f16_f32(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b, int64_t m,
                         int64_t n, int64_t k, const float *alpha, const gemm_half *a, int64_t lda,
                         const gemm_half *b, int64_t ldb, const float *beta, float *c, int64_t ldc) {
    return multiply(ctx, GEMM_TYPE_F16, 0, order, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c,
                    ldc, 0, 1);
}

gemm_status gemm_f16_f32_strided_batched(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b,
                                         int64_t m, int64_t n, int64_t k, const float *alpha,
                                         const gemm_half *a, int64_t lda, int64_t stride_a,
                                         const gemm_half *b, int64_t ldb, int64_t stride_b, const float *beta,
                                         float *c, int64_t ldc, int64_t stride_c, int64_t batch) {
    return multiply(ctx, GEMM_TYPE_F16, 0, order, op_a, op_b, m, n, k, alpha, a, lda, stride_a, b, ldb,
                    stride_b, beta, c, ldc, stride_c, batch);
}

gemm_status gemm_f16_f32_batched(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b, int64_t m,
                                 int64_t n, int64_t k, const float *alpha, const void *a, int64_t lda,
                                 const void *b, int64_t ldb, const float *beta, const void *c, int64_t ldc,
                                 int64_t batch) {
    return multiply(ctx, GEMM_TYPE_F16, GEMM_POINTER_TABLES, order, op_a, op_b, m, n, k, alpha, a, lda, 0, b,
                    ldb, 0, beta, (void *)c, ldc, 0, batch);
}

gemm_status gemm_bf16_f32(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b, int64_t m,
                          int64_t n, int64_t k, const float *alpha, const gemm_bf16 *a, int64_t lda,
                          const gemm_bf16 *b, int64_t ldb, const float *beta, float *c, int64_t ldc) {
    return multiply(ctx, GEMM_TYPE_BF16, 0, order, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c,
                    ldc, 0, 1);
}

gemm_status gemm_bf16_f32_strided_batched(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b,
                                          int64_t m, int64_t n, int64_t k, const float *alpha,
                                          const gemm_bf16 *a, int64_t lda, int64_t stride_a,
                                          const gemm_bf16 *b, int64_t ldb, int64_t stride_b,
                                          const float *beta, float *c, int64_t ldc, int64_t stride_c,
                                          int64_t batch) {
    return multiply(ctx, GEMM_TYPE_BF16, 0, order, op_a, op_b, m, n, k, alpha, a, lda, stride_a, b, ldb,
                    stride_b, beta, c, ldc, stride_c, batch);
}

gemm_status gemm_bf16_f32_batched(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b, int64_t m,
                                  int64_t n, int64_t k, const float *alpha, const void *a, int64_t lda,
                                  const void *b, int64_t ldb, const float *beta, const void *c, int64_t ldc,
                                  int64_t batch) {
    return multiply(ctx, GEMM_TYPE_BF16, GEMM_POINTER_TABLES, order, op_a, op_b, m, n, k, alpha, a, lda, 0, b,
                    ldb, 0, beta, (void *)c, ldc, 0, batch);
}
