#include "error.h"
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
    check(name(handle, operation(x->op_a), operation(x->op_b), (size_t)x->m, (size_t)x->n, (size_t)x->k,     \
               x->alpha, x->a.data, (size_t)x->a.ld, x->b.data, (size_t)x->b.ld, x->beta, (void *)x->c.data, \
               (size_t)x->c.ld))

gemm_status host_peer_multiply(const product_call *x, int block) {
    static cublasXtHandle_t handle;
    if (handle == NULL) {
        int device;
        TRY(gemm_get_device(NULL, &device));
        TRY(check(cublasXtCreate(&handle)));
        TRY(check(cublasXtDeviceSelect(handle, 1, &device)));
    }
    TRY(check(cublasXtSetBlockDim(handle, block)));
    switch (x->type) {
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
