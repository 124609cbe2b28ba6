/* A call of a CPU BLAS or of LAPACK, which is offered to crossgemm before it is passed on. The *next BLAS* is
 * the one that would have had the call without the drop-in, and likewise the next LAPACK. */
#ifndef CROSSGEMM_CPU_BLAS_OFFER_H
#define CROSSGEMM_CPU_BLAS_OFFER_H

#include "blas.h"
#include "shared/forward.h"
#include "shared/services.h"

typedef enum { FORTRAN, CBLAS, INTERFACES } blas_interface;

/* The arguments, by their names in the forms of blas.h. The options come first. */
// clang-format off
typedef enum {
    END, ARG_side, ARG_uplo, ARG_fill, ARG_op_a, ARG_op_b, ARG_diag,
    ARG_m, ARG_n, ARG_k, ARG_alpha, ARG_a, ARG_lda, ARG_b, ARG_ldb, ARG_beta, ARG_c, ARG_ldc,
    ARG_pivots, ARG_info
} blas_argument;
// clang-format on

/* One row of the table of names. */
typedef struct blas_routine {
    gemm_routine routine;
    gemm_type type;
    bool is_3m;
    blas_argument arguments[14]; /* In Fortran's order, up to END. CBLAS has the order before them. */
    const char *capitals;
    /* The names of a routine that has the same arguments and computes the same, or NULL. */
    const char *substitutes[INTERFACES];
    struct blas_routine *parts[2]; /* Only GESV and POSV have these: the factorisation and the solve. */
    routine_tally tallies[INTERFACES];
} blas_routine;

typedef struct {
    blas_routine *routine;
    blas_interface interface;
    const void *site; /* The caller's address. */
    gemm_product product;
    bool entered_next_blas;
    /* For a report, a call that is passed on is timed until leave_next_blas. Otherwise `times` is NULL. */
    shape_record *times;
    double start_time;
} blas_call;

static inline const char *name_of(const blas_call *call) {
    return call->routine->tallies[call->interface].name;
}

/* Gives NULL if the call has been dealt with. Otherwise the caller is to pass its arguments to the function
 * that is given, which is `next` or a substitute for it, and then to call leave_next_blas. */
any_function *offer_call(blas_call *call, any_function *next);
void leave_next_blas(const blas_call *call);

/* Notes the time if there is to be a report. */
void start_timing(blas_call *call, vendor_kind vendor);

/* ---- lapack.c */

/* Does for a checked call of LAPACK what offer_call does. `next` is NULL if the process has no other LAPACK.
 */
any_function *offer_lapack_call(blas_call *call, any_function *next);

/* A product's info is the caller's, so it has the width of a blas_int. */
static inline blas_int *info_of(const gemm_product *x) {
    return (void *)x->info;
}

/* ---- arguments.c: the reference BLAS's rules for arguments, and its way of reporting a bad one */

/* These turn an option's letter into its enum's value, which is 0 for a bad letter, and back. */
unsigned option_of(blas_argument option, char letter);
char letter_of(blas_argument option, const gemm_product *x);

/* Some BLAS libraries also accept conjugation alone, and a leading dimension of 0 for an empty matrix. */
typedef enum { REFERENCE_RULES, LENIENT_RULES } blas_rules;

/* Gives the position of the first bad argument, counted from 1 in the caller's interface, or else 0. */
int bad_argument(const blas_call *call, blas_rules rules);
/* Calls the process's xerbla or cblas_xerbla, which need not return. It is for when no next BLAS can. */
void report_bad_argument(const blas_call *call, int position);

/* ---- The places where a checked call can run, besides the next BLAS's function of the same interface */

/* Runs the call on this process's GPU. Unless that gives TAKEN, the call is still to be done. If it can be
 * neither finished nor repeated, the process ends. */
route_verdict offload(const blas_call *call);

/* Makes a call through a Fortran routine, such as that of a next BLAS that has no CBLAS. */
void call_via_fortran(any_function *function, const blas_call *call);

/* The built-in loops, for a process that has neither a GPU nor another BLAS. The first is for GEMM. */
void multiply_slowly(const gemm_product *x);
void run_routine_slowly(const gemm_product *x);
/* This stands in for a next LAPACK, and has its arithmetic done by the BLAS. */
void run_lapack_over_blas(const gemm_product *x);

#endif
