#include "peer.h"

#include <cusolverDn.h>

static gemm_status check(cusolverStatus_t status) {
    return status == CUSOLVER_STATUS_SUCCESS
               ? GEMM_SUCCESS
               : FAIL(GEMM_DEVICE_ERROR, "cuSOLVER gave status %d", (int)status);
}

/* The workspace only grows, as it would in a program that solves many systems. */
static void *workspace;

static gemm_status reserve_workspace(size_t bytes) {
    static size_t reserved;
    if (bytes > reserved) {
        TRY(gemm_free(NULL, workspace));
        workspace = NULL;
        reserved = 0;
        TRY(gemm_malloc(NULL, &workspace, bytes));
        reserved = bytes;
    }
    return GEMM_SUCCESS;
}

/* These are the typed calls, which PyTorch and CuPy make for LU. */
#define GETRF_SIZE(letter) cusolverDn##letter##getrf_bufferSize(handle, m, n, x->c, ld, &elements)
#define POTRF_SIZE(letter) cusolverDn##letter##potrf_bufferSize(handle, uplo, n, x->c, ld, &elements)
#define GETRF(letter) cusolverDn##letter##getrf(handle, m, n, x->c, ld, workspace, x->pivots, x->info)
#define POTRF(letter) cusolverDn##letter##potrf(handle, uplo, n, x->c, ld, workspace, elements, x->info)
#define GETRS(letter)                                                                                        \
    cusolverDn##letter##getrs(handle, op, m, n, x->a, (int)x->lda, x->pivots, x->c, ld, x->info)
#define POTRS(letter) cusolverDn##letter##potrs(handle, uplo, m, n, x->a, (int)x->lda, x->c, ld, x->info)

gemm_status solve_with_cusolver(const gemm_product *x) {
    static cusolverDnHandle_t handle;
    if (handle == NULL) {
        TRY(check(cusolverDnCreate(&handle)));
    }
    if ((x->m | x->n | x->lda | x->ldc) > INT32_MAX) {
        return INVALID("cuSOLVER's typed calls take sizes below 2^31");
    }
    const int m = (int)x->m;
    const int n = (int)x->n;
    const int ld = (int)x->ldc;
    const cublasFillMode_t uplo = x->uplo == GEMM_LOWER ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    const cublasOperation_t op = (cublasOperation_t)(CUBLAS_OP_N + (x->op_a - GEMM_NO_TRANS));
    const bool is_lu = describe_routine(x->routine)->has_pivots;
    if (takes_factors(x->routine)) {
        return check(is_lu ? BY_TYPE(GETRS, Z, C, D, S) : BY_TYPE(POTRS, Z, C, D, S));
    }
    int elements;
    TRY(check(is_lu ? BY_TYPE(GETRF_SIZE, Z, C, D, S) : BY_TYPE(POTRF_SIZE, Z, C, D, S)));
    TRY(reserve_workspace((size_t)(elements * element_size(x->type))));
    return check(is_lu ? BY_TYPE(GETRF, Z, C, D, S) : BY_TYPE(POTRF, Z, C, D, S));
}
