/* The normwise and reproducible modes, and their tolerance. */
#define _GNU_SOURCE // NOLINT: for RTLD_NEXT
#include "calls.h"

#include <dlfcn.h>

#define REPRODUCIBLE "CROSSGEMM_MATH", "reproducible"
#define CUBLAS_EX "cublasGemmEx", "hxymnkPat1bt2QcT3F0"
#define ROCBLAS_EX "rocblas_gemm_ex", "hxymnkPat1bt2QcT3dT4F000"

static _Atomic double tolerance_before_any_query;

gemm_status gemm_set_tolerance(gemm_context *ctx, double tolerance) {
    if (spy.queries == 0) {
        tolerance_before_any_query = tolerance;
    }
    return (__extension__(__typeof__(gemm_set_tolerance) *)
                dlsym(RTLD_NEXT, "gemm_set_tolerance"))(ctx, tolerance);
}

static const char *module;

static void run_for_each_vendor(void (*check)(void)) {
#ifdef TESTS_CUBLAS
    module = CUBLAS13_MODULE;
    check();
#endif
#ifdef TESTS_ROCBLAS
    module = ROCBLAS_MODULE;
    check();
#endif
}

static void offer_small_gains(void) {
    const vendor_blas blas = load_stand_in(module, RTLD_LOCAL);
    CHECK(!takes_a_large_call(&blas, 300, 1.05) && takes_a_large_call(&blas, 301, 1.4));
    CHECK(spy.math == GEMM_MATH_NORMWISE && tolerance_before_any_query == 1e-8);
}

static void check_normwise_routing(void) {
    CHECK(*run_on_device(offer_small_gains,
                         WITH("CROSSGEMM_MATH", "normwise", "CROSSGEMM_TOLERANCE", "1e-8")) == '\0');
}

DROP_IN_TEST(the_normwise_mode_needs_only_the_integer_modes_gain_at_its_tolerance) {
    run_for_each_vendor(check_normwise_routing);
}

static void check_reproduced(test_call *call) {
    spy.math = GEMM_MATH_DEFAULT;
    check_computed(call);
    CHECK(spy.math == GEMM_MATH_REPRODUCIBLE && (spy.flags & GEMM_KEEP_METHOD) == 0);
}

static void make_calls_that_gain_nothing(void) {
    const vendor_blas blas = load_stand_in(module, RTLD_LOCAL);
    test_call call;
    check_reproduced(prepare_dgemm(&call, &blas));
    set_slot(prepare_dgemm(&call, &blas), 'a', (intptr_t)call.host.arrays[0]);
    check_reproduced(&call);
    set_slot(prepare_dgemm(&call, &blas), 'k', 0);
    const double scaled = call.host.scalars[1][0] * call.host.arrays[2][0];
    CHECK(finish_call(&call, &call.host) == 0 && call.host.arrays[2][0] == scaled);
    set_slot(prepare_dgemm(&call, &blas), 'm', 0);
    check_passed_on(&call);
}

static void check_any_size_is_taken(void) {
    CHECK(*run_on_device(make_calls_that_gain_nothing, WITH(REPRODUCIBLE)) == '\0');
    CHECK_SAYS(
        run_on_device(make_calls_that_gain_nothing, WITH(REPRODUCIBLE, REPORT, "CROSSGEMM_MIN_SIZE", "100")),
        "crossgemm: 0 calls were not reproducible");
}

DROP_IN_TEST(the_reproducible_mode_takes_calls_of_any_size) {
    run_for_each_vendor(check_any_size_is_taken);
}

static test_call *prepare_ex(test_call *call, const vendor_blas *blas, gemm_type type) {
    if (blas->is_rocblas) {
        prepare_call(call, blas, ROCBLAS_EX, type, 0);
    } else {
        prepare_call(call, blas, CUBLAS_EX, type, 0);
    }
    return call;
}

