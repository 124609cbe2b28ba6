/* BLAS's own names, each turned into a blas_call. */
#include "blas.h"

static gemm_op op_of(char letter) {
    switch (letter) {
    case 'N':
    case 'n':
        return GEMM_NO_TRANS;
    case 'T':
    case 't':
        return GEMM_TRANS;
    case 'C':
    case 'c':
        return GEMM_CONJ_TRANS;
    case 'R':
    case 'r':
        return GEMM_CONJ;
    default:
        return (gemm_op)0;
    }
}

static gemm_product product_of(blas_routine routine, int order, int transa, int transb, blas_int m,
                               blas_int n, blas_int k, const void *alpha, const void *a, blas_int lda,
                               const void *b, blas_int ldb, const void *beta, void *c, blas_int ldc) {
    static const gemm_type types[ROUTINES] = {GEMM_TYPE_F32, GEMM_TYPE_F64, GEMM_TYPE_COMPLEX_F32,
                                              GEMM_TYPE_COMPLEX_F64, GEMM_TYPE_COMPLEX_F64};
    return (gemm_product){.size = sizeof(gemm_product),
                          .type = types[routine],
                          .order = (gemm_order)order,
                          .op_a = (gemm_op)transa,
                          .op_b = (gemm_op)transb,
                          .m = m,
                          .n = n,
                          .k = k,
                          .alpha = alpha,
                          .a = a,
                          .lda = lda,
                          .b = b,
                          .ldb = ldb,
                          .beta = beta,
                          .c = c,
                          .ldc = ldc,
                          .batch = 1};
}

#define DEFINE_FORTRAN(name, routine)                                                                        \
    void name(const char *transa, const char *transb, const blas_int *m, const blas_int *n,                  \
              const blas_int *k, const void *alpha, const void *a, const blas_int *lda, const void *b,       \
              const blas_int *ldb, const void *beta, void *c, const blas_int *ldc, size_t transa_length,     \
              size_t transb_length) {                                                                        \
        route_call(                                                                                          \
            &(blas_call){FORTRAN,                                                                            \
                         routine,                                                                            \
                         product_of(routine, GEMM_COL_MAJOR, (int)op_of(*transa), (int)op_of(*transb), *m,   \
                                    *n, *k, alpha, a, *lda, b, *ldb, beta, c, *ldc),                         \
                         #name,                                                                              \
                         {*transa, *transb},                                                                 \
                         __builtin_return_address(0)});                                                      \
    }

#define DEFINE_SPELLINGS(lower, upper)                                                                       \
    DEFINE_FORTRAN(lower##_, BLAS_##upper)                                                                   \
    DEFINE_FORTRAN(lower, BLAS_##upper) DEFINE_FORTRAN(upper, BLAS_##upper)

DEFINE_SPELLINGS(sgemm, SGEMM)
DEFINE_SPELLINGS(dgemm, DGEMM)
DEFINE_SPELLINGS(cgemm, CGEMM)
DEFINE_SPELLINGS(zgemm, ZGEMM)
DEFINE_SPELLINGS(zgemm3m, ZGEMM3M)

/* Real scalars come by value, and complex ones by address. */
#define DEFINE_CBLAS(name, routine, scalar, alpha_address, beta_address)                                     \
    void name(int order, int transa, int transb, blas_int m, blas_int n, blas_int k, scalar alpha,           \
              const void *a, blas_int lda, const void *b, blas_int ldb, scalar beta, void *c,                \
              blas_int ldc) {                                                                                \
        route_call(&(blas_call){CBLAS,                                                                       \
                                routine,                                                                     \
                                product_of(routine, order, transa, transb, m, n, k, alpha_address, a, lda,   \
                                           b, ldb, beta_address, c, ldc),                                    \
                                #name,                                                                       \
                                {0},                                                                         \
                                __builtin_return_address(0)});                                               \
    }

DEFINE_CBLAS(cblas_sgemm, BLAS_SGEMM, float, &alpha, &beta)
DEFINE_CBLAS(cblas_dgemm, BLAS_DGEMM, double, &alpha, &beta)
DEFINE_CBLAS(cblas_cgemm, BLAS_CGEMM, const void *, alpha, beta)
DEFINE_CBLAS(cblas_zgemm, BLAS_ZGEMM, const void *, alpha, beta)
DEFINE_CBLAS(cblas_zgemm3m, BLAS_ZGEMM3M, const void *, alpha, beta)

/* ScaLAPACK's own answer is 32, whatever the block size, which would never repay the transfer. Ranks must
 * agree on it, so it cannot depend on whether this one has a GPU. */
blas_int pilaenv_(const blas_int *grid, const char *precision, size_t precision_length) {
    return 512;
}
