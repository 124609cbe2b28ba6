/* Makes the Fortran call that a product describes. A CBLAS call needs that if the next BLAS has no CBLAS. */
#include "../../common/core/triangle.h"
#include "offer.h"

/* Fortran passes addresses, and then the lengths of the options. A routine ignores any extra words. */
enum { MOST_OPTIONS = 4, MOST_WORDS = 16 };
#define FOUR_WORDS uintptr_t, uintptr_t, uintptr_t, uintptr_t
typedef void fortran_routine(FOUR_WORDS, FOUR_WORDS, FOUR_WORDS, FOUR_WORDS);

/* Gives the column-major call that computes the transpose of a row-major one's C. */
static gemm_product transposed(const gemm_product *given) {
    gemm_product x = *given;
    x.m = given->n;
    x.n = given->m;
    x.uplo = transposed_fill(given->uplo);
    x.fill = transposed_fill(given->fill);
    if (has_square_factor(x.routine)) {
        x.side = given->side == GEMM_LEFT ? GEMM_RIGHT : GEMM_LEFT;
    } else if (is_rank_update(x.routine)) {
        const gemm_op adjoint = has_hermitian_c(given) ? GEMM_CONJ_TRANS : GEMM_TRANS;
        x.op_a = given->op_a == GEMM_NO_TRANS ? adjoint : GEMM_NO_TRANS;
    } else {
        x.op_a = given->op_b;
        x.op_b = given->op_a;
    }
    /* Transposing a product exchanges its factors. In HER2K, that takes the place of conjugating alpha. */
    if (x.routine == GEMM_ROUTINE_GEMM || x.routine == GEMM_ROUTINE_HER2K) {
        x.a = given->b;
        x.lda = given->ldb;
        x.b = given->a;
        x.ldb = given->lda;
    }
    return x;
}

void call_via_fortran(any_function *function, const blas_call *call) {
    const gemm_product x = call->product.order == GEMM_COL_MAJOR ? call->product : transposed(&call->product);
    const void *const addresses[] = {[ARG_m] = &x.m, &x.n,   &x.k, x.alpha, x.a,      &x.lda, x.b,
                                     &x.ldb,         x.beta, x.c,  &x.ldc,  x.pivots, x.info};
    const blas_argument *arguments = call->routine->arguments;
    char letters[MOST_OPTIONS];
    uintptr_t w[MOST_WORDS];
    int count = 0;
    for (; arguments[count] < ARG_m; ++count) {
        letters[count] = letter_of(arguments[count], &x);
        w[count] = (uintptr_t)&letters[count];
    }
    for (; arguments[count] != END; ++count) {
        w[count] = (uintptr_t)addresses[arguments[count]];
    }
    for (; count < MOST_WORDS; ++count) {
        w[count] = 1;
    }
    ((fortran_routine *)function)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
                                  w[12], w[13], w[14], w[15]);
}
