/* crossgemm: matrix products on NVIDIA and AMD GPUs. docs/api.md is the reference. */
#ifndef CROSSGEMM_H
#define CROSSGEMM_H

#include <crossgemm/bfloat16.h>
#include <crossgemm/half.h>
#include <stddef.h>
#include <stdint.h>

#define GEMM_VERSION_MAJOR 0
#define GEMM_VERSION_MINOR 1
#define GEMM_VERSION_PATCH 0

#define GEMM_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    GEMM_SUCCESS = 0,
    GEMM_INVALID_ARGUMENT,
    GEMM_NO_DEVICE,
    GEMM_OUT_OF_MEMORY,
    GEMM_NOT_SUPPORTED,
    GEMM_DEVICE_ERROR
} gemm_status;

typedef enum { GEMM_ROW_MAJOR = 101, GEMM_COL_MAJOR = 102 } gemm_order;
typedef enum { GEMM_NO_TRANS = 111, GEMM_TRANS = 112, GEMM_CONJ_TRANS = 113, GEMM_CONJ = 114 } gemm_op;

typedef enum {
    GEMM_MATH_DEFAULT = 0,
    GEMM_MATH_NATIVE,
    GEMM_MATH_INTEGER,
    GEMM_MATH_FAST,
    GEMM_MATH_TF32
} gemm_math;

/* An element type. A product is named by the type of A and B, so only the first six name one. */
typedef enum {
    GEMM_TYPE_COMPLEX_F64 = 0,
    GEMM_TYPE_COMPLEX_F32,
    GEMM_TYPE_F64,
    GEMM_TYPE_F32,
    GEMM_TYPE_F16,
    GEMM_TYPE_BF16,
    GEMM_TYPE_I16,
    GEMM_TYPE_U16,
    GEMM_TYPE_I32,
    GEMM_TYPE_U32,
    GEMM_TYPE_I64,
    GEMM_TYPE_U64
} gemm_type;

/* Serves one thread at a time. NULL is the default context of this thread and the current device. */
typedef struct gemm_context gemm_context;

/* ---- Library and devices ---- */

GEMM_API const char *gemm_version(void);
GEMM_API const char *gemm_backend(void); /* "cuda", "hip" or "cpu" */
GEMM_API const char *gemm_status_text(gemm_status status);
GEMM_API const char *gemm_last_error(void); /* why this thread's last failed call failed */
GEMM_API gemm_status gemm_device_count(int *count);
/* The text lasts as long as the process. */
GEMM_API gemm_status gemm_device_description(int device, const char **description);

/* ---- Contexts ---- */

GEMM_API gemm_status gemm_create(gemm_context **ctx, int device); /* -1: the current device */
GEMM_API void gemm_destroy(gemm_context *ctx);
GEMM_API gemm_status gemm_synchronize(gemm_context *ctx);
GEMM_API gemm_status gemm_get_device(gemm_context *ctx, int *device);
GEMM_API gemm_status gemm_set_stream(gemm_context *ctx, void *stream); /* cudaStream_t or hipStream_t */
GEMM_API gemm_status gemm_get_stream(gemm_context *ctx, void **stream);
GEMM_API gemm_status gemm_set_math(gemm_context *ctx, gemm_math math);
GEMM_API gemm_status gemm_get_math(gemm_context *ctx, gemm_math *math);
/* How the context's last product ran. The text lasts until the next call on the context. */
GEMM_API const char *gemm_last_method(gemm_context *ctx);
/* Waits for the last product. If it took the integer path: the most moduli that it used, and how many of C's
 * 128 x 128 tiles went to the native kernel. Otherwise all three are 0. */
GEMM_API gemm_status gemm_last_integer_report(gemm_context *ctx, int *moduli, int64_t *native_tiles,
                                              int64_t *tiles);

/* ---- Workspace ---- */

