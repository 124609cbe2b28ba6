/* How the integer path turns zeros into speed: lists of few terms, and ranges of k. */
#include "core/sizes.h"
#include "core/types.h"
#include "integer_fixture.h"
#include "routine_fixture.h"

#include <math.h>
#include <stdlib.h>

typedef bool pattern(int64_t vector, int64_t l, int64_t k);

static bool scattered(int64_t vector, int64_t l, int64_t k) {
    return random_between(&(random_source){(uint64_t)(vector * k + l)}, 1, k) <= 4;
}

static bool every_third_is_scattered(int64_t vector, int64_t l, int64_t k) {
    return vector % 3 != 0 || scattered(vector, l, k);
}

static bool first_panel_is_scattered(int64_t vector, int64_t l, int64_t k) {
    return vector >= INTEGER_TILE || scattered(vector, l, k);
}

/* Each panel's vectors have one block of k, which overlaps the next panel's. */
static bool blocks(int64_t vector, int64_t l, int64_t k) {
    const int64_t first = vector / INTEGER_TILE * 170;
    return first <= l && l < first + 200;
}

static bool last_third(int64_t vector, int64_t l, int64_t k) {
    return 3 * l >= 2 * k;
}

static bool dense(int64_t vector, int64_t l, int64_t k) {
    return true;
}

/* In a batch, only the first product gets the zeros. */
static void keep_only(fixture *f, int side, pattern *is_kept) {
    const int64_t k = f->host.k;
    for (int64_t i = 0; i < (side == A ? f->host.m : f->host.n) * k; ++i) {
        if (!is_kept(i / k, i % k, k)) {
            fixture_set(f, side, side == A ? i / k : i % k, side == A ? i % k : i / k, 0, 0);
        }
    }
}

static fixture *with_zeros(product_case given, pattern *of_a, pattern *of_b) {
    fixture *f = fixture_create(given);
    keep_only(f, A, of_a);
    keep_only(f, B, of_b);
    return f;
}

/* Whole numbers make every lost or repeated term show. */
static product_case random_whole_case(gemm_context *ctx, random_source *source, gemm_type type, int64_t m,
                                      int64_t n, int64_t k) {
    product_case drawn = random_routine(source, type, GEMM_ROUTINE_TRMM).product;
    drawn.ctx = ctx;
    drawn.m = m;
    drawn.n = n;
    drawn.k = k;
    return drawn;
}

/* With this much workspace, a chunk has one tile and one step of k. */
static int64_t one_tile_a_chunk(const product_case *given) {
    const int64_t planes =
        (int64_t)type_parts(given->type) * (least_moduli(given->type) + INTEGER_LEVELS - 1);
    return 3 * planes * INTEGER_TILE * INTEGER_TILE + 100000 + 2 * given->k * INTEGER_SURVEY_BYTES;
}

/* The cases go through the modes that skip zeros, and through chunks, batches and host arrays. */
static product_case vary(product_case drawn, int i) {
    CHECK_OK(gemm_set_math(drawn.ctx, i % 5 == 3 ? GEMM_MATH_NORMWISE : GEMM_MATH_INTEGER));
    drawn.ctx->settings.forced_method = GEMM_METHOD_INTEGER;
    CHECK_OK(gemm_set_workspace_limit(drawn.ctx, i % 3 == 2 ? (size_t)one_tile_a_chunk(&drawn) : SIZE_MAX));
    drawn.ctx->settings.forced_strip_width = i % 2 * 2 * INTEGER_TILE;
    drawn.batch = i % 7 == 3 ? 2 : 1;
    drawn.tables = i % 14 == 10;
    drawn.where[A] = drawn.where[C] = i % 9 == 4 ? ON_HOST : ON_DEVICE;
    return drawn;
}

