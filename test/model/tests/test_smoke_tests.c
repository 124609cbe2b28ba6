/* The smoke tests of an untried chip, on hardware that is made to be wrong. */
#include "core/built_types.h"
#include "exhaust.h"
#include "fault.h"
#include "integer_fixture.h"
#include "run/smoke_tests.h"

#include <stdlib.h>

/* Gives a context whose device has had no smoke test yet. */
static gemm_context *on_untried_chip(const char *wrong) {
    static smoke_tests results;
    static gemm_device device;
    gemm_context *ctx = create_context();
    memset(&results, 0, sizeof results);
    device = *ctx->device;
    require_smoke_tests(&device, &results);
    ctx->device = &device;
    model_plant(wrong);
    return ctx;
}

static void finish(gemm_context *ctx) {
    model_plant(NULL);
    gemm_destroy(ctx);
}

static const char *failed_in_report(gemm_context *ctx) {
    gemm_report report = {.size = sizeof report};
    CHECK_OK(gemm_last_report(ctx, &report));
    return report.failed_kernels != NULL ? report.failed_kernels : "none";
}

static product_case whole_numbers(gemm_context *ctx, gemm_type type) {
    return (product_case){
        .ctx = ctx, .type = type, .m = 70, .n = 40, .k = 66, .beta = {1}, .whole_numbers = true};
}

/* Gives the type of this build, no later than `last`, whose tests take least time. */
static gemm_type quickest_type(gemm_type last) {
    while (last > GEMM_TYPE_COMPLEX_F64 && !TYPE_IS_BUILT(last)) {
        --last;
    }
    require_type(last);
    return last;
}

static void check_refused(product_case given, const char *message) {
    fixture *f = fixture_create(given);
    fixture_upload(f);
    CHECK_FAILS(fixture_call(f), GEMM_NOT_SUPPORTED, message);
    CHECK(!given.ctx->last.changed_c);
    fixture_verify_untouched(f);
    CHECK_FAILS(gemm_query(given.ctx, &f->call, &(gemm_prediction){.size = sizeof(gemm_prediction)}),
                GEMM_NOT_SUPPORTED, message);
    fixture_destroy(f);
}

TEST(smoke_tests_pass_in_a_capture_behind_a_blocked_stream_and_leave_no_trace) {
    void *streams[] = {platform_create_stream(), platform_create_stream()};
    gemm_context *ctx = on_untried_chip(NULL);
    CHECK_OK(gemm_set_stream(ctx, streams[0]));
    EVERY_TYPE(type) {
        fixture *f = fixture_create(whole_numbers(ctx, type));
        fixture_upload(f);
        atomic_bool gate = false;
        platform_block_stream(streams[0], &gate);
        platform_block_stream(streams[1], &gate);
        platform_begin_capture(streams[0]);
        CHECK_OK(fixture_call(f));
        void *graph = platform_end_capture(streams[0]);
        gate = true;
        CHECK(ctx->device->smoke_tests->is_tested[type]);
        CHECK_THAT(strcmp(failed_in_report(ctx), "none") == 0, "%s", failed_in_report(ctx));
        fixture_verify_untouched(f);
        platform_launch_graph(graph, streams[0]);
        fixture_verify(f);
        platform_destroy_graph(graph);
        fixture_destroy(f);
        CHECK_OK(backend_synchronize(streams[1]));
    }
    finish(ctx);
    platform_destroy_stream(streams[0]);
    platform_destroy_stream(streams[1]);
}

/* This plays RDNA3's inexact WMMA. The two 16-bit types have the same rows of the tile table. */
TEST(a_wrong_matrix_instruction_bars_its_kernels_for_its_type_alone) {
    require_type(GEMM_TYPE_F16);
    if (MODEL_ARCH == 910) {
        skip_test("gfx90a has no kernel with an f16 instruction");
    }
    gemm_context *ctx = on_untried_chip("f16");
    ctx->settings.forced_method = GEMM_METHOD_TILED;
    check_product(whole_numbers(ctx, GEMM_TYPE_F16));
    CHECK(ctx->last.plan.tiling->kind == TILING_LANE);
    const char *failed = failed_in_report(ctx);
    CHECK_THAT(strstr(failed, "f16_f32 tiled 64x64x") != NULL &&
                   strstr(failed, "f16_f32 direct 16x16x") != NULL &&
                   strstr(failed, "f16_f32 group") != NULL && strstr(failed, "direct 2x2x") == NULL,
               "%s", failed);
    product_case scaling = whole_numbers(ctx, GEMM_TYPE_F16);
    scaling.zero_alpha = true;
    scaling.beta[0] = 2;
    check_product(scaling);

    enum { MEMBERS = 4 };
    fixture *fixtures[MEMBERS];
    gemm_product members[MEMBERS];
    for (int i = 0; i < MEMBERS; ++i) {
        fixtures[i] = fixture_create(
            (product_case){.ctx = ctx, .type = GEMM_TYPE_F16, .m = 9, .n = 8, .k = 7, .whole_numbers = true});
        fixture_upload(fixtures[i]);
        members[i] = fixtures[i]->call;
    }
    CHECK_OK(gemm_multiply_grouped(ctx, members, MEMBERS));
    for (int i = 0; i < MEMBERS; ++i) {
        fixture_verify(fixtures[i]);
        fixture_destroy(fixtures[i]);
    }
    if (TYPE_IS_BUILT(GEMM_TYPE_BF16)) {
        check_product(whole_numbers(ctx, GEMM_TYPE_BF16));
        CHECK(ctx->last.plan.method == GEMM_METHOD_TILED && strcmp(failed_in_report(ctx), failed) == 0);
    }
    finish(ctx);
}

