/* How much workspace the planner takes on the description of an H100, and what that is predicted to cost. */
#include "cards.h"
#include "harness.h"
#include "ops/on_device.h"
#include "plan/cache.h"
#include "random.h"

#include <stdlib.h>

#define MIB ((int64_t)1 << 20)
#define PLENTY (65536 * MIB)

static _Alignas(16) const char addresses[3][16];

static gemm_problem packed(gemm_type type, int64_t m, int64_t n, int64_t k, int64_t batch) {
    return (gemm_problem){.type = type,
                          .m = m,
                          .n = n,
                          .k = k,
                          .batch = batch,
                          .a = {.data = addresses[0], .ld = m, .stride = m * k},
                          .b = {.data = addresses[1], .ld = k, .stride = k * n},
                          .c = {.data = addresses[2], .ld = m, .stride = m * n},
                          .alpha = real_scalar(1),
                          .slices = 1};
}

static int64_t size_of_matrices(const gemm_problem *p) {
    const int64_t inputs = p->m * p->k + (problem_is_gram(p) ? 0 : p->k * p->n);
    return p->batch * (inputs * element_size(p->type) + p->m * p->n * element_size(result_type(p->type)));
}

static gemm_plan plan_within(const gemm_problem *p, int64_t limit) {
    const gemm_device h100 = describe_h100();
    return plan_product(p, &h100, &(plan_settings){.workspace_limit = limit});
}

/* A step of a routine gets the fastest plan, however much of the limit that takes. */
static gemm_plan fastest_within(const gemm_problem *p, int64_t limit) {
    const gemm_device h100 = describe_h100();
    return plan_product(p, &h100,
                        &(plan_settings){.workspace_limit = limit, .is_step = true, .skips_guesses = true});
}

static bool encodes_nothing_twice(const gemm_problem *p, const gemm_plan *plan) {
    const int whole_sides = (plan->integer.m == p->m) + (plan->integer.n == p->n);
    /* Chunks that guess their scales pass the operand that they share on to one another. */
    return plan->method == GEMM_METHOD_INTEGER && whole_sides >= (plan->integer.guesses ? 1 : 2);
}

LABELLED_TEST(large_f64_squares_take_no_more_workspace_than_their_matrices, "host") {
    for (gemm_type type = GEMM_TYPE_COMPLEX_F64; type <= GEMM_TYPE_F64; type += 2) {
        for (int64_t n = 8192; n < 30000; n += 1 + n / 100) {
            const gemm_problem p = packed(type, n, n, n, 1);
            const gemm_plan plan = plan_within(&p, PLENTY);
            CHECK_THAT(plan.workspace_bytes <= size_of_matrices(&p) && encodes_nothing_twice(&p, &plan) &&
                           !plan.integer.guesses && plan.seconds < 1.04 * fastest_within(&p, PLENTY).seconds,
                       "%s, n = %d", product_name(type), (int)n);
        }
    }
}

LABELLED_TEST(workspace_exceeds_the_matrices_only_where_that_gains_3_percent, "host") {
    random_source source = {34};
    int saved = 0;
    for (int i = 0; i < 2000; ++i) {
        const int64_t m = 200 + random_log_uniform(&source, 400) * 100 + i % 7;
        const int64_t n = i % 4 == 0 ? m : 200 + random_log_uniform(&source, 400) * 100;
        gemm_problem p = packed((gemm_type)random_between(&source, GEMM_TYPE_COMPLEX_F64, GEMM_TYPE_BF16), m,
                                n, 250 + random_log_uniform(&source, 400) * 100, i % 5 == 0 ? 6 : 1);
        p.fill = i % 8 == 0 ? GEMM_LOWER : GEMM_FULL;
        p.b = i % 12 == 0 ? (gemm_matrix){p.a.data, p.a.ld, p.a.stride, .transposed = true} : p.b;
        const int64_t modest = max64(size_of_matrices(&p), 512 * MIB);
        const gemm_plan plan = plan_within(&p, 8192 * MIB);
        const gemm_plan fastest = fastest_within(&p, 8192 * MIB);
        /* The manual promises the smaller workspace for these, whatever it costs. */
        const bool must_be_modest = scalar_size(p.type) == 8 && p.fill == GEMM_FULL && !problem_is_gram(&p) &&
                                    min64(min64(p.m, p.n), p.k) >= 8192;
        CHECK_THAT(must_be_modest
                       ? plan.workspace_bytes <= modest
                       : fastest.workspace_bytes <= modest || plan.seconds <= 1.03 * fastest.seconds,
                   "case %d", i);
        CHECK_THAT(plan.workspace_bytes <= modest ||
                       plan_within(&p, modest).seconds >= 1.03 * fastest.seconds,
                   "case %d", i);
        saved += plan.workspace_bytes <= modest && fastest.workspace_bytes > modest;
    }
    CHECK_THAT(saved > 50, "only %d cases", saved);
}

