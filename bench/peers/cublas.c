#include "core/error.h"
#include "core/types.h"
#include "peer.h"

#include <cublas_v2.h>

const char *const peer_blas_name = "cublas";

static gemm_status check(cublasStatus_t status) {
    return status == CUBLAS_STATUS_SUCCESS
               ? GEMM_SUCCESS
               : FAIL(GEMM_DEVICE_ERROR, "cuBLAS: %s", cublasGetStatusString(status));
}

static cublasOperation_t operation(gemm_op op) {
    return op == GEMM_NO_TRANS ? CUBLAS_OP_N : op == GEMM_TRANS ? CUBLAS_OP_T : CUBLAS_OP_C;
}

/* The call that a user of cuBLAS would make: the type's own function where there is one. */
#define TYPED_CALL(name)                                                                                     \
    (call->batch == 1                                                                                        \
         ? name##_64(handle, op_a, op_b, call->m, call->n, call->k, call->alpha, call->a, call->lda,         \
                     call->b, call->ldb, call->beta, c, call->ldc)                                           \
         : name##StridedBatched_64(handle, op_a, op_b, call->m, call->n, call->k, call->alpha, call->a,      \
                                   call->lda, call->stride_a, call->b, call->ldb, call->stride_b,            \
                                   call->beta, c, call->ldc, call->stride_c, call->batch))

#define BY_TYPE(CALL, z, c, d, s)                                                                            \
    (x->type == GEMM_TYPE_COMPLEX_F64   ? CALL(cublas##z##_64)                                               \
     : x->type == GEMM_TYPE_COMPLEX_F32 ? CALL(cublas##c##_64)                                               \
     : x->type == GEMM_TYPE_F64         ? CALL(cublas##d##_64)                                               \
                                        : CALL(cublas##s##_64))
#define RANK_K(name) name(handle, uplo, op, x->n, x->k, x->alpha, x->a, x->lda, x->beta, x->c, x->ldc)
#define RANK_2K(name)                                                                                        \
    name(handle, uplo, op, x->n, x->k, x->alpha, x->a, x->lda, x->b, x->ldb, x->beta, x->c, x->ldc)
#define SYMMETRIC(name)                                                                                      \
    name(handle, side, uplo, x->m, x->n, x->alpha, x->a, x->lda, x->b, x->ldb, x->beta, x->c, x->ldc)
#define TRMM(name)                                                                                           \
    name(handle, side, uplo, op, CUBLAS_DIAG_NON_UNIT, x->m, x->n, x->alpha, x->a, x->lda, x->b, x->ldb,     \
         x->c, x->ldc)
#define TRSM(name)                                                                                           \
    name(handle, side, uplo, op, CUBLAS_DIAG_NON_UNIT, x->m, x->n, x->alpha, x->a, x->lda, x->c, x->ldc)

static cublasStatus_t run_routine(cublasHandle_t handle, const gemm_product *x) {
    const cublasOperation_t op = operation(x->op_a);
    const cublasFillMode_t uplo = x->uplo == GEMM_LOWER ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    const cublasSideMode_t side = x->side == GEMM_LEFT ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
    switch (x->routine) {
    case GEMM_ROUTINE_HERK:
        return BY_TYPE(RANK_K, Zherk, Cherk, Dsyrk, Ssyrk);
    case GEMM_ROUTINE_SYRK:
        return BY_TYPE(RANK_K, Zsyrk, Csyrk, Dsyrk, Ssyrk);
    case GEMM_ROUTINE_HER2K:
        return BY_TYPE(RANK_2K, Zher2k, Cher2k, Dsyr2k, Ssyr2k);
    case GEMM_ROUTINE_SYR2K:
        return BY_TYPE(RANK_2K, Zsyr2k, Csyr2k, Dsyr2k, Ssyr2k);
    case GEMM_ROUTINE_HEMM:
        return BY_TYPE(SYMMETRIC, Zhemm, Chemm, Dsymm, Ssymm);
    case GEMM_ROUTINE_SYMM:
        return BY_TYPE(SYMMETRIC, Zsymm, Csymm, Dsymm, Ssymm);
    case GEMM_ROUTINE_TRMM:
        return BY_TYPE(TRMM, Ztrmm, Ctrmm, Dtrmm, Strmm);
    default:
        return BY_TYPE(TRSM, Ztrsm, Ctrsm, Dtrsm, Strsm);
    }
}

gemm_status peer_blas_multiply(const gemm_product *call, bool tf32) {
    static cublasHandle_t handle;
    static bool handle_allows_tf32;
    if (handle == NULL) {
        TRY(check(cublasCreate(&handle)));
    }
    if (tf32 != handle_allows_tf32) {
        TRY(check(cublasSetMathMode(handle, tf32 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH)));
        handle_allows_tf32 = tf32;
    }
    if (call->routine != GEMM_ROUTINE_GEMM) {
        return check(run_routine(handle, call));
    }
    const cublasOperation_t op_a = operation(call->op_a);
    const cublasOperation_t op_b = operation(call->op_b);
    void *c = call->c;
    const cudaDataType half = call->type == GEMM_TYPE_F16 ? CUDA_R_16F : CUDA_R_16BF;
    switch (call->type) {
    case GEMM_TYPE_COMPLEX_F64:
        return check(TYPED_CALL(cublasZgemm));
    case GEMM_TYPE_COMPLEX_F32:
        return check(TYPED_CALL(cublasCgemm));
    case GEMM_TYPE_F64:
        return check(TYPED_CALL(cublasDgemm));
    case GEMM_TYPE_F32:
        return check(TYPED_CALL(cublasSgemm));
    default:
        return check(cublasGemmStridedBatchedEx_64(
            handle, op_a, op_b, call->m, call->n, call->k, call->alpha, call->a, half, call->lda,
            call->stride_a, call->b, half, call->ldb, call->stride_b, call->beta, c, CUDA_R_32F, call->ldc,
            call->stride_c, call->batch, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    }
}