TEST(a_wrong_int8_instruction_bars_the_integer_path) {
    const gemm_type type = quickest_type(GEMM_TYPE_F32);
    gemm_context *ctx = on_untried_chip("i8");
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_INTEGER));
    check_product(whole_numbers(ctx, type));
    const char *failed = failed_in_report(ctx);
    const size_t length = strlen(product_name(type));
    CHECK(ctx->last.plan.method != GEMM_METHOD_INTEGER);
    CHECK_THAT(strncmp(failed, product_name(type), length) == 0 && strcmp(failed + length, " integer") == 0,
               "%s", failed);
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_REPRODUCIBLE));
    check_refused(whole_numbers(ctx, type), failed);
    finish(ctx);
}

TEST(kernels_that_cannot_be_launched_are_barred_and_the_rest_serve_what_they_can) {
    const gemm_type type = quickest_type(GEMM_TYPE_F32);
    gemm_context *ctx = on_untried_chip("launches");
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_INTEGER));
    product_case given = whole_numbers(ctx, type);
    given.k = 2;
    check_product(given);
    CHECK(ctx->last.plan.method == GEMM_METHOD_DIRECT && strstr(failed_in_report(ctx), " integer") != NULL);
    given.k = 0;
    given.beta[0] = 2;
    for (given.where[C] = ON_DEVICE; given.where[C] <= ON_HOST; ++given.where[C]) {
        check_refused(given, "every kernel that could serve this call failed");
    }
    finish(ctx);
}

TEST(with_no_kernel_left_a_call_is_not_supported) {
    gemm_context *ctx = on_untried_chip("stores");
    EVERY_TYPE(type) {
        check_refused(whole_numbers(ctx, type), "no kernel is left");
    }
    CHECK(strstr(failed_in_report(ctx), " tiled ") != NULL);
    finish(ctx);
}

LABELLED_TEST(smoke_tests_that_could_not_run_bar_nothing_and_are_tried_again, "alone") {
    gemm_context *ctx = on_untried_chip(NULL);
    fixture *f = fixture_create(whole_numbers(ctx, quickest_type(GEMM_TYPE_BF16)));
    fixture_upload(f);
    taken_memory taken;
    take_memory_but(0, &taken);
    CHECK_FAILS(fixture_call(f), GEMM_OUT_OF_MEMORY, "for the smoke test");
    return_memory(&taken);
    platform_lose_device_after(5);
    CHECK_FAILS(fixture_call(f), GEMM_DEVICE_ERROR, "lost");
    platform_lose_device_after(-1);
    fixture_verify_untouched(f);
    fixture_check(f);
    CHECK(strcmp(failed_in_report(ctx), "none") == 0);
    fixture_destroy(f);
    finish(ctx);
}

static gemm_status factor_a_number(gemm_context *ctx, gemm_type type, double *number) {
    double matrix[2] = {0};
    store_scalar(type, matrix, 0, *number);
    const gemm_status status = gemm_potrf(ctx, type, GEMM_COL_MAJOR, GEMM_LOWER, 1, matrix, 1, NULL);
    *number = load_scalar(type, matrix, 0);
    return status;
}

TEST(factorisations_have_a_smoke_test_of_their_own) {
    const gemm_type type = quickest_type(GEMM_TYPE_F32);
    gemm_context *ctx = on_untried_chip(NULL);
    check_product(whole_numbers(ctx, type));
    CHECK(!ctx->device->smoke_tests->are_factors_tested[type]);
    model_plant("stores");
    double number = 9;
    CHECK_FAILS(factor_a_number(ctx, type, &number), GEMM_NOT_SUPPORTED, "failed its smoke test");
    model_plant(NULL);
    CHECK_FAILS(factor_a_number(ctx, type, &number), GEMM_NOT_SUPPORTED, "failed its smoke test");
    CHECK(number == 9 && strstr(failed_in_report(ctx), " factorisations") != NULL);
    check_product(whole_numbers(ctx, type));
    finish(ctx);
}

TEST(right_factorisations_pass_their_smoke_test) {
    gemm_context *ctx = on_untried_chip(NULL);
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        /* Another test has the products' own. */
        ctx->device->smoke_tests->is_tested[type] = true;
        double number = 9;
        CHECK_OK(factor_a_number(ctx, type, &number));
        CHECK(number == 3 && ctx->device->smoke_tests->are_factors_tested[type]);
    }
    finish(ctx);
}
