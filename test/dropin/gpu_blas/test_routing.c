/* Which calls are taken, with which of the handle's settings, and what happens when the library refuses. */
#include "calls.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static void make_odd_calls(void) {
    static const struct {
        char letter;
        int64_t value;
    } oddities[] = {{'k', 0},   {'m', 0}, {'n', -1}, {'k', -3}, {'x', 3},
                    {'y', 114}, {'1', 2}, {'3', 0},  {'a', 0},  {'P', 0}};
    const vendor_blas blas = load_stand_in(ANY_MODULE, RTLD_LOCAL);
    test_call call;
    for (int i = 0; i < COUNT(oddities); ++i) {
        set_slot(prepare_dgemm(&call, &blas), oddities[i].letter, oddities[i].value);
        check_passed_on(&call);
    }
    set_slot(prepare_dgemm(&call, &blas), 'a', (intptr_t)&call.host.arrays[0]);
    check_passed_on(&call);
    set_slot(prepare_dgemm(&call, &blas), 'h', 0);
    CHECK(finish_call(&call, &call.host) == STAND_IN_STATUS);
}

DROP_IN_TEST(empty_and_bad_calls_get_the_vendors_own_status) {
    const char *report = run_on_device(make_odd_calls, WITH(EVERYTHING, REPORT));
    CHECK_SAYS(report, "in 2 calls: too small");
    CHECK_SAYS(report, "in 9 calls: arguments that crossgemm refuses");
    CHECK_SAYS(report, "in 1 call: an array was not in this device's memory");
}

/* With a bad profile nothing can be allocated on the device, so the arrays are the host's. */
static void call_twice_without_the_library(void) {
    const vendor_blas blas = load_stand_in(ANY_MODULE, RTLD_LOCAL);
    const int64_t plain = blas.is_rocblas ? GEMM_NO_TRANS : 0;
    double numbers[3] = {1, 1, 1};
    const int64_t at = (intptr_t)numbers;
    const int64_t slots[SLOTS] = {
        (intptr_t)blas.handle, plain, plain, 1, 1, 1, at, at, 1, at, 1, at, at + 16, 1};
    for (int i = 0; i < 2; ++i) {
        CHECK(blas.call(blas.is_rocblas ? "rocblas_dgemm" : "cublasDgemm_v2", slots) == STAND_IN_STATUS);
    }
}

DROP_IN_TEST(a_bad_profile_gets_one_warning_and_the_vendor_gets_the_calls) {
    CHECK_SAYS(
        run_on_device(call_twice_without_the_library, WITH(EVERYTHING, "CROSSGEMM_PROFILE", "missing")),
        "no product will be taken: the profile \"missing\" cannot be opened");
}

static void follow_the_handle(void) {
    const vendor_blas blas = load_stand_in(ANY_MODULE, RTLD_LOCAL);
    test_call call;
    for (int i = 0; i < 4; ++i) {
        /* These are the three default streams, which the driver can be asked about. */
        void *const stream = (void *)(intptr_t)((i + 1) % 3); // NOLINT: they are not addresses
        blas.stand_in->stream = stream;
        blas.stand_in->pointer_mode = i % 2;
        spy.current_device = i / 2;
        check_computed(prepare_dgemm(&call, &blas));
        CHECK(spy.stream == stream && spy.chosen_device == i / 2 && spy.workspace_limit == (size_t)5 << 20);
        CHECK(spy.flags == (GEMM_GUEST | GEMM_KEEP_METHOD | GEMM_NO_ALLOCATION_NODES |
                            (i % 2 == 1 ? GEMM_STREAM_ORDERED_SCALARS : 0U)));
    }
}

DROP_IN_TEST(a_call_has_its_handles_stream_and_pointer_mode_on_the_current_device) {
    run_on_device(follow_the_handle, WITH(EVERYTHING, "CROSSGEMM_WORKSPACE_MIB", "5"));
}

static void meet_refusals(void) {
    static const gemm_status refusals[] = {GEMM_OUT_OF_MEMORY, GEMM_NOT_SUPPORTED, GEMM_DEVICE_ERROR};
    const vendor_blas blas = load_stand_in(ANY_MODULE, RTLD_LOCAL);
    test_call call;
    for (int i = 0; i < COUNT(refusals); ++i) {
        spy.failure = refusals[i];
        check_passed_on(prepare_dgemm(&call, &blas));
    }
    spy.spoils_c = true;
    CHECK(finish_call(prepare_dgemm(&call, &blas), &call.host) == (blas.is_rocblas ? 6 : 13) &&
          blas.stand_in->calls == COUNT(refusals));
    spy.spoils_c = false;
    spy.failure = GEMM_SUCCESS;
    check_computed(prepare_dgemm(&call, &blas));
}

DROP_IN_TEST(the_vendor_does_what_the_library_refuses_unless_c_has_changed) {
    const char *said = run_on_device(meet_refusals, WITH(EVERYTHING, REPORT));
    CHECK_SAYS(said, "20.0% of the arithmetic, in 1 call: too little memory was free");
    CHECK_SAYS(said, "in 1 call: the cap left no room for a graph's workspace");
    CHECK_SAYS(said, "failed: the GPU broke");
}

