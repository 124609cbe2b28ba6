#include "stand_in.h"

#include "core/types.h"
#include "cpu_blas/blas.h"

#include <ctype.h>
#include <stdlib.h>

/* Each copy of this library counts for itself. */
__attribute__((visibility("protected"))) stand_in_state stand_in;

static const char letters[] = "NTCR";

static gemm_op op_of(const char *letter) {
    const char *found = strchr(letters, toupper(*letter));
    return found != NULL ? (gemm_op)(GEMM_NO_TRANS + (found - letters)) : (gemm_op)0;
}

static void multiply(gemm_type type, const char *op_a, const char *op_b, int64_t m, int64_t n, int64_t k,
                     const void *alpha, const void *a, int64_t lda, const void *b, int64_t ldb,
                     const void *beta, void *c, int64_t ldc) {
    ++stand_in.calls;
    if (stand_in.idle || m == 0 || n == 0) {
        return;
    }
    const int64_t column = m * type_parts(type);
    long double *result = calloc((size_t)(column * n), sizeof *result);
    if (gemm_reference(type, GEMM_COL_MAJOR, op_of(op_a), op_of(op_b), m, n, k, alpha, a, lda, b, ldb, beta,
                       c, ldc, result, NULL) != GEMM_SUCCESS) {
        ++stand_in.refused_calls;
        stand_in.letters[0] = *op_a;
        stand_in.letters[1] = *op_b;
        n = 0;
    }
    for (int64_t i = 0; i < column * n; ++i) {
        store_scalar(type, c, i / column * ldc * type_parts(type) + i % column, (double)result[i]);
    }
    free(result);
}

#define DEFINE_GEMM(name, type)                                                                              \
    void name(FORTRAN_PARAMETERS(GEMM)) {                                                                    \
        multiply(type, op_a, op_b, *m, *n, *k, alpha, a, *lda, b, *ldb, beta, c, *ldc);                      \
    }

DEFINE_GEMM(sgemm_, GEMM_TYPE_F32)
DEFINE_GEMM(dgemm_, GEMM_TYPE_F64)
DEFINE_GEMM(cgemm_, GEMM_TYPE_COMPLEX_F32)
DEFINE_GEMM(zgemm_, GEMM_TYPE_COMPLEX_F64)

void cblas_dgemm(int order, int transa, int transb, blas_int m, blas_int n, blas_int k, double alpha,
                 const void *a, blas_int lda, const void *b, blas_int ldb, double beta, void *c,
                 blas_int ldc) {
    ++stand_in.cblas_calls;
    const char *op_a = &letters[transa - GEMM_NO_TRANS];
    const char *op_b = &letters[transb - GEMM_NO_TRANS];
    if (order == GEMM_COL_MAJOR) {
        dgemm_(op_a, op_b, &m, &n, &k, &alpha, a, &lda, b, &ldb, &beta, c, &ldc);
    } else {
        dgemm_(op_b, op_a, &n, &m, &k, &alpha, b, &ldb, a, &lda, &beta, c, &ldc);
    }
}

static gemm_fill uplo_of(const char *letter) {
    return *letter == 'L' ? GEMM_LOWER : GEMM_UPPER;
}

/* It has only the newer of this routine's two names, and reads the length of the last option. */
void zgemmtr_with_lengths(FORTRAN_PARAMETERS(GEMMT), size_t fill_length, size_t op_a_length,
                          size_t op_b_length) __asm__("zgemmtr_");

GEMM_API void zgemmtr_with_lengths(FORTRAN_PARAMETERS(GEMMT), size_t fill_length, size_t op_a_length,
                                   size_t op_b_length) {
    ++stand_in.calls;
    stand_in.refused_calls +=
        op_b_length != 1 || gemm_multiply(NULL, &(gemm_product){.size = sizeof(gemm_product),
                                                                .type = GEMM_TYPE_COMPLEX_F64,
                                                                .order = GEMM_COL_MAJOR,
                                                                .op_a = op_of(op_a),
                                                                .op_b = op_of(op_b),
                                                                .fill = uplo_of(fill),
                                                                .m = *n,
                                                                .n = *n,
                                                                .k = *k,
                                                                .alpha = alpha,
                                                                .a = a,
                                                                .lda = *lda,
                                                                .b = b,
                                                                .ldb = *ldb,
                                                                .beta = beta,
                                                                .c = c,
                                                                .ldc = *ldc}) != GEMM_SUCCESS;
}

static gemm_side side_of(const char *letter) {
    return *letter == 'L' ? GEMM_LEFT : GEMM_RIGHT;
}

#define DEFINE_ROUTINE(name, form, ...)                                                                      \
    void z##name##_(FORTRAN_PARAMETERS(form)) {                                                              \
        ++stand_in.calls;                                                                                    \
        stand_in.refused_calls +=                                                                            \
            gemm_##name(NULL, GEMM_TYPE_COMPLEX_F64, GEMM_COL_MAJOR, __VA_ARGS__) != GEMM_SUCCESS;           \
    }
#define DEFINE_PAIR(first, second, ...) DEFINE_ROUTINE(first, __VA_ARGS__) DEFINE_ROUTINE(second, __VA_ARGS__)

DEFINE_PAIR(herk, syrk, RANK_K, uplo_of(uplo), op_of(op_a), *n, *k, alpha, a, *lda, beta, c, *ldc)
DEFINE_PAIR(her2k, syr2k, RANK_2K, uplo_of(uplo), op_of(op_a), *n, *k, alpha, a, *lda, b, *ldb, beta, c, *ldc)
DEFINE_PAIR(hemm, symm, SYMM, side_of(side), uplo_of(uplo), *m, *n, alpha, a, *lda, b, *ldb, beta, c, *ldc)
DEFINE_PAIR(trmm, trsm, TRIANGULAR, side_of(side), uplo_of(uplo), op_of(op_a),
            *diag == 'U' ? GEMM_UNIT : GEMM_NON_UNIT, *m, *n, alpha, a, *lda, b, *ldb)

#define DEFINE_LAPACK(name, form)                                                                            \
    void name(FORTRAN_PARAMETERS(form)) {                                                                    \
        *(blas_int *)info = *m != 0 ? STAND_IN_##form : 0;                                                   \
    }

DEFINE_LAPACK(dgetrf_, GETRF)
DEFINE_LAPACK(dgetrs_, GETRS)
DEFINE_LAPACK(dgesv_, GESV)
