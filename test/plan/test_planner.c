/* The planner alone, on the description of an H100. */
#include "cards.h"
#include "harness.h"
#include "plan/cache.h"
#include "random.h"

#include <math.h>

static gemm_device hopper;

__attribute__((constructor)) static void describe_hopper(void) {
    hopper = describe_h100();
}

static gemm_problem packed(gemm_type type, int64_t m, int64_t n, int64_t k, int64_t batch) {
    return (gemm_problem){.type = type,
                          .m = m,
                          .n = n,
                          .k = k,
                          .batch = batch,
                          .a = {.ld = m, .stride = m * k},
                          .b = {.ld = k, .stride = k * n},
                          .c = {.ld = m, .stride = m * n},
                          .alpha = real_scalar(1),
                          .slices = 1};
}

static gemm_plan plan_of(gemm_math math, int64_t m, int64_t n, int64_t k, int64_t batch) {
    const gemm_problem problem = packed(GEMM_TYPE_COMPLEX_F64, m, n, k, batch);
    return plan_product(&problem, &hopper,
                        &(plan_settings){.math = math, .workspace_limit = (int64_t)8 << 30});
}

LABELLED_TEST(no_large_native_square_is_split, "host") {
    for (int64_t n = 3000; n < 40000; n += 1 + n / 50) {
        const gemm_plan plan = plan_of(GEMM_MATH_NATIVE, n, n, n, 1);
        CHECK_THAT(plan.method == GEMM_METHOD_TILED && plan.workspace_bytes == 0, "n = %d", (int)n);
    }
}

LABELLED_TEST(each_kind_of_shape_gets_its_method, "host") {
    CHECK(plan_of(GEMM_MATH_DEFAULT, 8192, 8192, 8192, 1).method == GEMM_METHOD_INTEGER);
    CHECK(plan_of(GEMM_MATH_DEFAULT, 100000, 1024, 1024, 1).method == GEMM_METHOD_INTEGER);
    /* At the power limit, the largest tile wins by fetching least. */
    CHECK(plan_of(GEMM_MATH_NATIVE, 8192, 8192, 8192, 1).tiling->m == 128);
    CHECK(plan_of(GEMM_MATH_FAST, 1024, 1024, 1024, 1).method == GEMM_METHOD_3M);
    CHECK(plan_of(GEMM_MATH_DEFAULT, 40, 40, 500000, 1).split.slices > 30);
    CHECK(plan_of(GEMM_MATH_DEFAULT, 2, 3000000, 2, 1).method == GEMM_METHOD_DIRECT);
    CHECK(plan_of(GEMM_MATH_DEFAULT, 2, 2, 2, 1000000).tiling->kind == TILING_LANE);
    /* One more column of tiles than the device has units for. */
    CHECK(plan_of(GEMM_MATH_NATIVE, 1536, 768, 4000, 1).split.slices > 1);
}

/* If each lane had four columns, they would not all stay in L2 from one step to the next. */
LABELLED_TEST(a_row_times_many_short_columns_gives_each_lane_one_column, "host") {
    CHECK(plan_of(GEMM_MATH_DEFAULT, 1, 8000000, 6, 1).tiling->n == 1);
}

LABELLED_TEST(tiny_16_bit_batches_get_a_tile_with_long_runs, "host") {
    for (int64_t side = 4; side <= 12; side += 4) {
        const gemm_problem problem = packed(GEMM_TYPE_F16, side, side, side, 1000000);
        const gemm_tiling *tiling = plan_product(&problem, &hopper, &(plan_settings){0}).tiling;
        CHECK_THAT(tiling->kind == TILING_LANE && tiling->m == 4, "side = %d", (int)side);
    }
}

static gemm_plan plan_with_layout(gemm_type type, bool a_transposed, bool b_transposed, int64_t m, int64_t n,
                                  int64_t k) {
    gemm_problem p = packed(type, m, n, k, 1);
    p.a = (gemm_matrix){.ld = a_transposed ? k : m, .stride = m * k, .transposed = a_transposed};
    p.b = (gemm_matrix){.ld = b_transposed ? n : k, .stride = k * n, .transposed = b_transposed};
    return plan_product(&p, &hopper, &(plan_settings){.workspace_limit = (int64_t)8 << 30});
}

