/* Where calls run, and what happens when the device is missing or fails. */
#define _GNU_SOURCE // NOLINT: for feenableexcept
#include "calls.h"

#include <dlfcn.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include <unistd.h>

static void check_dgemm(double beta) {
    check_blas_product(FORTRAN, BLAS_DGEMM, GEMM_COL_MAJOR, "NT", 6, 5, 4, beta);
}

/* Four calls of each Fortran name, and eight of each CBLAS name. */
static void call_every_name(void) {
    static const char *const letters[] = {"NN", "tC", "cn", "nT"};
    for (blas_routine routine = BLAS_SGEMM; routine < GEMM_ROUTINES; ++routine) {
        for (int i = 0; i < COUNT(letters); ++i) {
            check_blas_product(FORTRAN, routine, GEMM_COL_MAJOR, letters[i], 7, 5, 3, i);
            check_blas_product(CBLAS, routine, GEMM_COL_MAJOR, letters[i], 4, 9, 6, i);
            check_blas_product(CBLAS, routine, GEMM_ROW_MAJOR, letters[i], 8, 2, 5, i);
        }
    }
}

static void check_every_name_ran(const char *report, const char *place) {
    for (blas_interface interface = FORTRAN; interface < INTERFACES; ++interface) {
        for (blas_routine routine = BLAS_SGEMM; routine < GEMM_ROUTINES; ++routine) {
            char line[128];
            snprintf(line, sizeof line, "crossgemm: %s: %d %s (", symbol_name(interface, routine),
                     interface == CBLAS ? 8 : 4, place);
            CHECK_SAYS(report, line);
        }
    }
    CHECK_THAT(occurrences(report, "GFLOP") == INTERFACES * GEMM_ROUTINES, "%s", report);
}

static void bypass_the_next_blas(void) {
    const stand_in_state *next = load_next_blas(RTLD_GLOBAL);
    call_every_name();
    CHECK(next->calls == 0);
}

DROP_IN_TEST(a_min_size_of_0_sends_everything_to_the_device) {
    require_device();
    check_every_name_ran(run_scenario(bypass_the_next_blas, WITH(EVERYTHING, REPORT), 0), "on the device");
}

static int scope;

static void use_the_next_blas(void) {
    const stand_in_state *next = load_next_blas(scope);
    call_every_name();
    CHECK(next->calls == 12 * GEMM_ROUTINES && next->cblas_calls == 8 && spy.calls == 0);
}

DROP_IN_TEST(small_products_go_to_the_next_blas_however_it_was_loaded) {
    scope = RTLD_GLOBAL;
    check_every_name_ran(run_scenario(use_the_next_blas, WITH(REPORT), 0), "in the next BLAS");
    scope = RTLD_LOCAL;
    CHECK(*run_scenario(use_the_next_blas, NULL, 0) == '\0');
}

static void use_the_next_blas_for_want_of_a_gpu(void) {
    spy.has_no_gpu = true;
    use_the_next_blas();
}

DROP_IN_TEST(without_a_gpu_everything_goes_to_the_next_blas) {
    const char *report = run_scenario(use_the_next_blas_for_want_of_a_gpu, WITH(EVERYTHING, REPORT), 0);
    check_every_name_ran(report, "in the next BLAS");
    CHECK_SAYS(report, "no device: the GPU is missing");
    CHECK(*run_scenario(use_the_next_blas_for_want_of_a_gpu, WITH(EVERYTHING), 0) == '\0');
}

static void have_neither(void) {
    spy.has_no_gpu = true;
    call_every_name();
}

DROP_IN_TEST(with_neither_gpu_nor_blas_products_are_still_right) {
    const char *report = run_scenario(have_neither, WITH(EVERYTHING, REPORT), 0);
    check_every_name_ran(report, "in the built-in loop");
    CHECK_SAYS(report, "runs in a slow loop");
}

static void idle_dgemm(blas_int m, blas_int n, blas_int k, double alpha) {
    dgemm_("N", "N", &m, &n, &k, &alpha, NULL, &m, NULL, &k, &alpha, NULL, &m);
}

static bool reaches_the_device(blas_int m, blas_int n, blas_int k, double alpha) {
    const int before = spy.calls;
    idle_dgemm(m, n, k, alpha);
    return spy.calls > before;
}

static void try_sizes(void) {
    load_next_blas(RTLD_GLOBAL)->idle = spy.idle = true;
    CHECK(reaches_the_device(512, 512, 512, 1) && !reaches_the_device(512, 511, 512, 1));
    CHECK(reaches_the_device(9000, 9000, 128, 1) && !reaches_the_device(9000, 9000, 127, 1));
    CHECK(!reaches_the_device(1, 90000, 90000, 1) && !reaches_the_device(900, 900, 900, 0));
    CHECK(reaches_the_device(INT32_MAX, INT32_MAX, INT32_MAX, 1));
#ifdef BLAS_64_BIT_INTEGERS
    CHECK(reaches_the_device((int64_t)1 << 32, 512, 512, 1));
#endif
}

