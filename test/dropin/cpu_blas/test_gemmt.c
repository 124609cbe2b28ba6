/* GEMMT and GEMMTR: one triangle of a product. */
#include "calls.h"

#include <dlfcn.h>
#include <string.h>

enum { N = 11, K = 3, LD = 12, NUMBERS = 2 * LD * N };

/* The bits of `variant` choose the name, the interface, the order, the triangle and the ops. */
static void check_triangle(unsigned variant) {
    const bool is_cblas = variant & 2;
    const gemm_order order = is_cblas && variant & 4 ? GEMM_ROW_MAJOR : GEMM_COL_MAJOR;
    const bool is_lower = variant & 8;
    const gemm_op op_a = variant & 16 ? GEMM_CONJ_TRANS : GEMM_NO_TRANS;
    const gemm_op op_b = variant & 4 ? GEMM_TRANS : GEMM_NO_TRANS;
    double a[NUMBERS];
    double b[NUMBERS];
    double old[NUMBERS];
    for (int i = 0; i < NUMBERS; ++i) {
        a[i] = i * i % 13 - 6;
        b[i] = i * 5 % 11 - 5;
        old[i] = i % 7;
    }
    const double alpha[2] = {2, -1};
    const double beta[2] = {3, 1};
    long double expected[2 * N * N];
    CHECK_OK(gemm_reference(GEMM_TYPE_COMPLEX_F64, order, op_a, op_b, N, N, K, alpha, a, LD, b, LD, beta, old,
                            LD, expected, NULL));
    double c[NUMBERS];
    memcpy(c, old, sizeof c);
    if (is_cblas) {
        (variant & 1 ? cblas_zgemmtr : cblas_zgemmt)((int)order, is_lower ? GEMM_LOWER : GEMM_UPPER,
                                                     (int)op_a, (int)op_b, N, K, alpha, a, LD, b, LD, beta, c,
                                                     LD);
    } else {
        const blas_int ld = LD;
        (variant & 1 ? zgemmtr_ : zgemmt_)(is_lower ? "L" : "u", variant & 16 ? "C" : "N",
                                           variant & 4 ? "T" : "N", &(blas_int){N}, &(blas_int){K}, alpha, a,
                                           &ld, b, &ld, beta, c, &ld);
    }
    for (int i = 0; i < NUMBERS; ++i) {
        const int line = i / 2 / LD;
        const int along = i / 2 % LD;
        const bool is_computed =
            along < N && (is_lower == (order == GEMM_COL_MAJOR) ? along >= line : along <= line);
        CHECK_THAT(c[i] == (is_computed ? expected[2 * (line * N + along) + i % 2] : old[i]),
                   "variant %u is wrong at %d", variant, i);
    }
}

static void check_every_variant(void) {
    for (unsigned variant = 0; variant < 32; ++variant) {
        check_triangle(variant);
    }
}

DROP_IN_TEST(gemmt_is_taken_in_the_reproducible_mode) {
    require_device();
    const char *report = run_scenario(check_every_variant, WITH(REPORT, "CROSSGEMM_MATH", "reproducible"), 0);
    CHECK_THAT(occurrences(report, ": 8 on the device") == 4, "%s", report);
    CHECK_SAYS(report, "0 calls were not reproducible");
}

static void use_the_next_blas(void) {
    const stand_in_state *next = load_next_blas(RTLD_GLOBAL);
    check_every_variant();
    CHECK(next->calls == 32 && next->refused_calls == 0);
}

DROP_IN_TEST(gemmt_goes_to_whichever_of_its_names_the_next_blas_has) {
    require_device();
    run_scenario(use_the_next_blas, NULL, 0);
}

static void have_neither_gpu_nor_blas(void) {
    spy.has_no_gpu = true;
    check_every_variant();
    const blas_int one = 1;
    double x[2] = {0};
    zgemmt_("X", "N", "N", &one, &one, x, x, &one, x, &one, x, x, &one);
    CHECK_THAT(strcmp(last_complaint(), "ZGEMMT 1") == 0, "%s", last_complaint());
}

DROP_IN_TEST(the_built_in_loop_computes_one_triangle) {
    CHECK(occurrences(run_scenario(have_neither_gpu_nor_blas, WITH(REPORT), 0), ": 8 in the built-in loop") ==
          4);
}