LABELLED_TEST(a_large_square_in_1_gib_takes_at_most_a_quarter_longer, "host") {
    const gemm_problem p = packed(GEMM_TYPE_COMPLEX_F64, 8192, 8192, 8192, 1);
    /* Of 1 GiB that is free, the pool leaves 16 MiB, and takes the rest in units of 32. */
    for (int64_t limit = 992 * MIB; limit <= 1024 * MIB; limit += 32 * MIB) {
        const gemm_plan plan = plan_within(&p, limit);
        CHECK(plan.workspace_bytes <= limit && plan.seconds <= 1.25 * fastest_within(&p, PLENTY).seconds);
        /* A is encoded once, and B at most four times. */
        CHECK(plan.integer.n == p.n && 4 * plan.integer.m >= p.m);
    }
}

LABELLED_TEST(the_smaller_operands_planes_are_kept, "host") {
    const gemm_problem tall = packed(GEMM_TYPE_COMPLEX_F64, 100000, 1024, 4096, 1);
    const gemm_problem wide = packed(GEMM_TYPE_COMPLEX_F64, 1024, 100000, 4096, 1);
    const gemm_plan by_rows = plan_within(&tall, 2048 * MIB);
    const gemm_plan by_columns = plan_within(&wide, 2048 * MIB);
    CHECK(by_rows.integer.cut_side == 0 && by_rows.integer.n == 1024 && by_rows.integer.strip < tall.m);
    CHECK(by_columns.integer.cut_side == 1 && by_columns.seconds == by_rows.seconds);
    const gemm_plan by_default = plan_within(&tall, 8192 * MIB);
    CHECK(encodes_nothing_twice(&tall, &by_default) && by_default.workspace_bytes <= size_of_matrices(&tall));
}

LABELLED_TEST(triangles_and_gram_products_fit_beside_one_operands_planes, "host") {
    for (int i = 1; i < 4; ++i) {
        gemm_problem p = packed(GEMM_TYPE_COMPLEX_F64, 8192, 8192, 8192, 1);
        p.fill = i % 2 == 1 ? GEMM_UPPER : GEMM_FULL;
        p.b = i / 2 == 1 ? (gemm_matrix){p.a.data, p.a.ld, p.a.stride, .transposed = true} : p.b;
        const gemm_plan plan = plan_within(&p, 3072 * MIB);
        CHECK(encodes_nothing_twice(&p, &plan) && plan.integer.k == p.k);
    }
}

LABELLED_TEST(a_prepared_factor_serves_a_long_product_in_strips, "host") {
    const gemm_device h100 = describe_h100();
    const gemm_problem square = packed(GEMM_TYPE_COMPLEX_F64, 8192, 8192, 8192, 1);
    prepared_encoding encoding;
    CHECK(plan_encoding(&square, &h100, &(plan_settings){0}, &encoding));
    for (int side = 0; side < 2; ++side) {
        plan_settings settings = {.workspace_limit = 2048 * MIB};
        settings.prepared[side] = &encoding;
        const gemm_plan plan = plan_product(&square, &h100, &settings);
        CHECK(plan.prepared[side] == &encoding && plan.integer.cut_side == 1 - side);
    }
}

LABELLED_TEST(a_routine_weighs_its_workspace_against_all_of_its_matrices, "host") {
    const gemm_device h100 = describe_h100();
    const call_environment env = {.device = &h100, .plans = test_allocate(sizeof(plan_cache))};
    memset(env.plans, 0, sizeof *env.plans);
    const matrix_view b = {{addresses[1], .ld = 8192}, GEMM_TYPE_COMPLEX_F64, 8192, 8192, .batch = 1};
    matrix_view a = b;
    a.array.data = addresses[0];
    const normalised_call call = {trsm_algorithm, real_scalar(1), triangle(a, GEMM_LOWER, DIAGONAL_ONES), b,
                                  real_scalar(0), .c = b};
    const gemm_problem largest_step = packed(GEMM_TYPE_COMPLEX_F64, 4096, 8192, 4096, 1);
    CHECK(fastest_within(&largest_step, PLENTY).workspace_bytes > 2048 * MIB);
    const routine_plan plan = plan_routine(&env, &call, PLENTY);
    CHECK(plan.workspace_bytes <= 2048 * MIB && plan.workspace_bytes > size_of_matrices(&largest_step));
    free(env.plans);
}
