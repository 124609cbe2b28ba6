/* The routines that the drop-in exports, and one call of any of them. */
#ifndef CROSSGEMM_BLAS_H
#define CROSSGEMM_BLAS_H

#include "dropin/product.h"

#ifdef BLAS_64_BIT_INTEGERS
typedef int64_t blas_int;
#else
typedef int32_t blas_int;
#endif

/* The lengths that Fortran appends are passed on but never read, since C callers leave them out. */
typedef void fortran_gemm(const char *transa, const char *transb, const blas_int *m, const blas_int *n,
                          const blas_int *k, const void *alpha, const void *a, const blas_int *lda,
                          const void *b, const blas_int *ldb, const void *beta, void *c, const blas_int *ldc,
                          size_t transa_length, size_t transb_length);
typedef void cblas_f32_gemm(int order, int transa, int transb, blas_int m, blas_int n, blas_int k,
                            float alpha, const void *a, blas_int lda, const void *b, blas_int ldb, float beta,
                            void *c, blas_int ldc);
typedef void cblas_f64_gemm(int order, int transa, int transb, blas_int m, blas_int n, blas_int k,
                            double alpha, const void *a, blas_int lda, const void *b, blas_int ldb,
                            double beta, void *c, blas_int ldc);
typedef void cblas_complex_gemm(int order, int transa, int transb, blas_int m, blas_int n, blas_int k,
                                const void *alpha, const void *a, blas_int lda, const void *b, blas_int ldb,
                                const void *beta, void *c, blas_int ldc);

GEMM_API fortran_gemm sgemm_, dgemm_, cgemm_, zgemm_, zgemm3m_;
/* MKL has these spellings too. */
GEMM_API fortran_gemm sgemm, dgemm, cgemm, zgemm, zgemm3m, SGEMM, DGEMM, CGEMM, ZGEMM, ZGEMM3M;
GEMM_API cblas_f32_gemm cblas_sgemm;
GEMM_API cblas_f64_gemm cblas_dgemm;
GEMM_API cblas_complex_gemm cblas_cgemm, cblas_zgemm, cblas_zgemm3m;
/* ScaLAPACK's tuning hook: the k of each local product. */
GEMM_API blas_int pilaenv_(const blas_int *grid, const char *precision, size_t precision_length);

typedef enum { BLAS_SGEMM, BLAS_DGEMM, BLAS_CGEMM, BLAS_ZGEMM, BLAS_ZGEMM3M, ROUTINES } blas_routine;
typedef enum { FORTRAN, CBLAS, INTERFACES } blas_interface;

typedef struct {
    blas_interface interface;
    blas_routine routine;
    gemm_product product;
    /* The next BLAS gets the caller's own spelling and letters, as if the call had come from the caller's own
     * site. */
    const char *spelling;
    char letters[2];
    const void *site;
} blas_call;

static inline const char *symbol_name(blas_interface interface, blas_routine routine) {
    static const char *const names[INTERFACES][ROUTINES] = {
        {"sgemm_", "dgemm_", "cgemm_", "zgemm_", "zgemm3m_"},
        {"cblas_sgemm", "cblas_dgemm", "cblas_cgemm", "cblas_zgemm", "cblas_zgemm3m"}};
    return names[interface][routine];
}

/* Checks the call, and runs it wherever it belongs. */
void route_call(const blas_call *call);

#endif
