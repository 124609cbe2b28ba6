#include "peer.h"

#include <cublasXt.h>
#include <cublas_v2.h>
#include <stdlib.h>

static gemm_status check(cublasStatus_t status) {
    return status == CUBLAS_STATUS_SUCCESS
               ? GEMM_SUCCESS
               : FAIL(GEMM_DEVICE_ERROR, "cuBLAS: %s", cublasGetStatusString(status));
}

static cublasOperation_t operation(gemm_op op) {
    return op == GEMM_NO_TRANS ? CUBLAS_OP_N : op == GEMM_TRANS ? CUBLAS_OP_T : CUBLAS_OP_C;
}

/* These are the calls that a user of cuBLAS would make: the type's own function where there is one. */
#define GEMM(name)                                                                                           \
    (x->batch == 1 ? cublas##name##_64(handle, op, op_b, x->m, x->n, x->k, x->alpha, x->a, x->lda, x->b,     \
                                       x->ldb, x->beta, x->c, x->ldc)                                        \
                   : cublas##name##StridedBatched_64(handle, op, op_b, x->m, x->n, x->k, x->alpha, x->a,     \
                                                     x->lda, x->stride_a, x->b, x->ldb, x->stride_b,         \
                                                     x->beta, x->c, x->ldc, x->stride_c, x->batch))
#define RANK_K(name)                                                                                         \
    cublas##name##_64(handle, uplo, op, x->n, x->k, x->alpha, x->a, x->lda, x->beta, x->c, x->ldc)
#define RANK_2K(name)                                                                                        \
    cublas##name##_64(handle, uplo, op, x->n, x->k, x->alpha, x->a, x->lda, x->b, x->ldb, x->beta, x->c,     \
                      x->ldc)
#define SYMM(name)                                                                                           \
    cublas##name##_64(handle, side, uplo, x->m, x->n, x->alpha, x->a, x->lda, x->b, x->ldb, x->beta, x->c,   \
                      x->ldc)
#define TRMM(name)                                                                                           \
    cublas##name##_64(handle, side, uplo, op, diag, x->m, x->n, x->alpha, x->a, x->lda, x->b, x->ldb, x->c,  \
                      x->ldc)
#define TRSM(name)                                                                                           \
    (x->batch == 1                                                                                           \
         ? cublas##name##_64(handle, side, uplo, op, diag, x->m, x->n, x->alpha, x->a, x->lda, x->c, x->ldc) \
         : cublas##name##Batched_64(handle, side, uplo, op, diag, x->m, x->n, x->alpha, tables, x->lda,      \
                                    (void *)((void **)tables + x->batch), x->ldc, x->batch))

/* cuBLAS solves a batch only through tables of pointers. Those of A and then those of C are kept on the
 * device for as long as the same call is repeated. */
static void *tables;

static gemm_status make_tables(const gemm_product *x) {
    static int64_t made_for[5];
    const int64_t size = element_size(x->type);
    const int64_t key[] = {(intptr_t)x->a, (intptr_t)x->c, x->stride_a * size, x->stride_c * size, x->batch};
    if (memcmp(made_for, key, sizeof key) == 0) {
        return GEMM_SUCCESS;
    }
    const size_t bytes = 2 * (size_t)x->batch * sizeof(void *);
    TRY(gemm_free(NULL, tables));
    TRY(gemm_malloc(NULL, &tables, bytes));
    const char **entries = malloc(bytes);
    if (entries == NULL) {
        return FAIL(GEMM_OUT_OF_MEMORY, "no host memory for the tables");
    }
    for (int64_t i = 0; i < x->batch; ++i) {
        entries[i] = (const char *)x->a + i * x->stride_a * size;
        entries[x->batch + i] = (const char *)x->c + i * x->stride_c * size;
    }
    memcpy(made_for, key, sizeof key);
    const gemm_status status = gemm_copy(NULL, tables, entries, bytes);
    free(entries);
    return status;
}

