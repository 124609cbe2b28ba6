/* The routines other than the product, wherever they run. Netlib's testers try every name on the device. */
#include "calls.h"
#include "core/routines.h"

#include <dlfcn.h>

enum { M = 5, N = 4, K = 3, LD = 6, NUMBERS = 2 * LD * LD };

static void call_cblas(const gemm_product *x) {
    const int order = (int)x->order;
    const int side = (int)x->side;
    const int uplo = (int)x->uplo;
    const int op = (int)x->op_a;
    const double alpha = *(const double *)x->alpha;
    const double beta = *(const double *)x->beta;
    if (x->routine == GEMM_ROUTINE_HERK) {
        cblas_zherk(order, uplo, op, N, K, alpha, x->a, LD, beta, x->c, LD);
    } else if (x->routine == GEMM_ROUTINE_SYRK) {
        cblas_zsyrk(order, uplo, op, N, K, x->alpha, x->a, LD, x->beta, x->c, LD);
    } else if (x->routine == GEMM_ROUTINE_HER2K) {
        cblas_zher2k(order, uplo, op, N, K, x->alpha, x->a, LD, x->b, LD, beta, x->c, LD);
    } else if (x->routine == GEMM_ROUTINE_SYR2K) {
        cblas_zsyr2k(order, uplo, op, N, K, x->alpha, x->a, LD, x->b, LD, x->beta, x->c, LD);
    } else if (has_triangular_factor(x->routine)) {
        (x->routine == GEMM_ROUTINE_TRMM ? cblas_ztrmm : cblas_ztrsm)(order, side, uplo, op, (int)x->diag, M,
                                                                      N, x->alpha, x->a, LD, x->c, LD);
    } else {
        (x->routine == GEMM_ROUTINE_HEMM ? cblas_zhemm : cblas_zsymm)(order, side, uplo, M, N, x->alpha, x->a,
                                                                      LD, x->b, LD, x->beta, x->c, LD);
    }
}

/* The library's own routines, which have their own tests, give the exact results. */
static void check_form(gemm_routine routine, unsigned form) {
    static const double alpha[] = {2, -3};
    static const double beta[] = {-1, 2};
    double arrays[4][NUMBERS];
    for (int i = 0; i < 4 * NUMBERS; ++i) {
        const int at = i % NUMBERS;
        /* A pivot of 1 + i divides exactly. */
        arrays[i / NUMBERS][at] = i < NUMBERS && at / 2 % (LD + 1) == 0
                                      ? 1
                                      : (at * at + 5 * (i / NUMBERS > 1) + 3 * (i >= NUMBERS)) % 7 - 3;
    }
    gemm_product x = {.size = sizeof x,
                      .routine = routine,
                      .order = GEMM_ROW_MAJOR + form % 2,
                      .uplo = GEMM_UPPER + form / 2 % 2,
                      .side = GEMM_LEFT + form / 4 % 2,
                      .diag = GEMM_NON_UNIT + form / 8 % 2,
                      .op_a = GEMM_NO_TRANS + form / 16,
                      .m = M,
                      .n = N,
                      .k = K,
                      .alpha = alpha,
                      .a = arrays[0],
                      .lda = LD,
                      .b = arrays[1],
                      .ldb = LD,
                      .beta = beta,
                      .c = arrays[2],
                      .ldc = LD};
    if (is_rank_update(routine) && x.op_a != GEMM_NO_TRANS) {
        x.op_a = has_hermitian_c(&x) ? GEMM_CONJ_TRANS : GEMM_TRANS;
    }
    x.side = has_square_factor(routine) ? x.side : 0;
    x.diag = has_triangular_factor(routine) ? x.diag : 0;
    call_cblas(&x);
    x.c = arrays[3];
    x.b = has_triangular_factor(routine) ? x.c : x.b;
    CHECK_OK(gemm_multiply(NULL, &x));
    for (int i = 0; i < NUMBERS; ++i) {
        CHECK_THAT(arrays[2][i] == arrays[3][i], "routine %d, form %u", routine, form);
    }
}

enum { FORMS = 48 };

static void check_all_forms(void) {
    for (unsigned i = 0; i < GEMM_ROUTINE_TRSM * FORMS; ++i) {
        check_form(GEMM_ROUTINE_HERK + i / FORMS, i % FORMS);
    }
}

DROP_IN_TEST(routines_run_on_the_device_or_in_the_built_in_loop) {
    require_device();
    CHECK(occurrences(run_scenario(check_all_forms, WITH(EVERYTHING, REPORT), 0), ": 48 on the device") == 8);
    CHECK(occurrences(run_scenario(check_all_forms, WITH(REPORT), 0), ": 48 in the built-in loop") == 8);
}

static void check_over_fortran_names(void) {
    const stand_in_state *next = load_next_blas(RTLD_GLOBAL);
    check_all_forms();
    CHECK(next->calls == GEMM_ROUTINE_TRSM * FORMS);
}

DROP_IN_TEST(a_next_blas_without_cblas_gets_routines_in_fortran_form) {
    require_device();
    run_scenario(check_over_fortran_names, NULL, 0);
}

static void fail_in_place(void) {
    const stand_in_state *next = load_next_blas(RTLD_GLOBAL);
    const double a = 2;
    double b = 6;
    spy.failure = GEMM_OUT_OF_MEMORY;
    cblas_dtrsm(GEMM_COL_MAJOR, GEMM_LEFT, GEMM_LOWER, GEMM_NO_TRANS, GEMM_NON_UNIT, 1, 1, 1, &a, 1, &b, 1);
    CHECK(b == 3 && spy.calls == 1 && next->calls == 0);
    spy.spoils_c = true;
    cblas_dtrsm(GEMM_COL_MAJOR, GEMM_LEFT, GEMM_LOWER, GEMM_NO_TRANS, GEMM_NON_UNIT, 1, 1, 1, &a, 1, &b, 1);
}

DROP_IN_TEST(a_solve_is_repeated_only_if_it_has_not_begun_to_write) {
    require_device();
    CHECK_SAYS(run_scenario(fail_in_place, WITH(EVERYTHING), 1), "cblas_dtrsm cannot be completed");
}

static void make_bad_routine_calls(void) {
    cblas_zherk(GEMM_COL_MAJOR, GEMM_LOWER, GEMM_TRANS, 2, 2, 1, NULL, 2, 1, NULL, 2);
    CHECK(strcmp(last_complaint(), "cblas_zherk 3") == 0);
    cblas_dsymm(GEMM_ROW_MAJOR, GEMM_RIGHT, GEMM_LOWER, 2, 3, 1, NULL, 2, NULL, 3, 1, NULL, 3);
    CHECK(strcmp(last_complaint(), "cblas_dsymm 8") == 0);
    const blas_int two = 2;
    const blas_int one = 1;
    strsm_("l", "u", "n", "x", &two, &two, NULL, NULL, &two, NULL, &two);
    CHECK(strcmp(last_complaint(), "STRSM  4") == 0);
    ssyr2k_("L", "T", &one, &two, NULL, NULL, &two, NULL, &one, NULL, NULL, &one);
    CHECK(strcmp(last_complaint(), "SSYR2K 9") == 0);
}

DROP_IN_TEST(a_routines_bad_argument_goes_to_xerbla_with_its_position) {
    run_scenario(make_bad_routine_calls, NULL, 0);
}
