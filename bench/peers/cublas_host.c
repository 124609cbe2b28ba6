#include "core/error.h"
#include "host_peer.h"

#include <cublasXt.h>

const char *const host_peer_name = "cublasXt";

static gemm_status check(cublasStatus_t status) {
    return status == CUBLAS_STATUS_SUCCESS ? GEMM_SUCCESS
                                           : FAIL(GEMM_DEVICE_ERROR, "cublasXt: status %d", (int)status);
}

static cublasOperation_t operation(gemm_op op) {
    return op == GEMM_NO_TRANS ? CUBLAS_OP_N : op == GEMM_TRANS ? CUBLAS_OP_T : CUBLAS_OP_C;
}

#define CALL(name)                                                                                           \
    check(name(handle, operation(call->op_a), operation(call->op_b), (size_t)call->m, (size_t)call->n,       \
               (size_t)call->k, call->alpha, call->a, (size_t)call->lda, call->b, (size_t)call->ldb,         \
               call->beta, call->c, (size_t)call->ldc))

gemm_status host_peer_multiply(const gemm_product *call, int block) {
    static cublasXtHandle_t handle;
    if (handle == NULL) {
        int device;
        TRY(gemm_get_device(NULL, &device));
        TRY(check(cublasXtCreate(&handle)));
        TRY(check(cublasXtDeviceSelect(handle, 1, &device)));
    }
    TRY(check(cublasXtSetBlockDim(handle, block)));
    switch (call->type) {
    case GEMM_TYPE_COMPLEX_F64:
        return CALL(cublasXtZgemm);
    case GEMM_TYPE_COMPLEX_F32:
        return CALL(cublasXtCgemm);
    case GEMM_TYPE_F64:
        return CALL(cublasXtDgemm);
    default:
        return CALL(cublasXtSgemm);
    }
}