/* On an H100, the direct kernel takes 1.7 and 2.2 times as long as the tiled one for these. */
LABELLED_TEST(columns_that_lie_megabytes_apart_leave_the_direct_kernel, "host") {
    CHECK(plan_with_layout(GEMM_TYPE_COMPLEX_F32, true, false, 88, 32, 338856).method == GEMM_METHOD_TILED);
    CHECK(plan_with_layout(GEMM_TYPE_COMPLEX_F32, true, false, 32, 184, 791984).method == GEMM_METHOD_TILED);
}

LABELLED_TEST(thin_16_bit_products_are_packed_only_if_they_cannot_be_copied_in_pairs, "host") {
    CHECK(plan_with_layout(GEMM_TYPE_F16, false, true, 122, 2602, 20000).packed_bytes == 0);
    CHECK(plan_with_layout(GEMM_TYPE_F16, false, true, 121, 2601, 20000).packed_bytes > 0);
}

static int moduli_of(gemm_type type, gemm_math math, int64_t k, double tolerance) {
    const gemm_problem problem = packed(type, 8192, 8192, k, 1);
    const plan_settings settings = {.math = math,
                                    .tolerance = tolerance,
                                    .workspace_limit = (int64_t)8 << 30,
                                    .forced_method = GEMM_METHOD_INTEGER};
    return plan_product(&problem, &hopper, &settings).integer.least_moduli;
}

LABELLED_TEST(a_tolerance_buys_fewer_moduli_in_its_modes_alone, "host") {
    for (gemm_type type = GEMM_TYPE_COMPLEX_F64; type <= GEMM_TYPE_F32; ++type) {
        for (gemm_math math = GEMM_MATH_NORMWISE; math <= GEMM_MATH_REPRODUCIBLE; ++math) {
            for (int64_t k = 1; k <= 1 << 29; k *= 2) {
                CHECK(moduli_of(type, math, k, 0) == least_moduli(type));
                CHECK(moduli_of(type, math, k, 1e-300) == least_moduli(type));
                CHECK(moduli_of(type, math, k, 1e300) > 0);
            }
            CHECK(moduli_of(type, math, 1000, 1e-3) < least_moduli(type));
        }
        CHECK(moduli_of(type, GEMM_MATH_DEFAULT, 1000, 1e-3) == least_moduli(type));
    }
    CHECK(moduli_of(GEMM_TYPE_COMPLEX_F64, GEMM_MATH_NORMWISE, 8192, 1e-8) == 10);
}

static void check_plan(const gemm_problem *p, const plan_settings *settings, const gemm_plan *plan) {
    CHECK(isfinite(plan->seconds) && plan->seconds > 0 && plan->workspace_bytes <= settings->workspace_limit);
    CHECK(plan->method != GEMM_METHOD_3M || settings->math == GEMM_MATH_FAST);
    CHECK(plan->method != GEMM_METHOD_INTEGER || settings->math != GEMM_MATH_NATIVE);
    CHECK(!plan->tf32 || settings->math == GEMM_MATH_TF32);
    const gemm_split *split = &plan->split;
    if (split->slices > 1 && plan->method == GEMM_METHOD_INTEGER) {
        const integer_layout *chunk = &plan->integer;
        CHECK(chunk->m * chunk->n * split->slices * element_size(p->type) <= chunk->scratch_bytes &&
              chunk->scratch + chunk->scratch_bytes <= chunk->bytes);
    } else if (split->slices > 1) {
        CHECK((split->slices - 1) * split->k < p->k && p->k <= split->slices * split->k);
        CHECK(split->from.m < p->m && split->from.n < p->n && split->from.m * split->from.n == 0);
        CHECK(plan->workspace_bytes - plan->packed_bytes == (p->m - split->from.m) * (p->n - split->from.n) *
                                                                p->batch * split->slices *
                                                                element_size(result_type(p->type)));
    }
}

static bool same_plan(const gemm_plan *x, const gemm_plan *y) {
    return x->method == y->method && x->tiling == y->tiling && x->seconds == y->seconds &&
           x->workspace_bytes == y->workspace_bytes && x->packs[0] == y->packs[0] &&
           x->packs[1] == y->packs[1];
}

