/* crossgemm: matrix products on NVIDIA and AMD GPUs. docs/api.md is the reference. */
#ifndef CROSSGEMM_H
#define CROSSGEMM_H

#include <crossgemm/bfloat16.h>
#include <crossgemm/half.h>
#include <stddef.h>
#include <stdint.h>

#define GEMM_VERSION_MAJOR 0
#define GEMM_VERSION_MINOR 2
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
/* Which entries of C are computed. A triangle includes the diagonal. */
typedef enum { GEMM_FULL = 0, GEMM_UPPER = 121, GEMM_LOWER = 122 } gemm_fill;
typedef enum { GEMM_NON_UNIT = 131, GEMM_UNIT = 132 } gemm_diag;
typedef enum { GEMM_LEFT = 141, GEMM_RIGHT = 142 } gemm_side;

typedef enum {
    GEMM_MATH_DEFAULT = 0,
    GEMM_MATH_NATIVE,
    GEMM_MATH_INTEGER,
    GEMM_MATH_FAST,
    GEMM_MATH_TF32,
    GEMM_MATH_NORMWISE,
    GEMM_MATH_REPRODUCIBLE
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
/* What gemm_prepare has worked out about one array, for many products to use. */
typedef struct gemm_operand gemm_operand;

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
/* NORMWISE and REPRODUCIBLE may add this much error, relative to the norms of an entry's row and column. */
GEMM_API gemm_status gemm_set_tolerance(gemm_context *ctx, double tolerance);
GEMM_API gemm_status gemm_get_tolerance(gemm_context *ctx, double *tolerance);
/* How the context's last product ran. The text lasts until the next call on the context. */
GEMM_API const char *gemm_last_method(gemm_context *ctx);
/* Waits for the last product. If it took the integer path: the most moduli that it used, and how many of C's
 * 128 x 128 tiles were rejected, and went to the native kernel. Otherwise all three are 0. */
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
 *
 * The three structs below only ever grow at their ends. Set `size` to the struct's sizeof, and leave the
 * fields that you do not use zero. */

/* The flags of a gemm_product. */
enum {
    /* a, b and c are tables of `batch` pointers, and the strides are 0. */
    GEMM_POINTER_TABLES = 1,
    /* alpha and beta are read in stream order wherever they are, as they always are in device memory. */
    GEMM_STREAM_ORDERED_SCALARS = 2,
    /* The next two are for a caller that has another way to multiply. They make the call fail, with C as it
     * was: with GEMM_OUT_OF_MEMORY, if arrays on the device would get another method for want of memory; */
    GEMM_KEEP_METHOD = 4,
    /* and with GEMM_NOT_SUPPORTED, if a capture would get allocation nodes. */
    GEMM_NO_ALLOCATION_NODES = 8,
    /* The program needs the device's memory itself, so all workspace stays within a tenth of what is free. */
    GEMM_GUEST = 16,
    /* C is one triangle of a Hermitian matrix, as in HERK: beta is real, and so is the diagonal afterwards.
     */
    GEMM_HERMITIAN_C = 32,
    /* The pivots of GETRF or GETRS are int64_t. */
    GEMM_WIDE_PIVOTS = 64,
    /* In a plain product of a complex type, A or B is a real array of that precision. Its leading dimension
     * and its stride count real numbers. */
    GEMM_REAL_A = 128,
    GEMM_REAL_B = 256
};

typedef enum {
    GEMM_ROUTINE_GEMM = 0,
    GEMM_ROUTINE_HERK,
    GEMM_ROUTINE_SYRK,
    GEMM_ROUTINE_HER2K,
    GEMM_ROUTINE_SYR2K,
    GEMM_ROUTINE_HEMM,
    GEMM_ROUTINE_SYMM,
    GEMM_ROUTINE_TRMM,
    GEMM_ROUTINE_TRSM,
    /* C = alpha A + beta C, with m, n and a batch as in a product. An lda of 0 repeats one column of A, or
       one row if A is row-major. */
    GEMM_ROUTINE_GEADD,
    /* These two write to c, which must be a. */
    GEMM_ROUTINE_GETRF,
    GEMM_ROUTINE_POTRF,
    /* In these two, A has order m, B has n columns, and c must be b. */
    GEMM_ROUTINE_GETRS,
    GEMM_ROUTINE_POTRS
} gemm_routine;

typedef struct {
    size_t size;
    gemm_type type;
    gemm_order order;
    gemm_op op_a, op_b;
    gemm_fill fill;
    uint32_t flags;
    int64_t m, n, k;
    const void *alpha;
    const void *a;
    int64_t lda, stride_a;
    const void *b;
    int64_t ldb, stride_b;
    const void *beta;
    void *c;
    int64_t ldc, stride_c;
    int64_t batch; /* 0 means one product, and is refused together with a stride or tables. */

    /* Any other routine reads the fields that are named as its function's arguments. Only TRSM and GEADD have
     * a batch. TRMM and TRSM write to c, which for TRSM must be b. A uplo, side or diag that the routine
     * lacks must be 0: a plain product asks for a triangle with `fill`. */
    gemm_routine routine;
    gemm_fill uplo;
    gemm_side side;
    gemm_diag diag;

    /* Each is NULL, or what gemm_prepare gave for a or for b. The arrays must still be given. */
    const gemm_operand *prepared_a, *prepared_b;

    /* These belong to LU and Cholesky, and must be NULL in a routine that lacks them. A solve's info gets 0.
     */
    void *pivots;
    int32_t *info;
} gemm_product;

GEMM_API gemm_status gemm_multiply(gemm_context *ctx, const gemm_product *product);
/* Runs many products at once, in any order, so none may write what another reads or writes. All have the same
 * `size`, and lie that many bytes apart. */
GEMM_API gemm_status gemm_multiply_grouped(gemm_context *ctx, const gemm_product *products, int64_t count);

/* Prepares the product's a (GEMM_LEFT) or its b (GEMM_RIGHT) for many products, on any context of the device.
 * That array must not change until the operand is released. No other array and no scalar is read. */
GEMM_API gemm_status gemm_prepare(gemm_context *ctx, const gemm_product *product, gemm_side side,
                                  gemm_operand **operand);
/* It is safe with work in flight, and may wait for the device. NULL does nothing. */
GEMM_API void gemm_release(gemm_operand *operand);

typedef enum {
    GEMM_METHOD_NONE = 0,
    GEMM_METHOD_CPU,
    GEMM_METHOD_TILED,
    GEMM_METHOD_DIRECT,
    GEMM_METHOD_3M,
    GEMM_METHOD_WARPGROUP,
    GEMM_METHOD_INTEGER,
    GEMM_METHOD_TRIANGULAR
} gemm_method;

typedef struct {
    size_t size;
    gemm_method method;
    int staged; /* An array has to be copied, so the call would wait for the stream. */
    size_t workspace_bytes;
    double seconds;
    int memory_is_short; /* With GEMM_GUEST, the product would get less workspace than it wants. */
    /* On the integer path, the time if the data proves unsuitable. For any other method, the same as
     * `seconds`. */
    double rejected_seconds;
    /* An estimate for the same call in the GPU vendor's BLAS, with arrays on the device. */
    double vendor_seconds;
} gemm_prediction;

/* How gemm_multiply would run the product under the context's settings. It waits for no stream, and reads no
 * array. If a, b and c are all NULL, they count as aligned device memory. A NULL alpha counts as 1, and beta
 * as 0.
 */
GEMM_API gemm_status gemm_query(gemm_context *ctx, const gemm_product *product, gemm_prediction *prediction);

typedef struct {
    size_t size;

    /* These describe the context's last product. */
    gemm_method method;
    int staged;
    int allocation_failed;
    int changed_c; /* After a failure, 0 means that C is as it was. */
    size_t workspace_bytes;
    int pending; /* The device has yet to decide the next three, which are 0 until then. */
    int moduli;
    int64_t tiles, native_tiles;

    /* These are totals over the context's successful products. */
    int64_t total_calls;
    double total_operations; /* A real multiply-add counts as 2, a mixed one as 4, a complex one as 8. */
    int64_t total_tiles, total_native_tiles;
    int64_t pending_calls; /* The tiles of this many are not in the totals yet. */

    /* On the integer path, zeros saved work in these tiles of the last product: some of their entries were
     * summed from lists of few terms, or else part of k was skipped. They are 0 while it is pending. */
    int64_t few_term_tiles, shortened_tiles;
    int64_t total_few_term_tiles, total_shortened_tiles;

    size_t held_bytes; /* All contexts of the device had this much workspace after their last call. */

    /* NULL, or the names of the device's kernels that failed their smoke tests, and so are not used. The text
     * lasts as long as the library. */
    const char *failed_kernels;
} gemm_report;

/* It never waits. */
GEMM_API gemm_status gemm_last_report(gemm_context *ctx, gemm_report *report);

/* The same products, with the arguments of BLAS. In a _batched call, a, b and c are tables of `batch`
 * pointers. An empty batch does nothing. */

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

/* ---- The rest of level 3, for the f32 and f64 types ----
 * The arguments are CBLAS's. With a real type, each Hermitian routine is the symmetric one. */

/* C = alpha op(A) op(A)^H + beta C, with a real alpha and beta; and the same with ^T, and any scalars. */
GEMM_API gemm_status gemm_herk(gemm_context *ctx, gemm_type type, gemm_order order, gemm_fill uplo,
                               gemm_op op_a, int64_t n, int64_t k, const void *alpha, const void *a,
                               int64_t lda, const void *beta, void *c, int64_t ldc);
GEMM_API gemm_status gemm_syrk(gemm_context *ctx, gemm_type type, gemm_order order, gemm_fill uplo,
                               gemm_op op_a, int64_t n, int64_t k, const void *alpha, const void *a,
                               int64_t lda, const void *beta, void *c, int64_t ldc);

/* C = alpha op(A) op(B)^H + conj(alpha) op(B) op(A)^H + beta C, with a real beta; and the same with ^T and
 * no conjugate. */
GEMM_API gemm_status gemm_her2k(gemm_context *ctx, gemm_type type, gemm_order order, gemm_fill uplo,
                                gemm_op op_a, int64_t n, int64_t k, const void *alpha, const void *a,
                                int64_t lda, const void *b, int64_t ldb, const void *beta, void *c,
                                int64_t ldc);
GEMM_API gemm_status gemm_syr2k(gemm_context *ctx, gemm_type type, gemm_order order, gemm_fill uplo,
                                gemm_op op_a, int64_t n, int64_t k, const void *alpha, const void *a,
                                int64_t lda, const void *b, int64_t ldb, const void *beta, void *c,
                                int64_t ldc);

/* C = alpha A B + beta C, or alpha B A + beta C, with a Hermitian or a symmetric A. */
GEMM_API gemm_status gemm_hemm(gemm_context *ctx, gemm_type type, gemm_order order, gemm_side side,
                               gemm_fill uplo, int64_t m, int64_t n, const void *alpha, const void *a,
                               int64_t lda, const void *b, int64_t ldb, const void *beta, void *c,
                               int64_t ldc);
GEMM_API gemm_status gemm_symm(gemm_context *ctx, gemm_type type, gemm_order order, gemm_side side,
                               gemm_fill uplo, int64_t m, int64_t n, const void *alpha, const void *a,
                               int64_t lda, const void *b, int64_t ldb, const void *beta, void *c,
                               int64_t ldc);

/* B = alpha op(A) B, or alpha B op(A), with a triangular A; and the same with the inverse of op(A). */
GEMM_API gemm_status gemm_trmm(gemm_context *ctx, gemm_type type, gemm_order order, gemm_side side,
                               gemm_fill uplo, gemm_op op_a, gemm_diag diag, int64_t m, int64_t n,
                               const void *alpha, const void *a, int64_t lda, void *b, int64_t ldb);
GEMM_API gemm_status gemm_trsm(gemm_context *ctx, gemm_type type, gemm_order order, gemm_side side,
                               gemm_fill uplo, gemm_op op_a, gemm_diag diag, int64_t m, int64_t n,
                               const void *alpha, const void *a, int64_t lda, void *b, int64_t ldb);

/* Many solves of one size. In the second call, a and b are tables of `batch` pointers. */
GEMM_API gemm_status gemm_trsm_strided_batched(gemm_context *ctx, gemm_type type, gemm_order order,
                                               gemm_side side, gemm_fill uplo, gemm_op op_a, gemm_diag diag,
                                               int64_t m, int64_t n, const void *alpha, const void *a,
                                               int64_t lda, int64_t stride_a, void *b, int64_t ldb,
                                               int64_t stride_b, int64_t batch);
GEMM_API gemm_status gemm_trsm_batched(gemm_context *ctx, gemm_type type, gemm_order order, gemm_side side,
                                       gemm_fill uplo, gemm_op op_a, gemm_diag diag, int64_t m, int64_t n,
                                       const void *alpha, const void *a, int64_t lda, const void *b,
                                       int64_t ldb, int64_t batch);

/* ---- LU and Cholesky, for the f32 and f64 types ----
 * The arguments are LAPACKE's, with CBLAS's enums, and the factors are stored as LAPACK stores them. Pivots
 * count from 1. `info` may be NULL. It gets 0, or else the number of the first column that failed, which is
 * no error. In device memory, both are written in stream order. */

/* A = P L U, with partial pivoting. There are min(m, n) pivots. A column fails if its pivot is exactly 0. */
GEMM_API gemm_status gemm_getrf(gemm_context *ctx, gemm_type type, gemm_order order, int64_t m, int64_t n,
                                void *a, int64_t lda, int32_t *pivots, int32_t *info);
/* B = op(A)^-1 B, from those factors. */
GEMM_API gemm_status gemm_getrs(gemm_context *ctx, gemm_type type, gemm_order order, gemm_op op_a, int64_t n,
                                int64_t nrhs, const void *a, int64_t lda, const int32_t *pivots, void *b,
                                int64_t ldb);

/* A = L L^H or U^H U, in one triangle of a Hermitian A. Column j fails if the first j rows and columns are
 * not positive definite. */
GEMM_API gemm_status gemm_potrf(gemm_context *ctx, gemm_type type, gemm_order order, gemm_fill uplo,
                                int64_t n, void *a, int64_t lda, int32_t *info);
/* B = A^-1 B, from that factor. */
GEMM_API gemm_status gemm_potrs(gemm_context *ctx, gemm_type type, gemm_order order, gemm_fill uplo,
                                int64_t n, int64_t nrhs, const void *a, int64_t lda, void *b, int64_t ldb);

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
