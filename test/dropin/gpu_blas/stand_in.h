/* Libraries that play cuBLAS and rocBLAS. Their products only note their arguments.
 *
 * Every argument of those is an integer or a pointer, and on 64-bit Linux each has a slot of its own. So one
 * C type serves for them all, and a string says what is in which slot: h handle    x y ops    m n k    P Q
 * alpha, beta    a b c d arrays    1 2 3 4 their leading dimensions A B C D their strides    t the type of A
 * or B    T that of C or D    N batch    F compute type    0 any other option
 * s side    u triangle    g diagonal */
#ifndef CROSSGEMM_TEST_VENDOR_STAND_IN_H
#define CROSSGEMM_TEST_VENDOR_STAND_IN_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { SLOTS = 32, STAND_IN_STATUS = 77 };

#define EIGHT_SLOTS(X, first)                                                                                \
    X(first##0), X(first##1), X(first##2), X(first##3), X(first##4), X(first##5), X(first##6), X(first##7)
#define ALL_SLOTS(X) EIGHT_SLOTS(X, 0), EIGHT_SLOTS(X, 01), EIGHT_SLOTS(X, 02), EIGHT_SLOTS(X, 03)
#define SLOT_PARAMETER(index) int64_t slot_##index
typedef int any_gemm(ALL_SLOTS(SLOT_PARAMETER));

typedef struct {
    const void *library; /* A handle is of no use to any other. */
    void *stream;
    int pointer_mode, math, multiprocessors;
    bool is_size_query;
    atomic_int calls;
    void (*during_call)(void); /* Unless this is NULL, each product calls it. */
    int64_t slots[SLOTS];
} stand_in_handle;

/* X takes a name, its slots, and the type of its A, if the name tells. Each name also has a twin that ends in
 * _64. */
#define SINGLE "hxymnkPa1b2Qc3"
#define TABLES "hxymnkPa1b2Qc3N"
#define STRIDED "hxymnkPa1Ab2BQc3CN"
// clang-format off
#define ROUTINES(X, start, end, letter)                                 \
    X(start##letter##syrk##end, "huxnkPa1Qc3", letter)                  \
    X(start##letter##syr2k##end, "huxnkPa1b2Qc3", letter)               \
    X(start##letter##syrkx, "huxnkPa1b2Qc3", letter)                    \
    X(start##letter##symm##end, "hsumnPa1b2Qc3", letter)                \
    X(start##letter##trmm##end, "hsuxgmnPa1b2c3", letter)               \
    X(start##letter##trsm##end, "hsuxgmnPa1c3", letter)
#define HERMITIAN(X, start, end, letter)                                \
    X(start##letter##herk##end, "huxnkPa1Qc3", letter)                  \
    X(start##letter##her2k##end, "huxnkPa1b2Qc3", letter)               \
    X(start##letter##herkx, "huxnkPa1b2Qc3", letter)                    \
    X(start##letter##hemm##end, "hsumnPa1b2Qc3", letter)
#define CUBLAS_TYPE(X, letter)                                          \
    ROUTINES(X, cublas, _v2, letter)                                    \
    X(cublas##letter##gemm_v2, SINGLE, letter)                          \
    X(cublas##letter##trsmBatched, "hsuxgmnPa1c3N", letter)             \
    X(cublas##letter##gemmBatched, TABLES, letter)                      \
    X(cublas##letter##gemmStridedBatched, STRIDED, letter)
#define CUBLAS_NAMES(X)                                                 \
    CUBLAS_TYPE(X, S) CUBLAS_TYPE(X, D) CUBLAS_TYPE(X, C) CUBLAS_TYPE(X, Z) \
    HERMITIAN(X, cublas, _v2, C) HERMITIAN(X, cublas, _v2, Z)           \
    X(cublasCgemm3m, SINGLE, C)                                         \
    X(cublasZgemm3m, SINGLE, Z)                                         \
    X(cublasCgemm3mBatched, TABLES, C)                                  \
    X(cublasCgemm3mStridedBatched, STRIDED, C)                          \
    X(cublasSgemmEx, "hxymnkPat1bt2QcT3", S)                            \
    X(cublasCgemmEx, "hxymnkPat1bt2QcT3", C)                            \
    X(cublasCgemm3mEx, "hxymnkPat1bt2QcT3", C)                          \
    X(cublasGemmEx, "hxymnkPat1bt2QcT3F0", any)                         \
    X(cublasGemmBatchedEx, "hxymnkPat1bt2QcT3NF0", any)                 \
    X(cublasGemmStridedBatchedEx, "hxymnkPat1Abt2BQcT3CNF0", any)
#define ROCBLAS_TYPE(X, letter)                                         \
    ROUTINES(X, rocblas_, , letter)                                     \
    X(rocblas_##letter##gemmt, "huxynkPa1b2Qc3", letter)                \
    X(rocblas_##letter##gemmt_batched, "huxynkPa1b2Qc3N", letter)       \
    X(rocblas_##letter##gemmt_strided_batched, "huxynkPa1Ab2BQc3CN", letter) \
    X(rocblas_##letter##trsm_batched, "hsuxgmnPa1c3N", letter)          \
    X(rocblas_##letter##trsm_strided_batched, "hsuxgmnPa1Ac3CN", letter) \
    X(rocblas_##letter##gemm, SINGLE, letter)                           \
    X(rocblas_##letter##gemm_batched, TABLES, letter)                   \
    X(rocblas_##letter##gemm_strided_batched, STRIDED, letter)
#define ROCBLAS_NAMES(X)                                                \
    ROCBLAS_TYPE(X, s) ROCBLAS_TYPE(X, d) ROCBLAS_TYPE(X, c) ROCBLAS_TYPE(X, z) \
    HERMITIAN(X, rocblas_, , c) HERMITIAN(X, rocblas_, , z)             \
    X(rocblas_gemm_ex, "hxymnkPat1bt2QcT3dT4F000", any)                 \
    X(rocblas_gemm_batched_ex, "hxymnkPat1bt2QcT3dT4NF000", any)        \
    X(rocblas_gemm_strided_batched_ex, "hxymnkPat1Abt2BQcT3CdT4DNF000", any)
// clang-format on

#ifdef IS_ROCBLAS
#define OWN_NAMES ROCBLAS_NAMES
#else
#define OWN_NAMES CUBLAS_NAMES
#endif

#endif
