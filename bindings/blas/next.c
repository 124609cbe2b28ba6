#include "next.h"

#include <stdatomic.h>

static any_function *cached_symbol(blas_interface interface, blas_routine routine) {
    static struct {
        _Atomic(any_function *) function;
        atomic_bool known;
    } cache[INTERFACES][ROUTINES];
    if (!atomic_load(&cache[interface][routine].known)) {
        atomic_store(&cache[interface][routine].function, find_elsewhere(symbol_name(interface, routine)));
        atomic_store(&cache[interface][routine].known, true);
    }
    return atomic_load(&cache[interface][routine].function);
}

static next_routine find_in(blas_interface interface, blas_routine routine) {
    any_function *function = cached_symbol(interface, routine);
    return (next_routine){function == NULL && routine == ZGEMM3M ? cached_symbol(interface, ZGEMM) : function,
                          interface};
}

next_routine find_next(const blas_call *call) {
    const next_routine same = find_in(call->interface, call->routine);
    /* Never the other way round: a CBLAS without Fortran names may be a wrapper that calls ours. */
    return same.function == NULL && call->interface == CBLAS ? find_in(FORTRAN, call->routine) : same;
}

static void call_fortran(fortran_gemm *gemm, const gemm_product *x) {
    static const char letters[] = "NTCR";
    const char *transa = &letters[x->op_a - GEMM_NO_TRANS];
    const char *transb = &letters[x->op_b - GEMM_NO_TRANS];
    const blas_int m = (blas_int)x->m;
    const blas_int n = (blas_int)x->n;
    const blas_int k = (blas_int)x->k;
    const blas_int lda = (blas_int)x->lda;
    const blas_int ldb = (blas_int)x->ldb;
    const blas_int ldc = (blas_int)x->ldc;
    void *c = x->c;
    if (x->order == GEMM_COL_MAJOR) {
        gemm(transa, transb, &m, &n, &k, x->alpha, x->a, &lda, x->b, &ldb, x->beta, c, &ldc, 1, 1);
    } else {
        /* Transposing a product reverses it. */
        gemm(transb, transa, &n, &m, &k, x->alpha, x->b, &ldb, x->a, &lda, x->beta, c, &ldc, 1, 1);
    }
}

#define CALL_CBLAS(signature, alpha, beta)                                                                   \
    ((signature *)gemm)((int)x->order, (int)x->op_a, (int)x->op_b, (blas_int)x->m, (blas_int)x->n,           \
                        (blas_int)x->k, alpha, x->a, (blas_int)x->lda, x->b, (blas_int)x->ldb, beta, x->c,   \
                        (blas_int)x->ldc)

static void call_cblas(any_function *gemm, const gemm_product *x) {
    if (x->type == GEMM_TYPE_F32) {
        CALL_CBLAS(cblas_f32_gemm, *(const float *)x->alpha, *(const float *)x->beta);
    } else if (x->type == GEMM_TYPE_F64) {
        CALL_CBLAS(cblas_f64_gemm, *(const double *)x->alpha, *(const double *)x->beta);
    } else {
        CALL_CBLAS(cblas_complex_gemm, x->alpha, x->beta);
    }
}

void call_next(next_routine next, const gemm_product *x) {
    if (next.interface == FORTRAN) {
        call_fortran((fortran_gemm *)next.function, x);
    } else {
        call_cblas(next.function, x);
    }
}