static void *multiply_a_few_times(void *blas) {
    test_call call;
    for (int i = 0; i < 10; ++i) {
        check_computed(prepare_dgemm(&call, blas));
    }
    return NULL;
}

static void multiply_in_threads_and_rest(void) {
    vendor_blas blas = load_stand_in(ANY_MODULE, RTLD_LOCAL);
    pthread_t threads[6];
    for (int i = 0; i < COUNT(threads); ++i) {
        CHECK(pthread_create(&threads[i], NULL, multiply_a_few_times, &blas) == 0);
    }
    for (int i = 0; i < COUNT(threads); ++i) {
        CHECK(pthread_join(threads[i], NULL) == 0);
    }
    alarm(60);
    while (spy.times_workspace_was_freed == 0) {
        usleep(10000);
    }
}

DROP_IN_TEST(threads_may_call_at_once_and_idle_workspace_goes_back) {
    const char *report =
        run_on_device(multiply_in_threads_and_rest, WITH(EVERYTHING, REPORT, "CROSSGEMM_MATH", "integer"));
    CHECK_SAYS(report, ": 60 taken");
    CHECK_SAYS(report, "of 60)");
}

static void multiply_what_cannot_be_certified(void) {
    const vendor_blas blas = load_stand_in(ANY_MODULE, RTLD_LOCAL);
    test_call call;
    CHECK_OK(gemm_copy(NULL, prepare_dgemm(&call, &blas)->device->arrays[0], &(double){NAN}, sizeof(double)));
    CHECK(finish_call(&call, &call.host) == 0 && isnan(call.host.arrays[2][0]));
}

DROP_IN_TEST(native_tiles_are_logged_and_reported_though_no_call_waits) {
    const char *said =
        run_on_device(multiply_what_cannot_be_certified,
                      WITH(EVERYTHING, REPORT, "CROSSGEMM_MATH", "integer", "CROSSGEMM_LOG", "1"));
    CHECK_SAYS(said, "k=3 batch=1: 1 of 1 tiles native");
    CHECK_SAYS(said, "went native (1 of 1)");
}

static void multiply_zeros(void) {
    const vendor_blas blas = load_stand_in(ANY_MODULE, RTLD_LOCAL);
    static const double zeros[ARRAY_SCALARS];
    test_call call;
    CHECK_OK(gemm_copy(NULL, prepare_dgemm(&call, &blas)->device->arrays[0], zeros, sizeof zeros));
    CHECK(finish_call(&call, &call.host) == 0);
}

DROP_IN_TEST(skipped_zeros_are_logged_and_reported) {
    const char *said = run_on_device(
        multiply_zeros, WITH(EVERYTHING, REPORT, "CROSSGEMM_MATH", "integer", "CROSSGEMM_LOG", "1"));
    CHECK_SAYS(said, "k=3 batch=1: 1 of 1 tiles of few terms");
    CHECK_SAYS(said, "100.0% of the integer path's tiles had zeros that were skipped");
}

#ifdef TESTS_CUBLAS
static void route_by_prediction(void) {
    const vendor_blas blas = load_stand_in(CUBLAS13_MODULE, RTLD_LOCAL);
    CHECK(takes_a_large_call(&blas, 20, 3) && !takes_a_large_call(&blas, 21, 1.1));
    CHECK(takes_a_large_call(&blas, 300, 3) &&
          spy.flags == (GEMM_GUEST | GEMM_KEEP_METHOD | GEMM_NO_ALLOCATION_NODES));
    CHECK(!takes_a_large_call(&blas, 301, 1.15));
    const int queries = spy.queries;
    CHECK(!takes_a_large_call(&blas, 301, 1.15) && spy.queries == queries);
    /* The call would lose if the integer path rejected its data, so only the native kernels may have it. */
    spy.rejected_seconds = 3.8;
    CHECK(!takes_a_large_call(&blas, 302, 3));
    spy.native_gain = 1.4;
    CHECK(takes_a_large_call(&blas, 303, 3) && spy.math == GEMM_MATH_NATIVE);
}

DROP_IN_TEST(a_call_is_taken_only_for_a_clear_gain_and_the_choice_is_remembered) {
    CHECK_SAYS(run_on_device(route_by_prediction, WITH(REPORT)), "in 3 calls: no clear gain");
}

static void offer_gains_on_a_full_card(void) {
    const vendor_blas blas = load_stand_in(CUBLAS13_MODULE, RTLD_LOCAL);
    spy.gain_when_short = 1.1;
    CHECK(!takes_a_large_call(&blas, 300, 3));
    spy.gain_when_short = 2;
    CHECK(takes_a_large_call(&blas, 300, 3) && spy.math == GEMM_MATH_DEFAULT);
}

DROP_IN_TEST(a_call_is_judged_by_the_workspace_that_it_can_have) {
    CHECK_SAYS(run_on_device(offer_gains_on_a_full_card, WITH(REPORT)),
               "in 1 call: too little memory was free");
}