/* Each step changes one thing, so a remembered plan would show if anything were missing from its key. */
LABELLED_TEST(random_plans_keep_their_limits_and_are_recalled_exactly, "host") {
    static _Alignas(16) const char addresses[16];
    static plan_cache cache;
    random_source source = {7};
    gemm_problem p = packed(GEMM_TYPE_COMPLEX_F64, 100, 100, 100, 1);
    plan_settings settings = {.workspace_limit = 1 << 30};
    for (int i = 0; i < 20000; ++i) {
        gemm_matrix *x = i % 2 == 0 ? &p.a : &p.b;
        int64_t *const sizes[] = {&p.m, &p.n, &p.k, &x->ld, &x->stride};
        const int64_t change = random_between(&source, 0, 13);
        if (change < COUNT(sizes)) {
            *sizes[change] = round_up64(random_log_uniform(&source, 30000), i % 3 == 0 ? 1 : 8);
        }
        p.batch = change == 5 ? random_log_uniform(&source, i % 2 == 0 ? 1 : 100000) : p.batch;
        p.type =
            change == 6 ? (gemm_type)random_between(&source, GEMM_TYPE_COMPLEX_F64, GEMM_TYPE_BF16) : p.type;
        p.beta = change == 7 ? real_scalar(1 - p.beta.value[0]) : p.beta;
        p.n = change == 12 && i % 2 == 0 ? p.m : p.n;
        p.fill = p.m != p.n     ? GEMM_FULL
                 : change == 12 ? (gemm_fill)random_between(&source, GEMM_UPPER, GEMM_LOWER)
                                : p.fill;
        x->transposed = x->transposed != (change == 8);
        x->data = change == 9 ? addresses + 8 * random_between(&source, 0, 1) : x->data;
        settings.math = change == 10
                            ? (gemm_math)random_between(&source, GEMM_MATH_DEFAULT, GEMM_MATH_NORMWISE)
                            : settings.math;
        settings.tolerance = change == 13 ? ldexp(i % 2, -i % 50) : settings.tolerance;
        settings.workspace_limit =
            change == 11 ? random_log_uniform(&source, (int64_t)1 << 36) - 1 : settings.workspace_limit;
        const gemm_plan plan = plan_product(&p, &hopper, &settings);
        const gemm_plan *recalled = cached_plan(&cache, &p, &hopper, &settings);
        check_plan(&p, &settings, &plan);
        CHECK_THAT(same_plan(&plan, recalled), "step %d, change %d", i, (int)change);
    }
}

LABELLED_TEST(the_size_query_bounds_every_layout_and_that_much_gives_the_same_plan, "host") {
    static _Alignas(16) const char addresses[16];
    random_source source = {9};
    for (int i = 0; i < 3000; ++i) {
        const int64_t batch = i % 4 == 1 ? random_log_uniform(&source, 50) : 1;
        const int64_t unit = i % 2 == 0 ? 8 : 1;
        int64_t sizes[3];
        for (int j = 0; j < COUNT(sizes); ++j) {
            sizes[j] = round_up64(
                i % 5 == 0 ? random_between(&source, 1000, 20000) : random_log_uniform(&source, 40000), unit);
        }
        gemm_problem p = packed((gemm_type)random_between(&source, GEMM_TYPE_COMPLEX_F64, GEMM_TYPE_BF16),
                                sizes[0], sizes[1], sizes[2], batch);
        for (gemm_matrix *x = &p.a; x != NULL; x = x == &p.a ? &p.b : NULL) {
            x->transposed = random_between(&source, 0, 1);
            x->data = addresses + 8 * (random_between(&source, 0, 3) / 3);
            x->ld = 40000 + random_between(&source, 0, 8);
            x->stride = batch > 1 ? 40000 * x->ld * random_between(&source, 0, 1) : 0;
        }
        if (i == 0) {
            p = packed(GEMM_TYPE_BF16, 40, 37053, 6773, 1);
            p.a = (gemm_matrix){.ld = 46};
            p.b = (gemm_matrix){.ld = 6776};
        }
        p.beta = real_scalar(i % 3);
        plan_settings settings = {
            .math = (gemm_math)random_between(&source, GEMM_MATH_DEFAULT, GEMM_MATH_TF32),
            .workspace_limit = i % 7 < 4 ? (int64_t)8 << 30 : random_log_uniform(&source, (int64_t)1 << 33)};
        const gemm_plan pooled = plan_product(&p, &hopper, &settings);
        settings.workspace_limit = most_workspace(&p, &hopper, &settings);
        const gemm_plan lent = plan_product(&p, &hopper, &settings);
        CHECK_THAT(pooled.workspace_bytes <= settings.workspace_limit && same_plan(&pooled, &lent),
                   "%s %d x %d x %d x %d: %s in %.0f bytes, but %s in %.0f of %.0f", product_name(p.type),
                   (int)p.m, (int)p.n, (int)p.k, (int)p.batch, method_name(pooled.method),
                   (double)pooled.workspace_bytes, method_name(lent.method), (double)lent.workspace_bytes,
                   (double)settings.workspace_limit);
    }
}