TEST(few_terms_are_summed_from_either_sides_lists) {
    pattern *const pairs[][2] = {{scattered, dense},
                                 {dense, scattered},
                                 {scattered, scattered},
                                 {every_third_is_scattered, every_third_is_scattered},
                                 {first_panel_is_scattered, every_third_is_scattered}};
    gemm_context *ctx = create_integer_context();
    random_source source = {1};
    for (int i = 0; i < on_gpu_else(40, 20); ++i) {
        const gemm_type type = (gemm_type)(i % 4);
        const int64_t sizes[] = {random_between(&source, 129, on_gpu_else(400, 140)),
                                 random_between(&source, 1, on_gpu_else(300, 40))};
        const product_case drawn =
            vary(random_whole_case(ctx, &source, type, sizes[i / 4 % 2], sizes[1 - i / 4 % 2],
                                   random_between(&source, 100, on_gpu_else(2500, 200))),
                 i);
        if (has_type(type)) {
            pattern *const *pair = pairs[i / 4 % COUNT(pairs)];
            fixture *f = with_zeros(drawn, pair[A], pair[B]);
            fixture_check(f);
            const integer_report outcome = last_outcome(ctx);
            CHECK(outcome.native_tiles == 0 && outcome.few_term_tiles * drawn.batch == outcome.tiles);
            CHECK((outcome.moduli == 0) == (i / 4 % COUNT(pairs) < 3 && drawn.batch == 1) ||
                  pair[A] == first_panel_is_scattered);
            fixture_destroy(f);
        }
    }
    gemm_destroy(ctx);
}

