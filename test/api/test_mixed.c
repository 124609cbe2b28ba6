/* Products of a real and a complex matrix. The data is whole numbers, so results compare as equal. */
#include "core/sizes.h"
#include "core/types.h"
#include "integer_fixture.h"
#include "ops/staged.h"

#include <math.h>

#define EVERY_COMPLEX_TYPE(type) EVERY_TYPE_UP_TO(GEMM_TYPE_COMPLEX_F32, type) if (has_type(real_type(type)))

/* A complex product whose one factor has no imaginary parts, and whose call takes that factor from `real`. */
typedef struct {
    fixture *whole, *real;
} mixed_fixture;

static mixed_fixture mixed_create(product_case given, int real_operand) {
    require_type(real_type(given.type));
    given.whole_numbers = true;
    fixture *whole = fixture_create(given);
    given.type = real_type(given.type);
    fixture *real = fixture_create(given);
    const int64_t rows = real_operand == A ? given.m : given.k;
    const int64_t cols = (real_operand == A ? given.k : given.n) * whole->host.batch;
    for (int64_t i = 0; i < rows * cols; ++i) {
        fixture_set(whole, real_operand, i % rows, i / rows,
                    fixture_entry(real, real_operand, i % rows, i / rows, 0), 0);
    }
    set_array(&whole->call, real_operand, array_of(&real->call, real_operand));
    whole->call.flags |= real_operand == A ? GEMM_REAL_A : GEMM_REAL_B;
    fixture_upload(real);
    fixture_upload(whole);
    return (mixed_fixture){whole, real};
}

static void mixed_destroy(mixed_fixture f) {
    fixture_destroy(f.whole);
    fixture_destroy(f.real);
}

static gemm_report check_mixed(product_case given, int real_operand) {
    const mixed_fixture f = mixed_create(given, real_operand);
    gemm_prediction prediction = {.size = sizeof prediction};
    CHECK_OK(gemm_query(given.ctx, &f.whole->call, &prediction));
    CHECK_OK(gemm_multiply(given.ctx, &f.whole->call));
    fixture_verify(f.whole);
    gemm_report report = {.size = sizeof report};
    CHECK_OK(gemm_last_report(given.ctx, &report));
    CHECK(report.staged || given.stream_ordered ||
          (report.method == prediction.method && report.workspace_bytes == prediction.workspace_bytes));
    mixed_destroy(f);
    return report;
}

static bool by_chance(random_source *source, int one_in) {
    return random_between(source, 1, one_in) == 1;
}

static product_case random_mixed_case(random_source *source, gemm_type type, int64_t largest) {
    product_case drawn = random_case(source, type, largest);
    const int parts = by_chance(source, 2) ? 2 : 1;
    for (int part = 0; part < 2; ++part) {
        drawn.alpha[part] = part < parts ? (double)random_between(source, -2, 2) : 0;
        drawn.beta[part] = part < parts ? (double)random_between(source, -1, 2) : 0;
    }
    drawn.zero_alpha = by_chance(source, 3);
    drawn.stream_ordered = by_chance(source, 5);
    drawn.batch = by_chance(source, 2) ? random_between(source, 2, 5) : 1;
    drawn.shared[random_between(source, A, B)] = by_chance(source, 3);
    drawn.tables = by_chance(source, 4);
    if (by_chance(source, 5)) {
        drawn.fill = (gemm_fill)random_between(source, GEMM_UPPER, GEMM_LOWER);
        drawn.n = drawn.m;
    }
    return drawn;
}

/* With the middle limits the copies are cut into parts, and with none the rows are multiplied one by one. */
TEST(mixed_products_are_exact_in_every_layout_and_workspace) {
    const size_t limits[] = {(size_t)1 << 30, 4096, 1024, 0};
    random_source source = {61};
    gemm_context *ctx = create_context();
    EVERY_COMPLEX_TYPE(type) {
        for (int i = 0; i < (strcmp(gemm_backend(), "cpu") == 0 ? 1600 : on_gpu_else(400, 24)); ++i) {
            const size_t limit = limits[i / 2 % COUNT(limits)];
            CHECK_OK(gemm_set_workspace_limit(ctx, limit));
            product_case drawn = random_mixed_case(&source, type, on_gpu_else(i % 8 < 2 ? 200 : 20, 8));
            drawn.ctx = ctx;
            drawn.where[random_between(&source, A, C)] =
                !drawn.tables && by_chance(&source, 4) ? ON_HOST : ON_DEVICE;
            CHECK(check_mixed(drawn, i % 2).workspace_bytes <= limit);
        }
    }
    gemm_destroy(ctx);
}