DROP_IN_TEST(only_products_that_repay_the_transfer_go_to_the_device) {
    require_device();
    run_scenario(try_sizes, NULL, 0);
}

static void pass_on_small_calls(void) {
    const stand_in_state *next = load_next_blas(RTLD_GLOBAL);
    check_dgemm(1);
    CHECK(next->calls == 1 && spy.device_queries == 0);
}

DROP_IN_TEST(a_small_call_never_starts_the_runtime) {
    run_scenario(pass_on_small_calls, NULL, 0);
}

static void use_two_private_libraries(void) {
    static const char *const paths[] = {MODULES};
    void *modules[2];
    for (int i = 0; i < 2; ++i) {
        modules[i] = dlopen(paths[i], RTLD_NOW | RTLD_LOCAL);
        CHECK_THAT(modules[i] != NULL, "%s", dlerror());
    }
    /* A caller with wider integers than the drop-in's is read correctly, but not one with narrower. */
    for (int i = 1; i >= (sizeof(blas_int) == 8); --i) {
        double c[4];
        (__extension__(void (*)(const double *, double *))
             dlsym(modules[i], "square"))((const double[]){1, 3, 2, 4}, c);
        CHECK(c[0] == 7 && c[1] == 15 && c[2] == 10 && c[3] == 22);
        CHECK(((const stand_in_state *)dlsym(modules[i], "stand_in"))->calls == 1);
    }
}

DROP_IN_TEST(each_caller_gets_its_own_blas) {
    run_scenario(use_two_private_libraries, NULL, 0);
}

static void use_other_spellings(void) {
    __typeof__(dgemm_) *const spellings[] = {dgemm, DGEMM};
    const blas_int one = 1;
    for (int i = 0; i < COUNT(spellings); ++i) {
        double x[] = {2, 3, 5, 7};
        spellings[i]("N", "N", &one, &one, &one, x, x + 1, &one, x + 2, &one, x, x + 3, &one);
        CHECK(x[3] == 44);
    }
}

DROP_IN_TEST(names_without_an_underscore_are_taken) {
    require_device();
    CHECK_SAYS(run_scenario(use_other_spellings, WITH(EVERYTHING, REPORT), 0), "dgemm_: 2 on the device");
}

static void round_in_each_direction(void) {
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    load_next_blas(RTLD_GLOBAL);
    for (int i = 0; i < COUNT(modes); ++i) {
        double c;
        fesetround(modes[i]);
        cblas_dgemm(GEMM_COL_MAJOR, GEMM_TRANS, GEMM_NO_TRANS, 1, 1, 2, 1, (const double[]){1, 0x1p-60}, 2,
                    (const double[]){1, 1}, 2, 0, &c, 1);
        CHECK(c == (modes[i] == FE_UPWARD ? 1 + 0x1p-52 : 1) && fegetround() == modes[i]);
    }
}

DROP_IN_TEST(directed_rounding_is_left_to_the_next_blas) {
    require_device();
    const char *report = run_scenario(round_in_each_direction, WITH(EVERYTHING, REPORT), 0);
    CHECK_SAYS(report, "cblas_dgemm: 1 on the device");
    CHECK_SAYS(report, " 75.0% of the arithmetic, in 3 calls: the rounding mode was not to nearest");
}

static void multiply_what_cannot_be_certified(void) {
    double a[64] = {NAN};
    double c;
    cblas_dgemm(GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, 1, 1, 64, 1, a, 1, a, 64, 0, &c, 1);
    CHECK(isnan(c));
}

DROP_IN_TEST(tiles_that_go_native_show_in_the_report_and_the_log) {
    require_device();
    const char *said =
        run_scenario(multiply_what_cannot_be_certified,
                     WITH(EVERYTHING, REPORT, "CROSSGEMM_MATH", "integer", "CROSSGEMM_LOG", "yes"), 0);
    if (occurrences(said, "batch=1: cpu") == 1) {
        skip_test("needs a GPU backend");
    }
    CHECK_SAYS(said, "100.0% of the integer path's tiles went native (1 of 1)");
    CHECK_SAYS(said, "staged (1 of 1 tiles native)");
}

static int certified_products;

static void reject_one_product_of_several(void) {
    multiply_what_cannot_be_certified();
    for (int i = 0; i < certified_products; ++i) {
        check_blas_product(CBLAS, BLAS_DGEMM, GEMM_COL_MAJOR, "NN", 1, 1, 1, 0);
    }
}

static const char *report_after(int certified, const char *math) {
    certified_products = certified;
    return run_scenario(reject_one_product_of_several, WITH(EVERYTHING, REPORT, "CROSSGEMM_MATH", math), 0);
}

DROP_IN_TEST(a_quarter_of_native_tiles_brings_advice_on_the_normwise_mode) {
    require_device();
    const char *report = report_after(3, "integer");
    if (occurrences(report, "integer path's tiles") == 0) {
        skip_test("needs a GPU backend");
    }
    CHECK_SAYS(report, "went native (1 of 4)");
    CHECK_SAYS(report, "--math normwise (CROSSGEMM_MATH=normwise)");
    CHECK_SAYS(report, "lose relative accuracy");
    report = report_after(4, "integer");
    CHECK_SAYS(report, "went native (1 of 5)");
    CHECK(occurrences(report, "normwise") == 0);
    CHECK(occurrences(report_after(0, "normwise"), "normwise") == 0);
}