GEMM_API gemm_status gemm_set_workspace_limit(gemm_context *ctx, size_t bytes); /* 0: use no workspace */
GEMM_API gemm_status gemm_get_workspace_limit(gemm_context *ctx, size_t *bytes);
/* Lends device memory for use in place of the library's pool. NULL returns to the pool. */
GEMM_API gemm_status gemm_set_workspace(gemm_context *ctx, void *memory, size_t bytes);
/* The most workspace that such a product of device operands would use under the context's settings. */
GEMM_API gemm_status gemm_workspace_size(gemm_context *ctx, gemm_type type, gemm_order order, gemm_op op_a,
                                         gemm_op op_b, int64_t m, int64_t n, int64_t k, int64_t batch,
                                         size_t *bytes);

/* ---- Device memory ---- */

GEMM_API gemm_status gemm_malloc(gemm_context *ctx, void **memory, size_t bytes);
GEMM_API gemm_status gemm_free(gemm_context *ctx, void *memory);
/* Copies in any direction, after earlier work on the stream, and returns when the copy is complete. */
GEMM_API gemm_status gemm_copy(gemm_context *ctx, void *to, const void *from, size_t bytes);

/* Converts `count` elements as <crossgemm/half.h> and <crossgemm/bfloat16.h> do. */
GEMM_API gemm_status gemm_convert(gemm_context *ctx, gemm_type to_type, void *to, gemm_type from_type,
                                  const void *from, int64_t count, gemm_rounding rounding);

/* ---- Products: C = alpha op_a(A) op_b(B) + beta C ----
 * Complex numbers are interleaved: real, imaginary. Batch strides count elements.
 * In a _batched call, a, b and c are tables of `batch` pointers. */

GEMM_API gemm_status gemm_complex_f64(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b,
                                      int64_t m, int64_t n, int64_t k, const void *alpha, const void *a,
                                      int64_t lda, const void *b, int64_t ldb, const void *beta, void *c,
                                      int64_t ldc);
GEMM_API gemm_status gemm_complex_f64_strided_batched(gemm_context *ctx, gemm_order order, gemm_op op_a,
                                                      gemm_op op_b, int64_t m, int64_t n, int64_t k,
                                                      const void *alpha, const void *a, int64_t lda,
                                                      int64_t stride_a, const void *b, int64_t ldb,
                                                      int64_t stride_b, const void *beta, void *c,
                                                      int64_t ldc, int64_t stride_c, int64_t batch);
GEMM_API gemm_status gemm_complex_f64_batched(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b,
                                              int64_t m, int64_t n, int64_t k, const void *alpha,
                                              const void *a, int64_t lda, const void *b, int64_t ldb,
                                              const void *beta, const void *c, int64_t ldc, int64_t batch);

GEMM_API gemm_status gemm_complex_f32(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b,
                                      int64_t m, int64_t n, int64_t k, const void *alpha, const void *a,
                                      int64_t lda, const void *b, int64_t ldb, const void *beta, void *c,
                                      int64_t ldc);
GEMM_API gemm_status gemm_complex_f32_strided_batched(gemm_context *ctx, gemm_order order, gemm_op op_a,
                                                      gemm_op op_b, int64_t m, int64_t n, int64_t k,
                                                      const void *alpha, const void *a, int64_t lda,
                                                      int64_t stride_a, const void *b, int64_t ldb,
                                                      int64_t stride_b, const void *beta, void *c,
                                                      int64_t ldc, int64_t stride_c, int64_t batch);
GEMM_API gemm_status gemm_complex_f32_batched(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b,
                                              int64_t m, int64_t n, int64_t k, const void *alpha,
                                              const void *a, int64_t lda, const void *b, int64_t ldb,
                                              const void *beta, const void *c, int64_t ldc, int64_t batch);

GEMM_API gemm_status gemm_real_f64(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b, int64_t m,
                                   int64_t n, int64_t k, const double *alpha, const double *a, int64_t lda,
                                   const double *b, int64_t ldb, const double *beta, double *c, int64_t ldc);
GEMM_API gemm_status gemm_real_f64_strided_batched(gemm_context *ctx, gemm_order order, gemm_op op_a,
                                                   gemm_op op_b, int64_t m, int64_t n, int64_t k,
                                                   const double *alpha, const double *a, int64_t lda,
                                                   int64_t stride_a, const double *b, int64_t ldb,
                                                   int64_t stride_b, const double *beta, double *c,
                                                   int64_t ldc, int64_t stride_c, int64_t batch);
