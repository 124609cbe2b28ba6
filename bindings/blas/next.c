#include "next.h"

/* A process may hold libraries of both widths, so integers are passed on in 64 bits, which suits either. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "A 32-bit BLAS reads the low half.");
typedef void wide_fortran_gemm(const char *transa, const char *transb, const int64_t *m, const int64_t *n,
                               const int64_t *k, const void *alpha, const void *a, const int64_t *lda,
                               const void *b, const int64_t *ldb, const void *beta, void *c,
                               const int64_t *ldc, size_t transa_length, size_t transb_length);

static any_function *find_nearest(blas_interface interface, const blas_call *call) {
    any_function *function = find_hidden(symbol_name(interface, call->routine), UNVERSIONED, call->site);
    return function == NULL && call->routine == BLAS_ZGEMM3M
               ? find_hidden(symbol_name(interface, BLAS_ZGEMM), UNVERSIONED, call->site)
               : function;
}

next_routine find_next(const blas_call *call) {
    any_function *function = find_hidden(call->spelling, UNVERSIONED, call->site);
    function = function != NULL ? function : find_nearest(call->interface, call);
    /* Never the other way round: a CBLAS without Fortran names may be a wrapper that calls ours. */
    return function == NULL && call->interface == CBLAS ? (next_routine){find_nearest(FORTRAN, call), FORTRAN}
                                                        : (next_routine){function, call->interface};
}

static char letter_of(const blas_call *call, int which) {
    const gemm_op op = which == 0 ? call->product.op_a : call->product.op_b;
    return *(call->interface == FORTRAN ? &call->letters[which] : &"NTCR"[op - GEMM_NO_TRANS]);
}

static void call_fortran(wide_fortran_gemm *gemm, const blas_call *call) {
    const gemm_product *x = &call->product;
    const char transa = letter_of(call, 0);
    const char transb = letter_of(call, 1);
    if (x->order == GEMM_COL_MAJOR) {
        gemm(&transa, &transb, &x->m, &x->n, &x->k, x->alpha, x->a, &x->lda, x->b, &x->ldb, x->beta, x->c,
             &x->ldc, 1, 1);
    } else {
        /* Transposing a product reverses it. */
        gemm(&transb, &transa, &x->n, &x->m, &x->k, x->alpha, x->b, &x->ldb, x->a, &x->lda, x->beta, x->c,
             &x->ldc, 1, 1);
    }
}

#define CALL_CBLAS(scalar, alpha, beta)                                                                      \
    ((void (*)(int, int, int, int64_t, int64_t, int64_t, scalar, const void *, int64_t, const void *,        \
               int64_t, scalar, void *, int64_t))gemm)((int)x->order, (int)x->op_a, (int)x->op_b, x->m,      \
                                                       x->n, x->k, alpha, x->a, x->lda, x->b, x->ldb, beta,  \
                                                       x->c, x->ldc)

static void call_cblas(any_function *gemm, const gemm_product *x) {
    if (x->type == GEMM_TYPE_F32) {
        CALL_CBLAS(float, *(const float *)x->alpha, *(const float *)x->beta);
    } else if (x->type == GEMM_TYPE_F64) {
        CALL_CBLAS(double, *(const double *)x->alpha, *(const double *)x->beta);
    } else {
        CALL_CBLAS(const void *, x->alpha, x->beta);
    }
}

void call_next(next_routine next, const blas_call *call) {
    if (next.interface == FORTRAN) {
        call_fortran((wide_fortran_gemm *)next.function, call);
    } else {
        call_cblas(next.function, &call->product);
    }
}