/* The call goes to the executor for host arrays directly, so that the cpu backend takes this path too. */
TEST(mixed_products_of_host_arrays_are_cut_to_fit_the_buffer) {
    random_source source = {62};
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_workspace_limit(ctx, 6000));
    EVERY_COMPLEX_TYPE(type) {
        for (int i = 0; i < (strcmp(gemm_backend(), "cpu") == 0 ? 200 : 4); ++i) {
            product_case drawn = random_mixed_case(&source, type, 20);
            drawn.ctx = ctx;
            drawn.tables = drawn.stream_ordered = false;
            drawn.alpha[1] = 1;
            drawn.where[A] = drawn.where[B] = drawn.where[C] = ON_HOST;
            const mixed_fixture f = mixed_create(drawn, i % 2);
            const normalised_call call = normalise(&f.whole->call, ctx->device->index);
            const call_environment env = environment_of(ctx, &f.whole->call, &ctx->last);
            CHECK_OK(run_staged_routine(&env, &call));
            fixture_verify(f.whole);
            mixed_destroy(f);
        }
    }
    gemm_destroy(ctx);
}

TEST(a_mixed_product_costs_a_real_one_of_twice_the_width) {
    require_type(GEMM_TYPE_COMPLEX_F64);
    require_type(GEMM_TYPE_F64);
    for (gemm_order order = GEMM_ROW_MAJOR; order <= GEMM_COL_MAJOR; ++order) {
        for (int real_operand = A; real_operand <= B; ++real_operand) {
            enum { N = 8192, WIDE = 2 * N };
            const bool is_view = (order == GEMM_ROW_MAJOR) == (real_operand == A);
            gemm_product x = {.size = sizeof x,
                              .type = GEMM_TYPE_F64,
                              .order = GEMM_COL_MAJOR,
                              .op_a = GEMM_NO_TRANS,
                              .op_b = GEMM_NO_TRANS,
                              .m = WIDE,
                              .n = N,
                              .k = N,
                              .lda = WIDE,
                              .ldb = N,
                              .ldc = WIDE};
            gemm_prediction real = {.size = sizeof real};
            CHECK_OK(gemm_query(NULL, &x, &real));
            x.type = GEMM_TYPE_COMPLEX_F64;
            x.order = order;
            x.flags = real_operand == A ? GEMM_REAL_A : GEMM_REAL_B;
            x.m = x.lda = x.ldc = N;
            gemm_prediction mixed = {.size = sizeof mixed};
            CHECK_OK(gemm_query(NULL, &x, &mixed));
            CHECK(mixed.method == real.method);
            CHECK(is_view ? mixed.seconds == real.seconds && mixed.workspace_bytes == real.workspace_bytes
                          : mixed.seconds > real.seconds && mixed.seconds < 1.5 * real.seconds);
        }
    }
    gemm_context *ctx = create_context();
    CHECK(check_mixed((product_case){.ctx = ctx, .m = 3, .n = 5, .k = 7}, A).total_operations ==
          4 * 3 * 5 * 7);
    gemm_destroy(ctx);
}

TEST(a_mixed_product_has_the_same_plan_in_the_workspace_that_it_asks_for) {
    gemm_context *ctx = create_context();
    const product_case given = {.ctx = ctx, .op_b = GEMM_CONJ, .m = 12, .n = 9, .k = 7};
    const size_t bytes = check_mixed(given, A).workspace_bytes;
    CHECK_OK(gemm_set_workspace_limit(ctx, bytes));
    CHECK(bytes > 0 && check_mixed(given, A).workspace_bytes == bytes);
    gemm_destroy(ctx);
}

