#include "arguments.h"

#include "dropin/symbols.h"

#include <stdio.h>

typedef void fortran_handler(const char *routine, const blas_int *position, size_t routine_length);
typedef void cblas_handler(blas_int position, const char *routine, const char *format, ...);

/* A program exports its own handler only if a library that it links refers to it. */
extern __attribute__((weak, visibility("default"))) fortran_handler xerbla_;
extern __attribute__((weak, visibility("default"))) cblas_handler cblas_xerbla;
/* While this is set, Netlib's cblas_xerbla exchanges the positions of m and n, and of lda and ldb. */
extern __attribute__((weak, visibility("default"))) int RowMajorStrg;

static int64_t least_ld(const gemm_product *x, blas_rules rules, gemm_op op, int64_t rows, int64_t cols) {
    const int64_t length = is_transposed(op) == (x->order == GEMM_ROW_MAJOR) ? rows : cols;
    return length == 0 && rules == REFERENCE_RULES ? 1 : length;
}

int bad_argument(const blas_call *call, blas_rules rules) {
    const gemm_product *x = &call->product;
    const gemm_op last_op = rules == LENIENT_RULES ? GEMM_CONJ : GEMM_CONJ_TRANS;

    const int cblas_position = x->order != GEMM_ROW_MAJOR && x->order != GEMM_COL_MAJOR ? 1
                               : x->op_a < GEMM_NO_TRANS || x->op_a > last_op           ? 2
                               : x->op_b < GEMM_NO_TRANS || x->op_b > last_op           ? 3
                               : x->m < 0                                               ? 4
                               : x->n < 0                                               ? 5
                               : x->k < 0                                               ? 6
                               : x->lda < least_ld(x, rules, x->op_a, x->m, x->k)       ? 9
                               : x->ldb < least_ld(x, rules, x->op_b, x->k, x->n)       ? 11
                               : x->ldc < least_ld(x, rules, GEMM_NO_TRANS, x->m, x->n) ? 14
                                                                                        : 0;
    return cblas_position > 0 && call->interface == FORTRAN ? cblas_position - 1 : cblas_position;
}

static bool tell_xerbla(blas_routine routine, blas_int position) {
    static const char *const names[ROUTINES] = {"SGEMM ", "DGEMM ", "CGEMM ", "ZGEMM ", "ZGEMM3M"};
    fortran_handler *handler =
        xerbla_ != NULL ? xerbla_ : (fortran_handler *)find_hidden("xerbla_", UNVERSIONED, NULL);
    if (handler != NULL) {
        handler(names[routine], &position, strlen(names[routine]));
    }
    return handler != NULL;
}

static bool tell_cblas_xerbla(blas_routine routine, blas_int position) {
    cblas_handler *handler =
        cblas_xerbla != NULL ? cblas_xerbla : (cblas_handler *)find_hidden("cblas_xerbla", UNVERSIONED, NULL);
    if (&RowMajorStrg != NULL) {
        RowMajorStrg = 0;
    }
    if (handler != NULL) {
        handler(position, symbol_name(CBLAS, routine), "");
    }
    return handler != NULL;
}

void report_bad_argument(const blas_call *call, int position) {
    static const char *const names[] = {"order", "transa", "transb", "m",   "n",    "k", "alpha",
                                        "a",     "lda",    "b",      "ldb", "beta", "c", "ldc"};
    if (!(call->interface == FORTRAN ? tell_xerbla : tell_cblas_xerbla)(call->routine, position)) {
        fprintf(stderr, "crossgemm: argument %d (%s) of %s has an illegal value; C was left as it was\n",
                position, names[call->interface == FORTRAN ? position : position - 1],
                symbol_name(call->interface, call->routine));
    }
}