static void *multiply_a_few_times(void *unused) {
    for (int i = 0; i < 5; ++i) {
        check_blas_product(FORTRAN, BLAS_ZGEMM, GEMM_COL_MAJOR, "CN", 20 + i, 18, 17, i);
        check_blas_product(CBLAS, BLAS_DGEMM, GEMM_ROW_MAJOR, "NT", 5, 4, 3 + i, i);
    }
    return NULL;
}

static void multiply_in_threads(void) {
    load_next_blas(RTLD_GLOBAL);
    pthread_t threads[12];
    for (int i = 0; i < COUNT(threads); ++i) {
        CHECK(pthread_create(&threads[i], NULL, multiply_a_few_times, NULL) == 0);
    }
    for (int i = 0; i < COUNT(threads); ++i) {
        CHECK(pthread_join(threads[i], NULL) == 0);
    }
}

DROP_IN_TEST(threads_may_call_at_once) {
    require_device();
    const char *report = run_scenario(multiply_in_threads, WITH("CROSSGEMM_MIN_SIZE", "16", REPORT), 0);
    CHECK_SAYS(report, "zgemm_: 60 on the device");
    CHECK_SAYS(report, "cblas_dgemm: 60 in the next BLAS");
}

static void multiply_in_a_child(int times) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        for (int i = 0; i < times; ++i) {
            check_dgemm(2);
        }
        exit(EXIT_SUCCESS);
    }
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void fork_before_and_after_use(void) {
    load_next_blas(RTLD_GLOBAL);
    multiply_in_a_child(5);
    check_dgemm(2);
    multiply_in_a_child(3);
    check_dgemm(2);
}

DROP_IN_TEST(a_child_uses_the_device_only_if_its_parent_had_not) {
    require_device();
    const char *reports = run_scenario(fork_before_and_after_use, WITH(EVERYTHING, REPORT), 0);
    CHECK_SAYS(reports, "dgemm_: 5 on the device");
    CHECK_SAYS(reports, "dgemm_: 3 in the next BLAS");
    CHECK_SAYS(reports, "no device: this process was forked");
    CHECK_SAYS(reports, "dgemm_: 2 on the device");
}

static void trap_exceptions(void) {
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    const int trapped = fegetexcept();
    call_every_name();
    CHECK(fegetexcept() == trapped && !fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW));
}

DROP_IN_TEST(a_program_may_trap_floating_point_exceptions) {
    require_device();
    run_scenario(trap_exceptions, WITH(EVERYTHING), 0);
}

static struct {
    gemm_status status;
    bool spoils_c;
    double beta;
} failure;

static void fail_once(void) {
    load_next_blas(RTLD_GLOBAL);
    spy.failure = failure.status;
    spy.spoils_c = failure.spoils_c;
    check_dgemm(failure.beta);
    spy.failure = GEMM_SUCCESS;
    spy.spoils_c = false;
    check_dgemm(failure.beta);
}

static const char *run_failure(gemm_status status, bool spoils_c, double beta, int exit_status) {
    require_device();
    failure.status = status;
    failure.spoils_c = spoils_c;
    failure.beta = beta;
    return run_scenario(fail_once, WITH(EVERYTHING, REPORT), exit_status);
}

DROP_IN_TEST(a_failed_product_is_repeated_where_that_is_safe) {
    const char *said = run_failure(GEMM_DEVICE_ERROR, false, 2, 0);
    CHECK_SAYS(said, "stay on the CPU from now on: the GPU broke");
    CHECK_SAYS(said, "dgemm_: 2 in the next BLAS");
    said = run_failure(GEMM_DEVICE_ERROR, true, 0, 0);
    CHECK_SAYS(said, "dgemm_: 2 in the next BLAS");
    said = run_failure(GEMM_OUT_OF_MEMORY, false, 2, 0);
    CHECK_SAYS(said, "dgemm_: 1 on the device");
    CHECK_SAYS(said, "1 in the next BLAS");
}

DROP_IN_TEST(a_half_updated_c_never_returns_to_the_program) {
    const char *said = run_failure(GEMM_DEVICE_ERROR, true, 2, EXIT_FAILURE);
    CHECK_SAYS(said, "dgemm_ cannot be completed, so the program ends: the GPU broke");
}

static void overlap_c_with_a(void) {
    const stand_in_state *next = load_next_blas(RTLD_GLOBAL);
    double x[] = {3, 5};
    cblas_dgemm(GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, 1, 1, 1, 1, x, 1, x + 1, 1, 0, x, 1);
    CHECK(x[0] == 15 && next->calls == 1);
}

DROP_IN_TEST(what_the_library_refuses_is_left_to_the_next_blas) {
    CHECK(*run_scenario(overlap_c_with_a, WITH(EVERYTHING), 0) == '\0');
}
