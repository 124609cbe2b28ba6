/* The normwise and reproducible modes, and their tolerance. */
#define _GNU_SOURCE // NOLINT: for feenableexcept
#include "calls.h"

#include <dlfcn.h>
#include <fenv.h>

#define REPRODUCIBLE "CROSSGEMM_MATH", "reproducible"

static double expected_tolerance;

static void match_the_c_api(void) {
    enum { M = 3, N = 2, K = 7 };
    double a[M * K];
    double b[K * N];
    for (int i = 0; i < M * K; ++i) {
        a[i] = 1.0 / (i + 3);
        b[i % (K * N)] = 1.0 / (2 * i - 7);
    }
    double ours[M * N];
    /* Reading a tolerance that overflows must not end such a program. */
    feenableexcept(FE_INVALID | FE_OVERFLOW);
    cblas_dgemm(GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, M, N, K, 1, a, M, b, K, 0, ours, M);
    fedisableexcept(FE_ALL_EXCEPT);
    CHECK(spy.calls == 1 && spy.math == GEMM_MATH_REPRODUCIBLE);
    double expected[M * N];
    CHECK_OK(gemm_set_math(NULL, GEMM_MATH_REPRODUCIBLE));
    CHECK_OK(gemm_set_tolerance(NULL, expected_tolerance));
    CHECK_OK(gemm_real_f64(NULL, GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, M, N, K, &(double){1}, a, M, b,
                           K, &(double){0}, expected, M));
    for (int i = 0; i < M * N; ++i) {
        CHECK_THAT(ours[i] == expected[i], "%a is not %a", ours[i], expected[i]);
    }
}

static const char *run_with_tolerance(const char *text, double meaning) {
    require_device();
    expected_tolerance = meaning;
    return run_scenario(match_the_c_api,
                        WITH("CROSSGEMM_MATH", " Reproducible\n", "CROSSGEMM_TOLERANCE", text), 0);
}

DROP_IN_TEST(a_reproducible_call_has_the_bits_of_the_c_api_at_the_same_tolerance) {
    CHECK(*run_with_tolerance(" 1E-4\r\n", 1e-4) == '\0');
    CHECK(*run_with_tolerance("+.001", 1e-3) == '\0');
    CHECK(*run_with_tolerance(" ", 0) == '\0');
}

DROP_IN_TEST(a_bad_tolerance_gets_one_warning_and_counts_as_0) {
    static const char *const texts[] = {"-1e-4", "0,001", "1e-4 1", "1e999", "nan"};
    for (int i = 0; i < COUNT(texts); ++i) {
        const char *said = run_with_tolerance(texts[i], 0);
        CHECK_SAYS(said, "ignoring CROSSGEMM_TOLERANCE");
        CHECK_SAYS(said, "must be a number such as 1e-8");
    }
}

static void make_calls_that_gain_nothing(void) {
    const stand_in_state *next = load_next_blas(RTLD_GLOBAL);
    check_blas_product(FORTRAN, BLAS_DGEMM, GEMM_COL_MAJOR, "NT", 1, 1, 1, 2);
    check_blas_product(CBLAS, BLAS_DGEMM, GEMM_ROW_MAJOR, "NN", 3, 2, 0, 2);
    check_blas_product(FORTRAN, BLAS_ZGEMM, GEMM_COL_MAJOR, "RN", 3, 2, 4, 2);
    check_blas_product(FORTRAN, BLAS_ZGEMM3M, GEMM_COL_MAJOR, "CN", 3, 2, 4, 2);
    CHECK(spy.math == GEMM_MATH_REPRODUCIBLE);
    double x[] = {3, 5};
    cblas_dgemm(GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, 1, 1, 1, 0, x, 1, x, 1, 2, x + 1, 1);
    CHECK(x[1] == 10 && next->calls == 0);
    check_blas_product(FORTRAN, BLAS_DGEMM, GEMM_COL_MAJOR, "NN", 0, 2, 4, 2);
}

DROP_IN_TEST(the_reproducible_mode_takes_calls_of_any_size) {
    require_device();
    const char *report = run_scenario(make_calls_that_gain_nothing,
                                      WITH(REPRODUCIBLE, REPORT, "CROSSGEMM_MIN_SIZE", "100"), 0);
    CHECK_SAYS(report, "crossgemm: 0 calls were not reproducible");
    CHECK(occurrences(report, "was passed on") == 0);
}

static void make_calls_that_cannot_be_served(void) {
    const stand_in_state *next = load_next_blas(RTLD_GLOBAL);
    double x[] = {3, 5, 7};
    fesetround(FE_UPWARD);
    cblas_dgemm(GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, 1, 1, 1, 1, x, 1, x + 1, 1, 0, x + 2, 1);
    fesetround(FE_TONEAREST);
    cblas_dgemm(GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, 1, 1, 1, 1, x, 1, x + 2, 1, 0, x, 1);
    CHECK(x[0] == 45);
    CHECK(next->calls == 2);
}

DROP_IN_TEST(calls_that_cannot_be_reproducible_get_one_warning_and_are_counted) {
    require_device();
    const char *said = run_scenario(make_calls_that_cannot_be_served, WITH(REPRODUCIBLE), 0);
    CHECK_SAYS(said, "cblas_dgemm was passed on, so its result is not reproducible: the rounding mode");
    CHECK_SAYS(said, "\n");
    CHECK_SAYS(run_scenario(make_calls_that_cannot_be_served, WITH(REPRODUCIBLE, REPORT), 0),
               "crossgemm: 2 calls were not reproducible");
}

static void multiply_without_a_gpu(void) {
    spy.has_no_gpu = true;
    load_next_blas(RTLD_GLOBAL);
    check_blas_product(FORTRAN, BLAS_DGEMM, GEMM_COL_MAJOR, "NN", 3, 2, 4, 2);
}

DROP_IN_TEST(the_reproducible_mode_warns_of_a_missing_gpu) {
    CHECK_SAYS(run_scenario(multiply_without_a_gpu, WITH(REPRODUCIBLE), 0),
               "not reproducible: no device could be used");
}

static void route_normwise_by_size(void) {
    const stand_in_state *next = load_next_blas(RTLD_GLOBAL);
    check_blas_product(FORTRAN, BLAS_DGEMM, GEMM_COL_MAJOR, "NN", 8, 8, 7, 2);
    check_blas_product(FORTRAN, BLAS_DGEMM, GEMM_COL_MAJOR, "NN", 8, 8, 8, 2);
    CHECK(next->calls == 1 && spy.calls == 1 && spy.math == GEMM_MATH_NORMWISE);
}

DROP_IN_TEST(the_normwise_mode_leaves_small_calls_to_the_next_blas) {
    require_device();
    CHECK(*run_scenario(route_normwise_by_size, WITH("CROSSGEMM_MATH", "NORMWISE", "CROSSGEMM_MIN_SIZE", "8"),
                        0) == '\0');
}
