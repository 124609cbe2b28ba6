/* The names that the CPU drop-in exports, as a table, and their prototypes. */
#ifndef CROSSGEMM_CPU_BLAS_BLAS_H
#define CROSSGEMM_CPU_BLAS_BLAS_H

#include <crossgemm.h>

#ifdef BLAS_64_BIT_INTEGERS
typedef int64_t blas_int;
#else
typedef int32_t blas_int;
#endif

// clang-format off
/* A row has a routine's name in small letters and in capitals, its type, the form of its arguments, the kinds
 * of its alpha and beta, and further fields of its blas_routine. GEMMT, which the reference BLAS calls
 * GEMMTR, computes one triangle of a product. */
#define BLAS_TYPE_ROUTINES(X, l, L, T, scalar)                                                               \
    X(l##gemm,   L##GEMM,   T, GEMM,       scalar, scalar, .routine = GEMM_ROUTINE_GEMM)                     \
    X(l##gemmt,  L##GEMMT,  T, GEMMT,      scalar, scalar, .substitutes = BOTH_NAMES(l##gemmtr))             \
    X(l##gemmtr, L##GEMMTR, T, GEMMT,      scalar, scalar, .substitutes = BOTH_NAMES(l##gemmt))              \
    X(l##syrk,   L##SYRK,   T, RANK_K,     scalar, scalar, .routine = GEMM_ROUTINE_SYRK)                     \
    X(l##syr2k,  L##SYR2K,  T, RANK_2K,    scalar, scalar, .routine = GEMM_ROUTINE_SYR2K)                    \
    X(l##symm,   L##SYMM,   T, SYMM,       scalar, scalar, .routine = GEMM_ROUTINE_SYMM)                     \
    X(l##trmm,   L##TRMM,   T, TRIANGULAR, scalar, scalar, .routine = GEMM_ROUTINE_TRMM)                     \
    X(l##trsm,   L##TRSM,   T, TRIANGULAR, scalar, scalar, .routine = GEMM_ROUTINE_TRSM)
#define BLAS_COMPLEX_ROUTINES(X, l, L, T, real)                                                              \
    BLAS_TYPE_ROUTINES(X, l, L, T, COMPLEX)                                                                  \
    X(l##gemm3m, L##GEMM3M, T, GEMM,    COMPLEX, COMPLEX, .is_3m = true, .substitutes = BOTH_NAMES(l##gemm)) \
    X(l##herk,   L##HERK,   T, RANK_K,  real,    real,    .routine = GEMM_ROUTINE_HERK)                      \
    X(l##her2k,  L##HER2K,  T, RANK_2K, COMPLEX, real,    .routine = GEMM_ROUTINE_HER2K)                     \
    X(l##hemm,   L##HEMM,   T, SYMM,    COMPLEX, COMPLEX, .routine = GEMM_ROUTINE_HEMM)
#define BLAS_ROUTINES(X)                                                                                     \
    BLAS_TYPE_ROUTINES(X, s, S, GEMM_TYPE_F32, FLOAT)                                                        \
    BLAS_TYPE_ROUTINES(X, d, D, GEMM_TYPE_F64, DOUBLE)                                                       \
    BLAS_COMPLEX_ROUTINES(X, c, C, GEMM_TYPE_COMPLEX_F32, FLOAT)                                             \
    BLAS_COMPLEX_ROUTINES(X, z, Z, GEMM_TYPE_COMPLEX_F64, DOUBLE)
/* LAPACK's routines have neither scalars nor CBLAS names. GESV and POSV factor their matrix and then solve. */
#define LAPACK_TYPE_ROUTINES(X, l, L, T)                                                                     \
    X(l##getrf, L##GETRF, T, GETRF, .routine = GEMM_ROUTINE_GETRF)                                           \
    X(l##getrs, L##GETRS, T, GETRS, .routine = GEMM_ROUTINE_GETRS)                                           \
    X(l##gesv,  L##GESV,  T, GESV,  .routine = GEMM_ROUTINE_GETRS, .parts = {&l##getrf_row, &l##getrs_row})  \
    X(l##potrf, L##POTRF, T, POTRF, .routine = GEMM_ROUTINE_POTRF)                                           \
    X(l##potrs, L##POTRS, T, POTRS, .routine = GEMM_ROUTINE_POTRS)                                           \
    X(l##posv,  L##POSV,  T, POTRS, .routine = GEMM_ROUTINE_POTRS, .parts = {&l##potrf_row, &l##potrs_row})
#define LAPACK_ROUTINES(X)                                                                                   \
    LAPACK_TYPE_ROUTINES(X, s, S, GEMM_TYPE_F32)                                                             \
    LAPACK_TYPE_ROUTINES(X, d, D, GEMM_TYPE_F64)                                                             \
    LAPACK_TYPE_ROUTINES(X, c, C, GEMM_TYPE_COMPLEX_F32)                                                     \
    LAPACK_TYPE_ROUTINES(X, z, Z, GEMM_TYPE_COMPLEX_F64)
#define BOTH_NAMES(lower) {#lower "_", "cblas_" #lower}

/* A form lists the arguments in Fortran's order, each by the name of its field in a gemm_product. Given a
 * macro for each kind of argument, it yields the parameters, the fields, or the arguments to pass on. */
#define GEMM_FORM(Option, Size, Alpha, Beta, In, Out)                                                        \
    Option(op_a), Option(op_b), Size(m), Size(n), Size(k), OPERANDS(Size, Alpha, Beta, In, Out)
#define GEMMT_FORM(Option, Size, Alpha, Beta, In, Out)                                                       \
    Option(fill), Option(op_a), Option(op_b), Size(n), Size(k), OPERANDS(Size, Alpha, Beta, In, Out)
#define RANK_K_FORM(Option, Size, Alpha, Beta, In, Out)                                                      \
    Option(uplo), Option(op_a), Size(n), Size(k),                                                            \
    Alpha(alpha), In(a), Size(lda), Beta(beta), Out(c), Size(ldc)
#define RANK_2K_FORM(Option, Size, Alpha, Beta, In, Out)                                                     \
    Option(uplo), Option(op_a), Size(n), Size(k), OPERANDS(Size, Alpha, Beta, In, Out)
#define SYMM_FORM(Option, Size, Alpha, Beta, In, Out)                                                        \
    Option(side), Option(uplo), Size(m), Size(n), OPERANDS(Size, Alpha, Beta, In, Out)
#define TRIANGULAR_FORM(Option, Size, Alpha, Beta, In, Out)                                                  \
    Option(side), Option(uplo), Option(op_a), Option(diag), Size(m), Size(n),                                \
    Alpha(alpha), In(a), Size(lda), Out(b), Size(ldb)
#define OPERANDS(Size, Alpha, Beta, In, Out)                                                                 \
    Alpha(alpha), In(a), Size(lda), In(b), Size(ldb), Beta(beta), Out(c), Size(ldc)
#define GETRF_FORM(Option, Size, Alpha, Beta, In, Out)                                                       \
    Size(m), Size(n), Out(a), Size(lda), Out(pivots), Out(info)
#define POTRF_FORM(Option, Size, Alpha, Beta, In, Out)                                                       \
    Option(uplo), Size(n), Out(a), Size(lda), Out(info)
/* In a solve, m is the order of the matrix, and n is the number of right-hand sides. */
#define GESV_FORM(Option, Size, Alpha, Beta, In, Out)                                                        \
    Size(m), Size(n), Out(a), Size(lda), Out(pivots), Out(b), Size(ldb), Out(info)
#define GETRS_FORM(Option, Size, Alpha, Beta, In, Out)                                                       \
    Option(op_a), GESV_FORM(Option, Size, Alpha, Beta, In, Out)
#define POTRS_FORM(Option, Size, Alpha, Beta, In, Out)                                                       \
    Option(uplo), Size(m), Size(n), Out(a), Size(lda), Out(b), Size(ldb), Out(info)

// NOLINTBEGIN(bugprone-macro-parentheses): these are declarations
#define AS_LETTER(name) const char *name
#define AS_SIZE_ADDRESS(name) const blas_int *name
#define AS_INPUT(name) const void *name
#define AS_OUTPUT(name) void *name
#define AS_ENUM(name) int name
#define AS_SIZE(name) blas_int name
/* CBLAS takes a real scalar by value, and a complex one by address. */
#define AS_FLOAT(name) float name
#define AS_DOUBLE(name) double name
#define AS_COMPLEX(name) const void *name
// NOLINTEND(bugprone-macro-parentheses)

/* Fortran appends the lengths of the options. They are never read, since C callers leave them out. */
#define FORTRAN_PARAMETERS(form)                                                                             \
    form##_FORM(AS_LETTER, AS_SIZE_ADDRESS, AS_INPUT, AS_INPUT, AS_INPUT, AS_OUTPUT)
#define CBLAS_PARAMETERS(form, Size, alpha, beta)                                                            \
    int order, form##_FORM(AS_ENUM, Size, AS_##alpha, AS_##beta, AS_INPUT, AS_OUTPUT)
// clang-format on

/* MKL also has the Fortran names without an underscore, in small letters and in capitals. */
#define DECLARE_FORTRAN_NAMES(lower, upper, T, form, ...)                                                    \
    GEMM_API void lower##_(FORTRAN_PARAMETERS(form));                                                        \
    GEMM_API __typeof__(lower##_)(lower), (upper);
#define DECLARE_CBLAS_NAME(lower, upper, T, form, alpha, beta, ...)                                          \
    GEMM_API void cblas_##lower(CBLAS_PARAMETERS(form, AS_SIZE, alpha, beta));
BLAS_ROUTINES(DECLARE_FORTRAN_NAMES)
BLAS_ROUTINES(DECLARE_CBLAS_NAME)
LAPACK_ROUTINES(DECLARE_FORTRAN_NAMES)

/* ScaLAPACK's tuning hook, which gives the k of each local product. */
GEMM_API blas_int pilaenv_(const blas_int *grid, const char *precision, size_t precision_length);

#endif
