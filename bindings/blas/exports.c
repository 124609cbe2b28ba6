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

static void enter(blas_interface interface, blas_routine routine, int order, int transa, int transb,
                  blas_int m, blas_int n, blas_int k, const void *alpha, const void *a, blas_int lda,
                  const void *b, blas_int ldb, const void *beta, void *c, blas_int ldc) {
    static const gemm_type types[ROUTINES] = {GEMM_TYPE_F32, GEMM_TYPE_F64, GEMM_TYPE_COMPLEX_F32,
                                              GEMM_TYPE_COMPLEX_F64, GEMM_TYPE_COMPLEX_F64};
    route_call(&(blas_call){interface,
                            routine,
                            {.size = sizeof(gemm_product),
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
                             .ldc = ldc}});
}

void sgemm_(const char *transa, const char *transb, const blas_int *m, const blas_int *n, const blas_int *k,
            const void *alpha, const void *a, const blas_int *lda, const void *b, const blas_int *ldb,
            const void *beta, void *c, const blas_int *ldc, size_t transa_length, size_t transb_length) {
    enter(FORTRAN, SGEMM, GEMM_COL_MAJOR, (int)op_of(*transa), (int)op_of(*transb), *m, *n, *k, alpha, a,
          *lda, b, *ldb, beta, c, *ldc);
}

void dgemm_(const char *transa, const char *transb, const blas_int *m, const blas_int *n, const blas_int *k,
            const void *alpha, const void *a, const blas_int *lda, const void *b, const blas_int *ldb,
            const void *beta, void *c, const blas_int *ldc, size_t transa_length, size_t transb_length) {
    enter(FORTRAN, DGEMM, GEMM_COL_MAJOR, (int)op_of(*transa), (int)op_of(*transb), *m, *n, *k, alpha, a,
          *lda, b, *ldb, beta, c, *ldc);
}

void cgemm_(const char *transa, const char *transb, const blas_int *m, const blas_int *n, const blas_int *k,
            const void *alpha, const void *a, const blas_int *lda, const void *b, const blas_int *ldb,
            const void *beta, void *c, const blas_int *ldc, size_t transa_length, size_t transb_length) {
    enter(FORTRAN, CGEMM, GEMM_COL_MAJOR, (int)op_of(*transa), (int)op_of(*transb), *m, *n, *k, alpha, a,
          *lda, b, *ldb, beta, c, *ldc);
}

void zgemm_(const char *transa, const char *transb, const blas_int *m, const blas_int *n, const blas_int *k,
            const void *alpha, const void *a, const blas_int *lda, const void *b, const blas_int *ldb,
            const void *beta, void *c, const blas_int *ldc, size_t transa_length, size_t transb_length) {
    enter(FORTRAN, ZGEMM, GEMM_COL_MAJOR, (int)op_of(*transa), (int)op_of(*transb), *m, *n, *k, alpha, a,
          *lda, b, *ldb, beta, c, *ldc);
}

void zgemm3m_(const char *transa, const char *transb, const blas_int *m, const blas_int *n, const blas_int *k,
              const void *alpha, const void *a, const blas_int *lda, const void *b, const blas_int *ldb,
              const void *beta, void *c, const blas_int *ldc, size_t transa_length, size_t transb_length) {
    enter(FORTRAN, ZGEMM3M, GEMM_COL_MAJOR, (int)op_of(*transa), (int)op_of(*transb), *m, *n, *k, alpha, a,
          *lda, b, *ldb, beta, c, *ldc);
}

void cblas_sgemm(int order, int transa, int transb, blas_int m, blas_int n, blas_int k, float alpha,
                 const void *a, blas_int lda, const void *b, blas_int ldb, float beta, void *c,
                 blas_int ldc) {
    enter(CBLAS, SGEMM, order, transa, transb, m, n, k, &alpha, a, lda, b, ldb, &beta, c, ldc);
}

void cblas_dgemm(int order, int transa, int transb, blas_int m, blas_int n, blas_int k, double alpha,
                 const void *a, blas_int lda, const void *b, blas_int ldb, double beta, void *c,
                 blas_int ldc) {
    enter(CBLAS, DGEMM, order, transa, transb, m, n, k, &alpha, a, lda, b, ldb, &beta, c, ldc);
}

void cblas_cgemm(int order, int transa, int transb, blas_int m, blas_int n, blas_int k, const void *alpha,
                 const void *a, blas_int lda, const void *b, blas_int ldb, const void *beta, void *c,
                 blas_int ldc) {
    enter(CBLAS, CGEMM, order, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

void cblas_zgemm(int order, int transa, int transb, blas_int m, blas_int n, blas_int k, const void *alpha,
                 const void *a, blas_int lda, const void *b, blas_int ldb, const void *beta, void *c,
                 blas_int ldc) {
    enter(CBLAS, ZGEMM, order, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

void cblas_zgemm3m(int order, int transa, int transb, blas_int m, blas_int n, blas_int k, const void *alpha,
                   const void *a, blas_int lda, const void *b, blas_int ldb, const void *beta, void *c,
                   blas_int ldc) {
    enter(CBLAS, ZGEMM3M, order, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

/* ScaLAPACK's own answer is 32, whatever the block size, which would never repay the transfer. Ranks must
 * agree on it, so it cannot depend on whether this one has a GPU. */
blas_int pilaenv_(const blas_int *grid, const char *precision, size_t precision_length) {
    return 512;
}