TEST(a_real_factor_keeps_an_infinite_part_from_the_other) {
    for (gemm_order order = GEMM_ROW_MAJOR; order <= GEMM_COL_MAJOR; ++order) {
        const mixed_fixture f = mixed_create((product_case){.order = order, .m = 2, .n = 2, .k = 2}, B);
        fixture_fill(f.real, B, 2, 0);
        fixture_fill(f.whole, A, INFINITY, 3);
        fixture_upload(f.real);
        fixture_upload(f.whole);
        CHECK_OK(gemm_multiply(NULL, &f.whole->call));
        CHECK(fixture_result(f.whole, 1, 0, 0) == INFINITY && fixture_result(f.whole, 1, 0, 1) == 12);
        mixed_destroy(f);
    }
}

TEST(mixed_products_can_be_grouped_and_prepared) {
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_INTEGER));
    mixed_fixture members[2];
    gemm_product products[2];
    for (int real_operand = A; real_operand <= B; ++real_operand) {
        const mixed_fixture f =
            mixed_create((product_case){.ctx = ctx, .m = 3, .n = 5, .k = 7}, real_operand);
        members[real_operand] = f;
        gemm_product x = products[real_operand] = f.whole->call;
        gemm_operand *operands[2];
        CHECK_OK(gemm_prepare(ctx, &x, GEMM_LEFT, &operands[A]));
        CHECK_OK(gemm_prepare(ctx, &x, GEMM_RIGHT, &operands[B]));
        x.prepared_a = operands[A];
        x.prepared_b = operands[B];
        CHECK_OK(gemm_multiply(ctx, &x));
        fixture_verify(f.whole);
        CHECK((strstr(gemm_last_method(ctx), "prepared") != NULL) ==
              (real_operand == B && strcmp(gemm_backend(), "cpu") != 0));
        gemm_release(operands[A]);
        gemm_release(operands[B]);
        fixture_upload(f.whole);
    }
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_DEFAULT));
    CHECK_OK(gemm_multiply_grouped(ctx, products, COUNT(products)));
    for (int i = 0; i < COUNT(members); ++i) {
        fixture_verify(members[i].whole);
        mixed_destroy(members[i]);
    }
    gemm_destroy(ctx);
}

#define REFUSED(change, status, message)                                                                     \
    do {                                                                                                     \
        gemm_product x = f.whole->call;                                                                      \
        change;                                                                                              \
        CHECK_FAILS(gemm_multiply(ctx, &x), status, message);                                                \
    } while (0)

TEST(a_bad_mixed_product_is_refused) {
    gemm_context *ctx = create_context();
    const mixed_fixture f =
        mixed_create((product_case){.ctx = ctx, .type = GEMM_TYPE_COMPLEX_F32, .m = 4, .n = 4, .k = 4}, A);
    REFUSED(x.flags |= GEMM_REAL_B, GEMM_INVALID_ARGUMENT, "both GEMM_REAL_A and GEMM_REAL_B");
    REFUSED(x.type = GEMM_TYPE_F32, GEMM_INVALID_ARGUMENT, "type = 3 (real_f32), but flags has GEMM_REAL_A");
    REFUSED(x.routine = GEMM_ROUTINE_HEMM, GEMM_INVALID_ARGUMENT, "hemm takes no real factor");
    REFUSED(x.flags |= GEMM_HERMITIAN_C, GEMM_INVALID_ARGUMENT, "GEMM_HERMITIAN_C");
    REFUSED(x.a = (char *)x.c - 60, GEMM_INVALID_ARGUMENT, "shares elements with a");
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_REPRODUCIBLE));
    REFUSED((x.alpha = (const float[]){0, 1}), GEMM_NOT_SUPPORTED, "alpha and beta are real");
    CHECK_OK(gemm_set_workspace_limit(ctx, 0));
    CHECK_FAILS(gemm_multiply(ctx, &f.whole->call), GEMM_OUT_OF_MEMORY, "needs more workspace");
    fixture_verify_untouched(f.whole);
    mixed_destroy(f);
    gemm_destroy(ctx);
}
