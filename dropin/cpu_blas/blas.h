/* The routines that the drop-in exports, and one call of any of them. */
#ifndef CROSSGEMM_BLAS_H
#define CROSSGEMM_BLAS_H

#include "shared/product.h"
#include "shared/symbols.h"

#ifdef BLAS_64_BIT_INTEGERS
typedef int64_t blas_int;
#else
typedef int32_t blas_int;
#endif

/* CBLAS takes a real scalar by value, and a complex one by address. */
typedef float blas_f32;
typedef double blas_f64;
typedef const void *blas_complex;

// clang-format off
/* X takes a routine's name in both cases, its type, what it is, the form of its arguments, and the kinds of its
 * alpha and beta. */
#define BLAS_TYPE_ROUTINES(X, letter, LETTER, type, scalar)                \
    X(letter##gemmt, LETTER##GEMMT, type, GEMM, TRIANGLE, scalar, scalar)  \
    X(letter##gemmtr, LETTER##GEMMTR, type, GEMM, TRIANGLE, scalar, scalar) \
    X(letter##syrk, LETTER##SYRK, type, SYRK, RANK_K, scalar, scalar)      \
    X(letter##syr2k, LETTER##SYR2K, type, SYR2K, RANK_2K, scalar, scalar)  \
    X(letter##symm, LETTER##SYMM, type, SYMM, SYMMETRIC, scalar, scalar)   \
    X(letter##trmm, LETTER##TRMM, type, TRMM, TRIANGULAR, scalar, scalar)  \
    X(letter##trsm, LETTER##TRSM, type, TRSM, TRIANGULAR, scalar, scalar)
#define BLAS_HERMITIAN_ROUTINES(X, letter, LETTER, type, real)             \
    X(letter##herk, LETTER##HERK, type, HERK, RANK_K, real, real)          \
    X(letter##her2k, LETTER##HER2K, type, HER2K, RANK_2K, complex, real)   \
    X(letter##hemm, LETTER##HEMM, type, HEMM, SYMMETRIC, complex, complex)
#define BLAS_ROUTINES(X)                                                   \
    X(sgemm, SGEMM, F32, GEMM, GENERAL, f32, f32)                          \
    X(dgemm, DGEMM, F64, GEMM, GENERAL, f64, f64)                          \
    X(cgemm, CGEMM, COMPLEX_F32, GEMM, GENERAL, complex, complex)          \
    X(zgemm, ZGEMM, COMPLEX_F64, GEMM, GENERAL, complex, complex)          \
    X(cgemm3m, CGEMM3M, COMPLEX_F32, GEMM, GENERAL, complex, complex)      \
    X(zgemm3m, ZGEMM3M, COMPLEX_F64, GEMM, GENERAL, complex, complex)      \
    BLAS_TYPE_ROUTINES(X, s, S, F32, f32)                                  \
    BLAS_TYPE_ROUTINES(X, d, D, F64, f64)                                  \
    BLAS_TYPE_ROUTINES(X, c, C, COMPLEX_F32, complex)                      \
    BLAS_TYPE_ROUTINES(X, z, Z, COMPLEX_F64, complex)                      \
    BLAS_HERMITIAN_ROUTINES(X, c, C, COMPLEX_F32, f32)                     \
    BLAS_HERMITIAN_ROUTINES(X, z, Z, COMPLEX_F64, f64)
// clang-format on

/* Each form's parameters, given the types of an option, a size, alpha and beta. */
#define GENERAL_PARAMETERS(Option, Size, Alpha, Beta)                                                        \
    Option transa, Option transb, Size m, Size n, Size k, Alpha alpha, const void *a, Size lda,              \
        const void *b, Size ldb, Beta beta, void *c, Size ldc
#define TRIANGLE_PARAMETERS(Option, Size, Alpha, Beta)                                                       \
    Option uplo, Option transa, Option transb, Size n, Size k, Alpha alpha, const void *a, Size lda,         \
        const void *b, Size ldb, Beta beta, void *c, Size ldc
#define RANK_K_PARAMETERS(Option, Size, Alpha, Beta)                                                         \
    Option uplo, Option transa, Size n, Size k, Alpha alpha, const void *a, Size lda, Beta beta, void *c,    \
        Size ldc
#define RANK_2K_PARAMETERS(Option, Size, Alpha, Beta)                                                        \
    Option uplo, Option transa, Size n, Size k, Alpha alpha, const void *a, Size lda, const void *b,         \
        Size ldb, Beta beta, void *c, Size ldc
#define SYMMETRIC_PARAMETERS(Option, Size, Alpha, Beta)                                                      \
    Option side, Option uplo, Size m, Size n, Alpha alpha, const void *a, Size lda, const void *b, Size ldb, \
        Beta beta, void *c, Size ldc
#define TRIANGULAR_PARAMETERS(Option, Size, Alpha, Beta)                                                     \
    Option side, Option uplo, Option transa, Option diag, Size m, Size n, Alpha alpha, const void *a,        \
        Size lda, void *b, Size ldb

/* The lengths that Fortran appends are never read, since C callers leave them out. */
#define FORTRAN_PARAMETERS(form) form##_PARAMETERS(const char *, const blas_int *, const void *, const void *)
#define CBLAS_PARAMETERS(form, Size, alpha, beta)                                                            \
    int order, form##_PARAMETERS(int, Size, blas_##alpha, blas_##beta)

/* MKL has the spellings without an underscore too. */
#define DECLARE_NAMES(lower, upper, type, routine, form, alpha, beta)                                        \
    GEMM_API void lower##_(FORTRAN_PARAMETERS(form));                                                        \
    GEMM_API __typeof__(lower##_)(lower), (upper);                                                           \
    GEMM_API void cblas_##lower(CBLAS_PARAMETERS(form, blas_int, alpha, beta));
BLAS_ROUTINES(DECLARE_NAMES)

/* ScaLAPACK's tuning hook: the k of each local product. */
GEMM_API blas_int pilaenv_(const blas_int *grid, const char *precision, size_t precision_length);

#define ENUMERATOR(lower, upper, ...) BLAS_##upper,
typedef enum { BLAS_ROUTINES(ENUMERATOR) ROUTINES } blas_routine;
typedef enum { FORTRAN, CBLAS, INTERFACES } blas_interface;

static inline bool is_3m(blas_routine routine) {
    return routine == BLAS_CGEMM3M || routine == BLAS_ZGEMM3M;
}

#define IS_TRIANGLE(lower, upper, type, routine, form, ...) FORM_##form == FORM_TRIANGLE,

/* GEMMT, which the reference BLAS calls GEMMTR, computes one triangle of a product. Its uplo is the fill. */
static inline bool is_gemmt(blas_routine routine) {
    enum { FORM_GENERAL, FORM_TRIANGLE, FORM_RANK_K, FORM_RANK_2K, FORM_SYMMETRIC, FORM_TRIANGULAR };
    static const bool answers[ROUTINES] = {BLAS_ROUTINES(IS_TRIANGLE)};
    return answers[routine];
}

enum { MOST_OPTIONS = 4 };

typedef struct {
    blas_interface interface;
    blas_routine routine;
    gemm_product product;
    /* The next BLAS gets the caller's own spelling and letters, as if the call had come from the caller's own
     * site. */
    const char *spelling;
    char letters[MOST_OPTIONS];
    const void *site;
    /* This calls another library's function of the caller's own CBLAS type. */
    void (*call_cblas)(any_function *function, const gemm_product *x);
} blas_call;

#define SYMBOL_NAMES(lower, ...) {#lower "_", "cblas_" #lower},

static inline const char *symbol_name(blas_interface interface, blas_routine routine) {
    static const char *const names[ROUTINES][INTERFACES] = {BLAS_ROUTINES(SYMBOL_NAMES)};
    return names[routine][interface];
}

/* Checks the call, and runs it wherever it belongs. */
void route_call(const blas_call *call);

#endif