static int scope;

/* A stand-in ends the process if it is given the other's handle. */
static void use_two_versions(void) {
    const vendor_blas versions[] = {load_stand_in(CUBLAS12_MODULE, scope),
                                    load_stand_in(CUBLAS13_MODULE, scope)};
    test_call call;
    for (int i = 0; i < 4; ++i) {
        check_computed(prepare_dgemm(&call, &versions[i % 2]));
        set_slot(prepare_dgemm(&call, &versions[i % 2]), 'm', -1);
        check_passed_on(&call);
    }
}

DROP_IN_TEST(a_process_may_hold_two_major_versions) {
    scope = RTLD_LOCAL;
    run_on_device(use_two_versions, WITH(EVERYTHING));
    scope = RTLD_GLOBAL;
    run_on_device(use_two_versions, WITH(EVERYTHING));
}
#endif

#ifdef TESTS_ROCBLAS
static void use_rocblas_own_features(void) {
    const vendor_blas blas = load_stand_in(ROCBLAS_MODULE, RTLD_LOCAL);
    test_call call;
    prepare_call(&call, &blas, "rocblas_gemm_ex", "hxymnkPat1bt2QcT3dT4F000", GEMM_TYPE_F64, 0);
    set_slot(&call, 'd', (intptr_t)call.device->arrays[0]);
    check_passed_on(&call);
    blas.stand_in->is_size_query = true;
    check_passed_on(prepare_dgemm(&call, &blas));
}

DROP_IN_TEST(rocblas_answers_its_size_queries_and_writes_a_separate_d) {
    CHECK_SAYS(run_on_device(use_rocblas_own_features, WITH(EVERYTHING, REPORT)), "only a query for a size");
}

static void offer_rocblas_a_gain_and_none(void) {
    const vendor_blas blas = load_stand_in(ROCBLAS_MODULE, RTLD_LOCAL);
    CHECK(takes_a_large_call(&blas, 300, 9) && spy.math == GEMM_MATH_DEFAULT);
    CHECK(!takes_a_large_call(&blas, 301, 1));
}

DROP_IN_TEST(without_a_profile_rocblas_keeps_only_the_calls_that_promise_no_gain) {
    const char *report = run_on_device(offer_rocblas_a_gain_and_none, WITH(REPORT));
    CHECK_SAYS(report, "1 taken");
    CHECK_SAYS(report, "in 1 call: this GPU has not been timed");
    CHECK_SAYS(report, "crossgemm: device 0: ");
}

/* The library has described the device by the time that the variable is set, so only the drop-in reads it. */
static void offer_them_with_a_profile(void) {
    const char *description;
    CHECK_OK(gemm_device_description(0, &description));
    CHECK(setenv("CROSSGEMM_PROFILE", "any", 1) == 0);
    offer_rocblas_a_gain_and_none();
}

DROP_IN_TEST(with_a_profile_the_report_asks_for_no_timings) {
    CHECK_SAYS(run_on_device(offer_them_with_a_profile, WITH(REPORT)), "in 1 call: no clear gain");
}

static void call_on_a_chip_without_kernels(void) {
    spy.refuses_device = true;
    call_twice_without_the_library();
}

DROP_IN_TEST(the_report_says_why_the_library_refused_the_device) {
    CHECK_SAYS(run_on_device(call_on_a_chip_without_kernels, WITH(REPORT)),
               "no device: the chip has no kernels");
}
#endif

#ifdef TESTS_ON_MODEL
static void offer_a_call_that_must_be_passed_on(void) {
    const vendor_blas blas = load_stand_in(ROCBLAS_MODULE, RTLD_LOCAL);
    test_call call;
    check_passed_on(prepare_dgemm(&call, &blas));
}

DROP_IN_TEST(a_call_whose_kernels_all_failed_their_smoke_tests_is_passed_on) {
    for (int i = 0; i < 2; ++i) {
        const char *report = run_on_device(offer_a_call_that_must_be_passed_on,
                                           i == 0 ? WITH(REPORT, "MODEL_WRONG", "stores")
                                                  : WITH(REPORT, EVERYTHING, "MODEL_WRONG", "stores"));
        CHECK_SAYS(report, "these kernels failed their smoke tests: real_f64 tiled ");
        CHECK_SAYS(report, "in 1 call: a type or an option that crossgemm does not serve");
    }
}

static void offer_a_call_that_must_be_right(void) {
    const vendor_blas blas = load_stand_in(ROCBLAS_MODULE, RTLD_LOCAL);
    test_call call;
    check_computed(prepare_dgemm(&call, &blas));
}

DROP_IN_TEST(the_report_names_a_failed_kernel_that_another_replaced) {
    const char *report =
        run_on_device(offer_a_call_that_must_be_right,
                      WITH(REPORT, EVERYTHING, "CROSSGEMM_MATH", "integer", "MODEL_WRONG", "i8"));
    CHECK_SAYS(report, "these kernels failed their smoke tests: real_f64 integer\n");
}
#endif
