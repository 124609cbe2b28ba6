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
