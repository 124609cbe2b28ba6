#include "next.h"

#include "arguments.h"

/* A process may hold libraries of both widths, so integers are passed on in 64 bits, which suits either. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "A 32-bit BLAS reads the low half.");

/* Fortran passes addresses, and then the lengths of the options. A routine ignores whatever follows its own.
 */
enum { MOST_WORDS = 16 };
#define FOUR_WORDS uintptr_t, uintptr_t, uintptr_t, uintptr_t
typedef void fortran_routine(FOUR_WORDS, FOUR_WORDS, FOUR_WORDS, FOUR_WORDS);

/* Gives another routine that takes the same arguments and computes the same, or else this one. */
static blas_routine substitute_for(blas_routine routine) {
    static const blas_routine pairs[][2] = {{BLAS_CGEMM3M, BLAS_CGEMM},  {BLAS_ZGEMM3M, BLAS_ZGEMM},
                                            {BLAS_SGEMMT, BLAS_SGEMMTR}, {BLAS_DGEMMT, BLAS_DGEMMTR},
                                            {BLAS_CGEMMT, BLAS_CGEMMTR}, {BLAS_ZGEMMT, BLAS_ZGEMMTR},
                                            {BLAS_SGEMMTR, BLAS_SGEMMT}, {BLAS_DGEMMTR, BLAS_DGEMMT},
                                            {BLAS_CGEMMTR, BLAS_CGEMMT}, {BLAS_ZGEMMTR, BLAS_ZGEMMT}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; ++i) {
        if (pairs[i][0] == routine) {
            return pairs[i][1];
        }
    }
    return routine;
}

static any_function *find_nearest(blas_interface interface, const blas_call *call) {
    any_function *function = find_hidden(symbol_name(interface, call->routine), call->site);
    return function != NULL ? function
                            : find_hidden(symbol_name(interface, substitute_for(call->routine)), call->site);
}

next_routine find_next(const blas_call *call) {
    any_function *function = find_hidden(call->spelling, call->site);
    function = function != NULL ? function : find_nearest(call->interface, call);
    /* Never the other way round: a CBLAS without Fortran names may be a wrapper that calls ours. */
    return function == NULL && call->interface == CBLAS ? (next_routine){find_nearest(FORTRAN, call), FORTRAN}
                                                        : (next_routine){function, call->interface};
}

static gemm_fill other_triangle(gemm_fill fill) {
    return fill == GEMM_UPPER ? GEMM_LOWER : fill == GEMM_LOWER ? GEMM_UPPER : GEMM_FULL;
}

/* Gives the column-major call that computes the transpose of a row-major one's C. */
static gemm_product transposed(const gemm_product *given) {
    gemm_product x = *given;
    x.m = given->n;
    x.n = given->m;
    x.side = given->side == GEMM_LEFT ? GEMM_RIGHT : given->side == GEMM_RIGHT ? GEMM_LEFT : 0;
    x.uplo = other_triangle(given->uplo);
    x.fill = other_triangle(given->fill);
    if (is_update(given)) {
        x.op_a = given->op_a != GEMM_NO_TRANS ? GEMM_NO_TRANS
                 : has_real_beta(given)       ? GEMM_CONJ_TRANS
                                              : GEMM_TRANS;
    } else if (given->routine == GEMM_ROUTINE_GEMM) {
        x.op_a = given->op_b;
        x.op_b = given->op_a;
    }
    /* Transposing a product reverses it. In HER2K, that takes the place of conjugating alpha. */
    if (given->routine == GEMM_ROUTINE_GEMM || given->routine == GEMM_ROUTINE_HER2K) {
        x.a = given->b;
        x.lda = given->ldb;
        x.b = given->a;
        x.ldb = given->lda;
    }
    return x;
}

static void call_fortran(fortran_routine *routine, const blas_call *call) {
    const gemm_product x = call->product.order == GEMM_COL_MAJOR ? call->product : transposed(&call->product);
    const void *const addresses[] = {[SIZE_M] = &x.m, &x.n,   &x.k, x.alpha, x.a, &x.lda, x.b,
                                     &x.ldb,          x.beta, x.c,  &x.ldc};
    const blas_argument *arguments = arguments_of(call);
    char letters[MOST_OPTIONS];
    uintptr_t w[MOST_WORDS];
    int count = 0;
    for (; arguments[count] <= DIAG; ++count) {
        letters[count] =
            (char)(call->interface == FORTRAN ? call->letters[count] : letter_of(arguments[count], &x));
        w[count] = (uintptr_t)&letters[count];
    }
    for (; arguments[count] != END; ++count) {
        w[count] = (uintptr_t)addresses[arguments[count]];
    }
    for (; count < MOST_WORDS; ++count) {
        w[count] = 1;
    }
    routine(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13], w[14],
            w[15]);
}

void call_next(next_routine next, const blas_call *call) {
    if (next.interface == FORTRAN) {
        call_fortran((fortran_routine *)next.function, call);
    } else {
        call->call_cblas(next.function, &call->product);
    }
}
