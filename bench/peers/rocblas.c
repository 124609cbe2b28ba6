#include "peer.h"

#include <rocblas/rocblas.h>

static gemm_status check(rocblas_status status) {
    return status == rocblas_status_success
               ? GEMM_SUCCESS
               : FAIL(GEMM_DEVICE_ERROR, "rocBLAS: %s", rocblas_status_to_string(status));
}

/* Early releases of ROCm 6 have no 64-bit GEMM. */
static gemm_status check_sizes_fit(const gemm_product *x) {
    const int64_t sizes[] = {x->m, x->n, x->k, x->lda, x->ldb, x->ldc, x->batch};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; ++i) {
        if (sizes[i] > INT32_MAX) {
            return FAIL(GEMM_NOT_SUPPORTED, "rocBLAS takes sizes below 2^31; pass --peer none");
        }
    }
    return GEMM_SUCCESS;
}

/* These are the calls that a user of rocBLAS would make: the type's own function where there is one. */
#define GEMM(name)                                                                                           \
    (batch == 1                                                                                              \
         ? rocblas_##name(handle, op, op_b, m, n, k, x->alpha, x->a, lda, x->b, ldb, x->beta, x->c, ldc)     \
         : rocblas_##name##_strided_batched(handle, op, op_b, m, n, k, x->alpha, x->a, lda, x->stride_a,     \
                                            x->b, ldb, x->stride_b, x->beta, x->c, ldc, x->stride_c, batch))
#define RANK_K(name) rocblas_##name(handle, uplo, op, n, k, x->alpha, x->a, lda, x->beta, x->c, ldc)
#define RANK_2K(name)                                                                                        \
    rocblas_##name(handle, uplo, op, n, k, x->alpha, x->a, lda, x->b, ldb, x->beta, x->c, ldc)
#define SYMM(name)                                                                                           \
    rocblas_##name(handle, side, uplo, m, n, x->alpha, x->a, lda, x->b, ldb, x->beta, x->c, ldc)
#define TRMM(name)                                                                                           \
    rocblas_##name(handle, side, uplo, op, diag, m, n, x->alpha, x->a, lda, x->b, ldb, x->c, ldc)
#define TRSM(name)                                                                                           \
    (batch == 1 ? rocblas_##name(handle, side, uplo, op, diag, m, n, x->alpha, x->a, lda, x->c, ldc)         \
                : rocblas_##name##_strided_batched(handle, side, uplo, op, diag, m, n, x->alpha, x->a, lda,  \
                                                   x->stride_a, x->c, ldc, x->stride_c, batch))

static rocblas_status run_routine(rocblas_handle handle, const gemm_product *x) {
    /* rocBLAS's enums have CBLAS's values, as ours do. */
    const rocblas_operation op = (rocblas_operation)x->op_a;
    const rocblas_operation op_b = (rocblas_operation)x->op_b;
    const rocblas_fill uplo = (rocblas_fill)x->uplo;
    const rocblas_side side = (rocblas_side)x->side;
    const rocblas_diagonal diag = (rocblas_diagonal)x->diag;
    const rocblas_int m = (rocblas_int)x->m;
    const rocblas_int n = (rocblas_int)x->n;
    const rocblas_int k = (rocblas_int)x->k;
    const rocblas_int lda = (rocblas_int)x->lda;
    const rocblas_int ldb = (rocblas_int)x->ldb;
    const rocblas_int ldc = (rocblas_int)x->ldc;
    const rocblas_int batch = (rocblas_int)x->batch;
    const rocblas_datatype half = x->type == GEMM_TYPE_F16 ? rocblas_datatype_f16_r : rocblas_datatype_bf16_r;
    const rocblas_datatype sum = rocblas_datatype_f32_r;
    switch (x->routine) {
    case GEMM_ROUTINE_GEMM:
        if (scalar_size(x->type) > 2) {
            return BY_TYPE(GEMM, zgemm, cgemm, dgemm, sgemm);
        }
        return rocblas_gemm_strided_batched_ex(handle, op, op_b, m, n, k, x->alpha, x->a, half, lda,
                                               x->stride_a, x->b, half, ldb, x->stride_b, x->beta, x->c, sum,
                                               ldc, x->stride_c, x->c, sum, ldc, x->stride_c, batch, sum,
                                               rocblas_gemm_algo_standard, 0, 0);
    case GEMM_ROUTINE_HERK:
        return BY_TYPE(RANK_K, zherk, cherk, dsyrk, ssyrk);
    case GEMM_ROUTINE_SYRK:
        return BY_TYPE(RANK_K, zsyrk, csyrk, dsyrk, ssyrk);
    case GEMM_ROUTINE_HER2K:
        return BY_TYPE(RANK_2K, zher2k, cher2k, dsyr2k, ssyr2k);
    case GEMM_ROUTINE_SYR2K:
        return BY_TYPE(RANK_2K, zsyr2k, csyr2k, dsyr2k, ssyr2k);
    case GEMM_ROUTINE_HEMM:
        return BY_TYPE(SYMM, zhemm, chemm, dsymm, ssymm);
    case GEMM_ROUTINE_SYMM:
        return BY_TYPE(SYMM, zsymm, csymm, dsymm, ssymm);
    case GEMM_ROUTINE_TRMM:
        return BY_TYPE(TRMM, ztrmm, ctrmm, dtrmm, strmm);
    case GEMM_ROUTINE_TRSM:
        return BY_TYPE(TRSM, ztrsm, ctrsm, dtrsm, strsm);
    default:
        return rocblas_status_not_implemented;
    }
}

static gemm_status multiply(const gemm_product *x, bool tf32) {
    static rocblas_handle handle;
    static bool handle_allows_tf32;
    TRY(check_sizes_fit(x));
    if (handle == NULL) {
        TRY(check(rocblas_create_handle(&handle)));
    }
    if (tf32 != handle_allows_tf32) {
        TRY(check(rocblas_set_math_mode(handle, tf32 ? rocblas_xf32_xdl_math_op : rocblas_default_math)));
        handle_allows_tf32 = tf32;
    }
    return check(run_routine(handle, x));
}

const peer_library peer_blas = {.name = "rocblas", .multiply = multiply};
