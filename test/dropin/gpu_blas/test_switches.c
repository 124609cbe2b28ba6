/* What a program asks of cuBLAS through its handle, and what the user asks through cuBLAS's variables. */
#include "calls.h"

#include <dlfcn.h>

#ifdef TESTS_CUBLAS
static gemm_math tf32_becomes;

static void try_math_modes(void) {
    enum {
        DEFAULT = 0,
        PEDANTIC = 2,
        TF32 = 3,
        EMULATED = 4,
        EMULATED_F64 = 8,
        UNKNOWN = 64,
        NO_REDUCED_SUMS = 16
    };
    enum { COMPUTE_PEDANTIC = 69, COMPUTE_FAST_16F = 74, COMPUTE_FAST_TF32 = 77, HALF = 2 };
    static const struct {
        int math, letter, value;
        bool is_taken, allows_tf32;
    } cases[] = {{DEFAULT | NO_REDUCED_SUMS, '-', 0, true, false},
                 {TF32, '-', 0, true, true},
                 {DEFAULT, 'F', COMPUTE_FAST_TF32, true, true},
                 {PEDANTIC, '-', 0, false, false},
                 {EMULATED, '-', 0, false, false},
                 {EMULATED_F64, '-', 0, true, false},
                 {TF32 | EMULATED_F64 | NO_REDUCED_SUMS, '-', 0, true, true},
                 {PEDANTIC | EMULATED_F64, '-', 0, false, false},
                 {UNKNOWN, '-', 0, false, false},
                 {DEFAULT, 'F', COMPUTE_PEDANTIC, false, false},
                 {DEFAULT, 'F', COMPUTE_FAST_16F, false, false},
                 {DEFAULT, 'T', HALF, false, false},
                 {DEFAULT, '0', 50, false, false}};
    const vendor_blas blas = load_stand_in(CUBLAS13_MODULE, RTLD_LOCAL);
    test_call call;
    for (int i = 0; i < COUNT(cases); ++i) {
        prepare_call(&call, &blas, "cublasGemmEx", "hxymnkPat1bt2QcT3F0", GEMM_TYPE_F32, i);
        blas.stand_in->math = cases[i].math;
        set_slot(&call, (char)cases[i].letter, cases[i].value);
        (cases[i].is_taken ? check_computed : check_passed_on)(&call);
        CHECK_THAT(!cases[i].is_taken ||
                       spy.math == (cases[i].allows_tf32 ? tf32_becomes : GEMM_MATH_DEFAULT),
                   "case %d", i);
    }
}

DROP_IN_TEST(tf32_needs_the_callers_permission_and_pedantic_calls_are_passed_on) {
    tf32_becomes = GEMM_MATH_TF32;
    CHECK_SAYS(run_on_device(try_math_modes, WITH(EVERYTHING, REPORT, "CROSSGEMM_MATH", "tf32")),
               "in 3 calls: the caller asked for pedantic");
    tf32_becomes = GEMM_MATH_DEFAULT;
    run_on_device(try_math_modes, WITH(EVERYTHING, "NVIDIA_TF32_OVERRIDE", "0"));
}

static test_call *prepare_sgemm(test_call *call, const vendor_blas *blas) {
    prepare_call(call, blas, "cublasSgemm_v2", SINGLE, GEMM_TYPE_F32, 0);
    return call;
}

static void expect_tf32_unasked(void) {
    const vendor_blas blas = load_stand_in(CUBLAS13_MODULE, RTLD_LOCAL);
    test_call call;
    check_computed(prepare_sgemm(&call, &blas));
    CHECK(spy.math == GEMM_MATH_TF32);
    check_computed(prepare_dgemm(&call, &blas));
    CHECK(spy.math == GEMM_MATH_DEFAULT);
}

static void offer_a_large_sgemm(void) {
    const vendor_blas blas = load_stand_in(CUBLAS13_MODULE, RTLD_LOCAL);
    takes_a_large_call_of(&blas, "cublasSgemm_v2", 300, 3);
}

DROP_IN_TEST(a_user_who_forces_tf32_on_cublas_keeps_its_speed) {
    run_on_device(expect_tf32_unasked, WITH(EVERYTHING, "NVIDIA_TF32_OVERRIDE", "1"));
    CHECK_SAYS(run_on_device(offer_a_large_sgemm, WITH(REPORT)), "1 taken");
    CHECK_SAYS(run_on_device(offer_a_large_sgemm, WITH(REPORT, "NVIDIA_TF32_OVERRIDE", "1")),
               "no clear gain");
}

static bool emulates_f64;

static void call_in_both_precisions(void) {
    const vendor_blas blas = load_stand_in(CUBLAS13_MODULE, RTLD_LOCAL);
    test_call call;
    (emulates_f64 ? check_passed_on : check_computed)(prepare_dgemm(&call, &blas));
    (emulates_f64 ? check_computed : check_passed_on)(prepare_sgemm(&call, &blas));
}

DROP_IN_TEST(calls_that_cublas_is_told_to_emulate_are_left_to_it) {
    for (int i = 0; i < 2; ++i) {
        emulates_f64 = i == 1;
        CHECK_SAYS(run_on_device(call_in_both_precisions,
                                 WITH(EVERYTHING, REPORT, "CUBLAS_EMULATE_DOUBLE_PRECISION",
                                      emulates_f64 ? "1" : "0", "CUBLAS_EMULATE_SINGLE_PRECISION",
                                      emulates_f64 ? "0" : "1")),
                   "in 1 call: the caller asked for the vendor's own emulation");
    }
}

static void keep_some_multiprocessors(void) {
    const vendor_blas blas = load_stand_in(CUBLAS13_MODULE, RTLD_LOCAL);
    test_call call;
    blas.stand_in->multiprocessors = 2;
    check_passed_on(prepare_dgemm(&call, &blas));
    blas.stand_in->multiprocessors = 0;
    check_computed(prepare_dgemm(&call, &blas));
}

DROP_IN_TEST(a_handle_with_a_limit_on_multiprocessors_keeps_its_calls) {
    CHECK_SAYS(run_on_device(keep_some_multiprocessors, WITH(EVERYTHING, REPORT)),
               "only some of the multiprocessors");
}
#endif