/* The lists are made in rounds of 2048 terms. */
TEST(a_list_is_summed_in_the_order_of_k) {
    gemm_context *ctx = create_integer_context();
    for (int side = A; side <= B && has_type(GEMM_TYPE_F64); ++side) {
        fixture *f = with_zeros((product_case){.ctx = ctx, .type = GEMM_TYPE_F64, .m = 5, .n = 3, .k = 4200},
                                side == A ? scattered : dense, side == B ? scattered : dense);
        fixture_check(f);
        for (int64_t i = 0; i < 15; ++i) {
            double sum = 0;
            for (int64_t l = 0; l < f->host.k; ++l) {
                sum = fma(fixture_entry(f, A, i % 5, l, 0), fixture_entry(f, B, l, i / 5, 0), sum);
            }
            CHECK(fixture_result(f, i % 5, i / 5, 0) == sum);
        }
        CHECK(strstr(gemm_last_method(ctx), "(1 of 1 tiles of few terms)") != NULL);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

TEST(tiles_multiply_only_the_range_that_their_panels_share) {
    gemm_context *ctx = create_integer_context();
    random_source source = {2};
    for (int i = 0; i < on_gpu_else(48, 6); ++i) {
        const gemm_type type = (gemm_type)(i % 4);
        product_case drawn = vary(random_whole_case(ctx, &source, type, on_gpu_else(700, 258),
                                                    on_gpu_else(700, 3), on_gpu_else(1060, 530)),
                                  i);
        /* Other data needs the certificate's products too. */
        drawn.whole_numbers = i % 2 == 0;
        if (has_type(type)) {
            fixture *f = with_zeros(drawn, blocks, i % 3 == 0 ? blocks : i % 3 == 1 ? dense : last_third);
            fixture_check(f);
            const integer_report outcome = last_outcome(ctx);
            CHECK(outcome.moduli > 0 &&
                  (drawn.where[A] == ON_HOST || outcome.shortened_tiles * drawn.batch == outcome.tiles));
            fixture_destroy(f);
        }
    }
    gemm_destroy(ctx);
}

TEST(short_ranges_go_to_the_native_kernel_and_are_no_rejections) {
    gemm_context *ctx = create_integer_context();
    random_source source = {3};
    EVERY_INTEGER_TYPE(type) {
        product_case drawn = random_whole_case(ctx, &source, type, 258, on_gpu_else(300, 3), 530);
        fixture *f = with_zeros(drawn, blocks, type % 2 == 0 ? blocks : dense);
        const integer_report outcome =
            outcome_at_prices(f, (integer_prices){.short_k = 400, .native_wave = 1});
        CHECK(outcome.moduli == 0 && outcome.native_tiles == 0 && outcome.shortened_tiles == outcome.tiles);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

/* Every entry's terms are tiny beside its vectors' norms, so the probe fails. */
TEST(rejected_tiles_skip_their_zeros_too) {
    gemm_context *ctx = create_integer_context();
    EVERY_INTEGER_TYPE(type) {
        const int64_t k = on_gpu_else(30000, 2000);
        fixture *f =
            with_zeros((product_case){.ctx = ctx, .type = type, .m = 4, .n = 4, .k = k}, last_third, dense);
        for (int64_t i = 0; i < 4 * k; ++i) {
            const int side = i % 2 == 0 ? A : B;
            const int64_t row = side == A ? i / k : i % k;
            const int64_t col = side == A ? i % k : i / k;
            fixture_set(f, side, row, col, ldexp(fixture_entry(f, side, row, col, 0), -60), 0);
        }
        const integer_report outcome =
            outcome_at_prices(f, (integer_prices){.least_share = 0.5F, .native_wave = 1});
        CHECK(outcome.native_tiles == 1 && outcome.shortened_tiles == 1 && ctx->last.plan.split.slices > 1);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

TEST(nan_and_infinity_pass_through_zeros) {
    gemm_context *ctx = create_integer_context();
    EVERY_INTEGER_TYPE(type) {
        for (int i = 0; i < 2; ++i) {
            fixture *f = with_zeros((product_case){.ctx = ctx, .type = type, .m = 6, .n = 130, .k = 200},
                                    i == 0 ? scattered : last_third, dense);
            for (int64_t row = 0; row < 6; ++row) {
                fixture_set(f, A, row, 0, 0, 0);
            }
            fixture_set(f, B, 0, 129, type % 2 == 0 ? INFINITY : NAN, 0);
            fixture_check(f);
            const integer_report outcome = last_outcome(ctx);
            CHECK(outcome.native_tiles == 1 && outcome.few_term_tiles + outcome.shortened_tiles == 1);
            CHECK(isnan(fixture_result(f, 5, 129, 0)) && isfinite(fixture_result(f, 5, 128, 0)));
            fixture_destroy(f);
        }
    }
    gemm_destroy(ctx);
}

TEST(gram_products_and_routines_skip_zeros) {
    pattern *const patterns[] = {scattered, every_third_is_scattered, blocks};
    const gemm_routine routines[] = {GEMM_ROUTINE_GEMM, GEMM_ROUTINE_GEMM, GEMM_ROUTINE_HERK,
                                     GEMM_ROUTINE_SYRK, GEMM_ROUTINE_HER2K};
    gemm_context *ctx = create_integer_context();
    random_source source = {4};
    for (int i = 0; i < on_gpu_else(60, 10); ++i) {
        routine_case drawn = random_routine(&source, (gemm_type)(i % 4), routines[i % COUNT(routines)]);
        drawn.product.ctx = ctx;
        drawn.product.n = on_gpu_else(random_between(&source, 129, 500), 131);
        drawn.product.k = on_gpu_else(720, i % 3 == 2 ? 300 : 100);
        if (has_type(drawn.product.type)) {
            routine_fixture *r = routine_create(drawn);
            keep_only(r->product, A, patterns[i % COUNT(patterns)]);
            routine_check(r);
            const integer_report outcome = last_outcome(ctx);
            CHECK(outcome.native_tiles == 0 && outcome.few_term_tiles + outcome.shortened_tiles > 0);
            routine_destroy(r);
        }
    }
    gemm_destroy(ctx);
}

/* The certificate's products stop before this data begins, and must not be read. */
LABELLED_TEST(a_range_may_begin_after_the_lower_bound_ends, "large") {
    gemm_context *ctx = create_integer_context();
    fixture *f = with_zeros((product_case){.ctx = ctx, .m = 4, .n = 4, .k = (int64_t)2 * INTEGER_BOUND_K},
                            dense, last_third);
    fixture_check(f);
    CHECK(last_outcome(ctx).shortened_tiles == 1);
    fixture_destroy(f);
    gemm_destroy(ctx);
}

LABELLED_TEST(large_products_skip_zeros_by_default, "large") {
    gemm_context *ctx = create_context();
    if (!ctx->device->is_timed) {
        gemm_destroy(ctx);
        skip_test("the default mode may not take the integer path on an untimed GPU");
    }
    pattern *const patterns[] = {scattered, blocks, last_third};
    for (int i = 0; i < 2 * COUNT(patterns); ++i) {
        const product_case given = {.ctx = ctx, .m = 2400, .n = 2304, .k = 3200, .whole_numbers = true};
        fixture *f =
            with_zeros(given, i % 2 == 0 ? patterns[i / 2] : dense, i % 2 == 1 ? patterns[i / 2] : dense);
        fixture_check(f);
        const integer_report outcome = last_outcome(ctx);
        CHECK((i < 2 ? outcome.few_term_tiles : outcome.shortened_tiles) == outcome.tiles);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

/* A row and a column that are far from the rest in scale, and a NaN, bring in the certificate and the
 * repairs. */
TEST(strips_of_columns_change_no_bit_and_take_less_workspace) {
    pattern *const pairs[][2] = {
        {dense, dense}, {blocks, blocks}, {every_third_is_scattered, first_panel_is_scattered}};
    const gemm_math modes[] = {GEMM_MATH_INTEGER, GEMM_MATH_NORMWISE, GEMM_MATH_REPRODUCIBLE};
    gemm_context *ctx = create_integer_context();
    ctx->settings.forced_method = GEMM_METHOD_INTEGER;
    /* With less workspace, native tiles could be cut into fewer slices of k. */
    ctx->settings.forced_slices = 1;
    for (int i = 0; i < on_gpu_else(18, 6); ++i) {
        const gemm_type type = (gemm_type)(i % 4);
        if (!has_type(type)) {
            continue;
        }
        CHECK_OK(gemm_set_math(ctx, modes[i % 3 == 0 || i > 8 ? i / 3 % 3 : 0]));
        const product_case drawn = {.ctx = ctx,
                                    .type = type,
                                    .m = on_gpu_else(130, 9) + i,
                                    .n = on_gpu_else(780, 530) + i,
                                    .k = on_gpu_else(500, 200),
                                    .beta = {i % 2},
                                    .seed = (uint64_t)i};
        fixture *f = with_zeros(drawn, pairs[i % 3][A], pairs[i % 3][B]);
        fixture_set(f, A, 1, 5, 1e9, 1);
        fixture_set(f, A, 1, 6, -1e9, 1);
        fixture_set(f, B, 3, 300, i % 2 == 1 ? NAN : 1, 0);
        void *results[2];
        int64_t bytes[2];
        integer_prices prices = {0};
        for (int has_strips = 0; has_strips < 2; ++has_strips) {
            ctx->settings.forced_strip_width = has_strips == 1 ? 2 * INTEGER_TILE : 0;
            fixture_check(f);
            bytes[has_strips] = ctx->last.workspace_bytes;
            /* Strips make a modulus dearer, which could tip the choice between one more and a few repairs. */
            prices = has_strips == 1 ? prices : ctx->last.plan.integer.prices;
            outcome_at_prices(f, prices);
            CHECK((ctx->last.plan.integer.strip < drawn.n) == has_strips);
            CHECK(last_outcome(ctx).tiles ==
                  ceil_div(drawn.m, INTEGER_TILE) * ceil_div(drawn.n, INTEGER_TILE));
            results[has_strips] = test_allocate(f->arrays[C].bytes);
            CHECK_OK(gemm_copy(ctx, results[has_strips], f->arrays[C].memory, (size_t)f->arrays[C].bytes));
        }
        CHECK(memcmp(results[0], results[1], (size_t)f->arrays[C].bytes) == 0);
        CHECK(4 * bytes[1] < 3 * bytes[0]);
        free(results[0]);
        free(results[1]);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}