GEMM_API gemm_status gemm_real_f64_batched(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b,
                                           int64_t m, int64_t n, int64_t k, const double *alpha,
                                           const void *a, int64_t lda, const void *b, int64_t ldb,
                                           const double *beta, const void *c, int64_t ldc, int64_t batch);

GEMM_API gemm_status gemm_real_f32(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b, int64_t m,
                                   int64_t n, int64_t k, const float *alpha, const float *a, int64_t lda,
                                   const float *b, int64_t ldb, const float *beta, float *c, int64_t ldc);
GEMM_API gemm_status gemm_real_f32_strided_batched(gemm_context *ctx, gemm_order order, gemm_op op_a,
                                                   gemm_op op_b, int64_t m, int64_t n, int64_t k,
                                                   const float *alpha, const float *a, int64_t lda,
                                                   int64_t stride_a, const float *b, int64_t ldb,
                                                   int64_t stride_b, const float *beta, float *c, int64_t ldc,
                                                   int64_t stride_c, int64_t batch);
GEMM_API gemm_status gemm_real_f32_batched(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b,
                                           int64_t m, int64_t n, int64_t k, const float *alpha, const void *a,
                                           int64_t lda, const void *b, int64_t ldb, const float *beta,
                                           const void *c, int64_t ldc, int64_t batch);

GEMM_API gemm_status gemm_f16_f32(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b, int64_t m,
                                  int64_t n, int64_t k, const float *alpha, const gemm_half *a, int64_t lda,
                                  const gemm_half *b, int64_t ldb, const float *beta, float *c, int64_t ldc);
GEMM_API gemm_status gemm_f16_f32_strided_batched(gemm_context *ctx, gemm_order order, gemm_op op_a,
                                                  gemm_op op_b, int64_t m, int64_t n, int64_t k,
                                                  const float *alpha, const gemm_half *a, int64_t lda,
                                                  int64_t stride_a, const gemm_half *b, int64_t ldb,
                                                  int64_t stride_b, const float *beta, float *c, int64_t ldc,
                                                  int64_t stride_c, int64_t batch);
GEMM_API gemm_status gemm_f16_f32_batched(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b,
                                          int64_t m, int64_t n, int64_t k, const float *alpha, const void *a,
                                          int64_t lda, const void *b, int64_t ldb, const float *beta,
                                          const void *c, int64_t ldc, int64_t batch);

GEMM_API gemm_status gemm_bf16_f32(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b, int64_t m,
                                   int64_t n, int64_t k, const float *alpha, const gemm_bf16 *a, int64_t lda,
                                   const gemm_bf16 *b, int64_t ldb, const float *beta, float *c, int64_t ldc);
GEMM_API gemm_status gemm_bf16_f32_strided_batched(gemm_context *ctx, gemm_order order, gemm_op op_a,
                                                   gemm_op op_b, int64_t m, int64_t n, int64_t k,
                                                   const float *alpha, const gemm_bf16 *a, int64_t lda,
                                                   int64_t stride_a, const gemm_bf16 *b, int64_t ldb,
                                                   int64_t stride_b, const float *beta, float *c, int64_t ldc,
                                                   int64_t stride_c, int64_t batch);
GEMM_API gemm_status gemm_bf16_f32_batched(gemm_context *ctx, gemm_order order, gemm_op op_a, gemm_op op_b,
                                           int64_t m, int64_t n, int64_t k, const float *alpha, const void *a,
                                           int64_t lda, const void *b, int64_t ldb, const float *beta,
                                           const void *c, int64_t ldc, int64_t batch);

/* ---- Host reference ---- */

/* The product in long double, from host arrays, for checking results; C is only read.
 * `result` and `sums` each receive m by n entries, packed in `order`, two numbers an entry for complex types.
 * `sums` (optional) is the sum of the magnitudes of the real products in each part of op_a(A) op_b(B). */
GEMM_API gemm_status gemm_reference(gemm_type type, gemm_order order, gemm_op op_a, gemm_op op_b, int64_t m,
                                    int64_t n, int64_t k, const void *alpha, const void *a, int64_t lda,
                                    const void *b, int64_t ldb, const void *beta, const void *c, int64_t ldc,
                                    long double *result, long double *sums);

#ifdef __cplusplus
}
#endif

#endif