static cublasStatus_t run_routine(cublasHandle_t handle, const gemm_product *x) {
    const cublasOperation_t op = operation(x->op_a);
    const cublasOperation_t op_b = operation(x->op_b);
    const cublasFillMode_t uplo = x->uplo == GEMM_LOWER ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    const cublasSideMode_t side = x->side == GEMM_LEFT ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
    const cublasDiagType_t diag = CUBLAS_DIAG_NON_UNIT;
    const cudaDataType half = x->type == GEMM_TYPE_F16 ? CUDA_R_16F : CUDA_R_16BF;
    switch (x->routine) {
    case GEMM_ROUTINE_GEMM:
        if (scalar_size(x->type) > 2) {
            return BY_TYPE(GEMM, Zgemm, Cgemm, Dgemm, Sgemm);
        }
        return cublasGemmStridedBatchedEx_64(handle, op, op_b, x->m, x->n, x->k, x->alpha, x->a, half, x->lda,
                                             x->stride_a, x->b, half, x->ldb, x->stride_b, x->beta, x->c,
                                             CUDA_R_32F, x->ldc, x->stride_c, x->batch, CUBLAS_COMPUTE_32F,
                                             CUBLAS_GEMM_DEFAULT);
    case GEMM_ROUTINE_HERK:
        return BY_TYPE(RANK_K, Zherk, Cherk, Dsyrk, Ssyrk);
    case GEMM_ROUTINE_SYRK:
        return BY_TYPE(RANK_K, Zsyrk, Csyrk, Dsyrk, Ssyrk);
    case GEMM_ROUTINE_HER2K:
        return BY_TYPE(RANK_2K, Zher2k, Cher2k, Dsyr2k, Ssyr2k);
    case GEMM_ROUTINE_SYR2K:
        return BY_TYPE(RANK_2K, Zsyr2k, Csyr2k, Dsyr2k, Ssyr2k);
    case GEMM_ROUTINE_HEMM:
        return BY_TYPE(SYMM, Zhemm, Chemm, Dsymm, Ssymm);
    case GEMM_ROUTINE_SYMM:
        return BY_TYPE(SYMM, Zsymm, Csymm, Dsymm, Ssymm);
    case GEMM_ROUTINE_TRMM:
        return BY_TYPE(TRMM, Ztrmm, Ctrmm, Dtrmm, Strmm);
    case GEMM_ROUTINE_TRSM:
        return BY_TYPE(TRSM, Ztrsm, Ctrsm, Dtrsm, Strsm);
    default:
        return CUBLAS_STATUS_NOT_SUPPORTED;
    }
}

static gemm_status multiply(const gemm_product *x, bool tf32) {
    static cublasHandle_t handle;
    static bool handle_allows_tf32;
    if (handle == NULL) {
        TRY(check(cublasCreate(&handle)));
    }
    if (tf32 != handle_allows_tf32) {
        TRY(check(cublasSetMathMode(handle, tf32 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH)));
        handle_allows_tf32 = tf32;
    }
    TRY(x->routine == GEMM_ROUTINE_TRSM && x->batch > 1 ? make_tables(x) : GEMM_SUCCESS);
    return check(run_routine(handle, x));
}

#define HOST_GEMM(name)                                                                                      \
    cublasXt##name(handle, operation(x->op_a), operation(x->op_b), (size_t)x->m, (size_t)x->n, (size_t)x->k, \
                   x->alpha, x->a, (size_t)x->lda, x->b, (size_t)x->ldb, x->beta, x->c, (size_t)x->ldc)

static gemm_status multiply_from_host(const gemm_product *x, int block) {
    static cublasXtHandle_t handle;
    if (handle == NULL) {
        int device;
        TRY(gemm_get_device(NULL, &device));
        TRY(check(cublasXtCreate(&handle)));
        TRY(check(cublasXtDeviceSelect(handle, 1, &device)));
    }
    TRY(check(cublasXtSetBlockDim(handle, block)));
    return check(BY_TYPE(HOST_GEMM, Zgemm, Cgemm, Dgemm, Sgemm));
}

const peer_library peer_blas = {"cublas",           multiply,   "cublasXt",
                                multiply_from_host, "cusolver", solve_with_cusolver};
