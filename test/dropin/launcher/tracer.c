/* A preload that wraps a function of each BLAS, and forwards with RTLD_NEXT. */
#define _GNU_SOURCE // NOLINT: for RTLD_NEXT
#include "../gpu_blas/stand_in.h"
#include "dgemm.h"

#include <dlfcn.h>
#include <stdio.h>

#define NEXT(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))

/* Printing after the call keeps the compiler from making it a jump, which would hide the tracer. */
void dgemm_(DGEMM_PARAMETERS) {
    NEXT(dgemm_)(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
    puts("traced");
}

any_gemm cublasDgemm_v2;

#define SLOT_VALUE(index) slot_##index
int cublasDgemm_v2(ALL_SLOTS(SLOT_PARAMETER)) {
    const int status = NEXT(cublasDgemm_v2)(ALL_SLOTS(SLOT_VALUE));
    puts("traced");
    return status;
}