static void make_calls_that_cannot_be_served(void) {
    const vendor_blas blas = load_stand_in(module, RTLD_LOCAL);
    test_call call;
    check_passed_on(prepare_ex(&call, &blas, GEMM_TYPE_F16));
    check_passed_on(prepare_ex(&call, &blas, GEMM_TYPE_BF16));
    spy.failure = GEMM_OUT_OF_MEMORY;
    check_passed_on(prepare_dgemm(&call, &blas));
}

static void check_one_warning_and_a_count(void) {
    const char *said = run_on_device(make_calls_that_cannot_be_served, WITH(REPRODUCIBLE));
    CHECK_SAYS(said, "was passed on, so its result is not reproducible: a type or an option");
    CHECK_SAYS(said, "\n");
    CHECK_SAYS(run_on_device(make_calls_that_cannot_be_served, WITH(REPRODUCIBLE, REPORT)),
               "crossgemm: 3 calls were not reproducible");
}

DROP_IN_TEST(calls_that_cannot_be_reproducible_get_one_warning_and_are_counted) {
    run_for_each_vendor(check_one_warning_and_a_count);
}

#ifdef TESTS_CUBLAS
static void ask_cublas_for_other_arithmetic(void) {
    enum { PEDANTIC = 2, TF32 = 3, EMULATED = 4, HALF = 2, AUTOTUNE = 999 };
    enum {
        COMPUTE_PEDANTIC = 69,
        COMPUTE_64F_PEDANTIC = 71,
        FAST_16F = 74,
        FAST_TF32 = 77,
        EMULATED_32F = 78
    };
    static const struct {
        int math, letter, value;
    } cases[] = {{PEDANTIC, '-', 0}, {TF32, '-', 0},      {EMULATED, '-', 0},     {0, 'F', COMPUTE_PEDANTIC},
                 {0, 'F', FAST_16F}, {0, 'F', FAST_TF32}, {0, 'F', EMULATED_32F}, {0, '0', AUTOTUNE}};
    const vendor_blas blas = load_stand_in(CUBLAS13_MODULE, RTLD_LOCAL);
    test_call call;
    for (int i = 0; i < COUNT(cases); ++i) {
        blas.stand_in->math = cases[i].math;
        set_slot(prepare_ex(&call, &blas, GEMM_TYPE_F32), (char)cases[i].letter, cases[i].value);
        check_reproduced(&call);
    }
    prepare_call(&call, &blas, "cublasZgemm3m", SINGLE, GEMM_TYPE_COMPLEX_F64, 0);
    check_reproduced(&call);
    /* Being pedantic does not make other types ours. */
    set_slot(prepare_ex(&call, &blas, GEMM_TYPE_F32), 'F', COMPUTE_PEDANTIC);
    set_slot(&call, 'T', HALF);
    check_passed_on(&call);
    set_slot(prepare_ex(&call, &blas, GEMM_TYPE_F32), 'F', COMPUTE_64F_PEDANTIC);
    check_passed_on(&call);
}

DROP_IN_TEST(the_reproducible_mode_overrules_the_arithmetic_asked_of_cublas) {
    CHECK_SAYS(run_on_device(ask_cublas_for_other_arithmetic, WITH(REPRODUCIBLE, REPORT)),
               "crossgemm: 2 calls were not reproducible");
}
#endif

#ifdef TESTS_ROCBLAS
static void choose_a_solution_and_query_a_size(void) {
    enum { SOLUTION_INDEX = 1 };
    const vendor_blas blas = load_stand_in(ROCBLAS_MODULE, RTLD_LOCAL);
    test_call call;
    prepare_ex(&call, &blas, GEMM_TYPE_F64);
    call.slots[strchr(call.layout, '0') - call.layout] = SOLUTION_INDEX;
    check_reproduced(&call);
    blas.stand_in->is_size_query = true;
    check_passed_on(prepare_dgemm(&call, &blas));
}

DROP_IN_TEST(the_reproducible_mode_overrules_a_rocblas_solution_and_ignores_size_queries) {
    CHECK(*run_on_device(choose_a_solution_and_query_a_size, WITH(REPRODUCIBLE)) == '\0');
}
#endif
