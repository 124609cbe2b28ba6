/* The argument lists that cuBLAS and rocBLAS have in common, and the macro that makes a function of a name.
 *
 * A list has the arguments after the handle, each as X(its C type, its name, the fields of a vendor_call that
 * it sets). The function's parameters, its vendor_call and the call that passes it on all come from that one
 * list. `Int` is the type of the sizes. The vendor's files define op_of, uplo_of, side_of and diag_of. */
#ifndef CROSSGEMM_GPU_BLAS_EXPORT_H
#define CROSSGEMM_GPU_BLAS_EXPORT_H

#include "offer.h"

// clang-format off
#define AS_PARAMETER(Type, name, ...) Type name
#define AS_ARGUMENT(Type, name, ...) name
/* Every array that a call may write has the type void *. */
#define AS_TIMED_ARGUMENT(Type, name, ...)                                                                   \
    _Generic((name), void *: timed_argument(&timed, _Generic((name), void *: (name), default: NULL)),        \
             default: (name))
#define AS_FIELDS(Type, name, ...) __VA_ARGS__

#define EXPORT_WIDTH(symbol, Int, LIST, ...)                                                                 \
    EXPORT(int, symbol, (void *handle, LIST(AS_PARAMETER, Int)),                                             \
           static vendor_routine routine = {.tally.name = #symbol, __VA_ARGS__};                             \
           vendor_call call = {.site = site, .fetched = fetched, .handle = handle, LIST(AS_FIELDS, Int)};    \
           if (goes_straight_on(next)) {                                                                     \
               return ((__typeof__(symbol) *)next)(handle, LIST(AS_ARGUMENT, Int));                          \
           }                                                                                                 \
           if (dropin()->settings()->report) {                                                               \
               timed_call timed;                                                                             \
               for (begin_timed_call(&timed, &routine, &call, next); timed.wants_vendor;) {                  \
                   resume_timed_call(&timed,                                                                 \
                                     ((__typeof__(symbol) *)next)(handle, LIST(AS_TIMED_ARGUMENT, Int)));    \
               }                                                                                             \
               return timed.status;                                                                          \
           }                                                                                                 \
           int status = offer_call(&routine, &call, next);                                                   \
           if (status == PASS_ON) {                                                                          \
               is_inside_vendor = true;                                                                      \
               status = ((__typeof__(symbol) *)next)(handle, LIST(AS_ARGUMENT, Int));                        \
               is_inside_vendor = false;                                                                     \
           }                                                                                                 \
           return status;)

/* Exports a name, and its twin with 64-bit sizes. The last arguments are fields of its vendor_routine. */
#define NAME(symbol, LIST, ...)                                                                              \
    EXPORT_WIDTH(symbol, int32_t, LIST, __VA_ARGS__) EXPORT_WIDTH(symbol##_64, int64_t, LIST, __VA_ARGS__)

/* ---- Kinds of argument */
#define FIELD(X, Type, name) X(Type, name, .product.name = (name))
#define OPTION(X, kind, name) X(int, name, .product.name = kind##_of(name))
#define EXTRA(X, Type, name) X(Type, name, .ex.name = (name))
#define SCALAR(X, name) FIELD(X, const void *, name)
#define MATRIX(X, Int, name) FIELD(X, void *, name), FIELD(X, Int, ld##name)
#define STRIDED(X, Int, name) MATRIX(X, Int, name), FIELD(X, int64_t, stride_##name)
#define TYPED(X, Int, name) FIELD(X, void *, name), EXTRA(X, int, name##_type), FIELD(X, Int, ld##name)
#define TYPED_STRIDED(X, Int, name) TYPED(X, Int, name), FIELD(X, int64_t, stride_##name)

/* ---- Lists. `Matrix` is one of the four kinds of matrix above. */
#define OPERANDS(X, Int, Matrix)                                                                             \
    SCALAR(X, alpha), Matrix(X, Int, a), Matrix(X, Int, b), SCALAR(X, beta), Matrix(X, Int, c)
#define GEMM_WITH(X, Int, Matrix)                                                                            \
    OPTION(X, op, op_a), OPTION(X, op, op_b), FIELD(X, Int, m), FIELD(X, Int, n), FIELD(X, Int, k),          \
    OPERANDS(X, Int, Matrix)
#define GEMM(X, Int) GEMM_WITH(X, Int, MATRIX)
#define GEMM_BATCHED(X, Int) GEMM_WITH(X, Int, MATRIX), FIELD(X, Int, batch)
#define GEMM_STRIDED(X, Int) GEMM_WITH(X, Int, STRIDED), FIELD(X, Int, batch)

#define UPDATE_HEAD(X, Int) OPTION(X, uplo, uplo), OPTION(X, op, op_a), FIELD(X, Int, n), FIELD(X, Int, k)
#define RANK_K(X, Int)                                                                                       \
    UPDATE_HEAD(X, Int), SCALAR(X, alpha), MATRIX(X, Int, a), SCALAR(X, beta), MATRIX(X, Int, c)
#define RANK_2K(X, Int) UPDATE_HEAD(X, Int), OPERANDS(X, Int, MATRIX)
#define SYMM(X, Int)                                                                                         \
    OPTION(X, side, side), OPTION(X, uplo, uplo), FIELD(X, Int, m), FIELD(X, Int, n), OPERANDS(X, Int, MATRIX)
#define TRIANGULAR_HEAD(X, Int)                                                                              \
    OPTION(X, side, side), OPTION(X, uplo, uplo), OPTION(X, op, op_a), OPTION(X, diag, diag),                \
    FIELD(X, Int, m), FIELD(X, Int, n), SCALAR(X, alpha), MATRIX(X, Int, a)
#define TRMM(X, Int) TRIANGULAR_HEAD(X, Int), MATRIX(X, Int, b), MATRIX(X, Int, c)
#define SOLVED_IN_PLACE(X, Int)                                                                              \
    X(void *, b, .product.b = b, .product.c = b), X(Int, ldb, .product.ldb = ldb, .product.ldc = ldb)
#define TRSM(X, Int) TRIANGULAR_HEAD(X, Int), SOLVED_IN_PLACE(X, Int)
#define TRSM_BATCHED(X, Int) TRSM(X, Int), FIELD(X, Int, batch)

/* ---- Names that both vendors have. `start` ends with the type's letter, and `end` is cuBLAS's _v2. */
#define LEVEL_3_NAMES(start, end, T, trmm_interpreter)                                                       \
    NAME(start##gemm##end,  GEMM,    .type = (T))                                                            \
    NAME(start##syrk##end,  RANK_K,  .type = (T), .routine = GEMM_ROUTINE_SYRK)                              \
    NAME(start##syr2k##end, RANK_2K, .type = (T), .routine = GEMM_ROUTINE_SYR2K)                             \
    NAME(start##syrkx,      RANK_2K, .type = (T), .routine = GEMM_ROUTINE_SYR2K,                             \
         .interpret = interpret_rank_kx)                                                                     \
    NAME(start##symm##end,  SYMM,    .type = (T), .routine = GEMM_ROUTINE_SYMM)                              \
    NAME(start##trmm##end,  TRMM,    .type = (T), .routine = GEMM_ROUTINE_TRMM,                              \
         .interpret = (trmm_interpreter))                                                                    \
    NAME(start##trsm##end,  TRSM,    .type = (T), .routine = GEMM_ROUTINE_TRSM)
#define HERMITIAN_NAMES(start, end, T)                                                                       \
    NAME(start##herk##end,  RANK_K,  .type = (T), .routine = GEMM_ROUTINE_HERK)                              \
    NAME(start##her2k##end, RANK_2K, .type = (T), .routine = GEMM_ROUTINE_HER2K)                             \
    NAME(start##herkx,      RANK_2K, .type = (T), .routine = GEMM_ROUTINE_HER2K,                             \
         .interpret = interpret_rank_kx)                                                                     \
    NAME(start##hemm##end,  SYMM,    .type = (T), .routine = GEMM_ROUTINE_HEMM)
// clang-format on

#endif
