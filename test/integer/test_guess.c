/* Encoding in one read: scales are guessed from a sample of each vector, and proved afterwards. */
#include "core/types.h"
#include "integer_fixture.h"
#include "plan/integer_cost.h"

#include <math.h>

/* With this k the sample of each of the first 32 vectors is every fifth run of 32 entries. */
enum { K = 5 * INTEGER_TILE, UNSAMPLED = 40 };

static bool is_sampled(int64_t l) {
    return l / 32 % 5 == 0;
}

static gemm_context *create_guessing_context(void) {
    gemm_context *ctx = create_integer_context();
    if (has_slow_f64(ctx->device)) {
        gemm_destroy(ctx);
        skip_test("needs a device with fast f64");
    }
    return ctx;
}

static fixture *small_fixture(gemm_context *ctx, gemm_type type) {
    return fixture_create((product_case){.ctx = ctx, .type = type, .m = 5, .n = 3, .k = K, .seed = type});
}

static void set_in_vector(fixture *f, int side, int64_t vector, int64_t l, double re, double im) {
    fixture_set(f, side, side == A ? vector : l, side == A ? l : vector, re, im);
}

/* A row and a column that are both filled so are nearly parallel. Their product is then as large as the
 * moduli allow, and too large a scale would make it wrap around. */
static void fill_evenly(fixture *f, int side, int64_t vector, double sampled, double unsampled) {
    random_source source = {(uint64_t)(side + 2 * vector)};
    for (int64_t l = 0; l < K; ++l) {
        const double size = is_sampled(l) ? sampled : unsampled;
        const double re = size * (0.3 + random_uniform(&source));
        set_in_vector(f, side, vector, l, re, (side == A ? size : -size) * (0.3 + random_uniform(&source)));
    }
}

TEST(guessed_scales_serve_normal_data_in_every_layout) {
    gemm_context *ctx = create_guessing_context();
    ctx->settings.forced_method = GEMM_METHOD_INTEGER;
    random_source source = {7};
    EVERY_INTEGER_TYPE(type) {
        for (int i = 0; i < on_gpu_else(24, 2); ++i) {
            CHECK_OK(gemm_set_math(ctx, i % 2 == 0 ? GEMM_MATH_INTEGER : GEMM_MATH_NORMWISE));
            product_case drawn = random_case(&source, type, on_gpu_else(300, 18));
            drawn.ctx = ctx;
            drawn.m += 1;
            drawn.n += 1;
            drawn.k = INTEGER_LEAST_GUESSED_K + random_between(&source, 200, on_gpu_else(4000, 250));
            drawn.batch = 1 + i % 3;
            drawn.zero_alpha = drawn.whole_numbers = false;
            fixture *f = fixture_create(drawn);
            fixture_check(f);
            const integer_report outcome = last_outcome(ctx);
            CHECK(outcome.guessed_tiles == outcome.tiles && outcome.moduli == least_moduli(type));
            fixture_destroy(f);
        }
    }
    gemm_destroy(ctx);
}

TEST(guessed_scales_that_are_too_large_or_too_small_are_corrected) {
    gemm_context *ctx = create_guessing_context();
    EVERY_INTEGER_TYPE(type) {
        fixture *f = small_fixture(ctx, type);
        for (int64_t vector = 0; vector < 8; ++vector) {
            fill_evenly(f, vector < 5 ? A : B, vector % 5, 1, 1);
        }
        fixture_check(f);
        CHECK(last_outcome(ctx).guessed_tiles == 1 && last_outcome(ctx).misjudged_vectors == 0);
        fill_evenly(f, A, 1, 0.35, 1);
        fill_evenly(f, A, 4, 0x1p20, 0x1.7p21);
        fill_evenly(f, B, 2, 0.35, 1);
        fixture_check(f);
        CHECK(last_outcome(ctx).guessed_tiles == 1 && last_outcome(ctx).misjudged_vectors == 3);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

/* Each of these spoils one vector just where no sample is taken. */
typedef enum { A_NAN, AN_INFINITY, AN_OUTLIER, ONLY_ZEROS, TINY_NUMBERS, HIDDEN_FLAWS } hidden_flaw;

static void hide(fixture *f, int side, hidden_flaw flaw) {
    const double values[] = {NAN, INFINITY, 1e12, 0, 1e-25};
    for (int64_t l = 0; l < K; ++l) {
        if (flaw >= ONLY_ZEROS ? !is_sampled(l) : l == UNSAMPLED) {
            set_in_vector(f, side, 2, l, values[flaw], flaw >= ONLY_ZEROS ? values[flaw] : 1);
        }
    }
}

TEST(guessed_scales_are_dropped_if_the_samples_missed_a_flaw) {
    gemm_context *ctx = create_guessing_context();
    EVERY_INTEGER_TYPE(type) {
        for (hidden_flaw flaw = 0; flaw < HIDDEN_FLAWS; ++flaw) {
            fixture *f = small_fixture(ctx, type);
            hide(f, ((int)type + (int)flaw) % 2 == 0 ? A : B, flaw);
            fixture_check(f);
            CHECK(last_outcome(ctx).misguessed_tiles == 1 && last_outcome(ctx).guessed_tiles == 0);
            fixture_destroy(f);
        }
    }
    gemm_destroy(ctx);
}

TEST(guesses_are_not_tried_on_data_whose_samples_rule_them_out) {
    enum { HEAVY_TAILS, MANY_ZEROS, LARGE_DIAGONAL, SMALL_PART, KINDS };
    gemm_context *ctx = create_guessing_context();
    EVERY_INTEGER_TYPE(type) {
        for (int kind = 0; kind < (type_parts(type) == 2 ? KINDS : SMALL_PART); ++kind) {
            fixture *f = small_fixture(ctx, type);
            random_source source = {9};
            for (int64_t l = 0; l < K; ++l) {
                const double sizes[KINDS] = {exp(2 * random_normal(&source)), (double)(l % 3 != 0),
                                             l == 2 ? 1e3 : 1, 1};
                const double re = sizes[kind] * random_normal(&source);
                set_in_vector(f, A, 2, l, re,
                              (kind == SMALL_PART ? 1e-3 : sizes[kind]) * random_normal(&source));
            }
            fixture_check(f);
            CHECK(ctx->last.plan.integer.guesses &&
                  last_outcome(ctx).guessed_tiles + last_outcome(ctx).misguessed_tiles == 0);
            fixture_destroy(f);
        }
    }
    gemm_destroy(ctx);
}

/* The sampled imaginary parts are zeros, and scaling takes the others below the smallest subnormal. */
TEST(guessed_scales_serve_an_empty_part_but_not_one_that_underflows) {
    require_type(GEMM_TYPE_COMPLEX_F64);
    gemm_context *ctx = create_guessing_context();
    fixture *f = small_fixture(ctx, GEMM_TYPE_COMPLEX_F64);
    random_source source = {3};
    for (int is_tiny = 0; is_tiny < 2; ++is_tiny) {
        for (int64_t i = 0; i < (int64_t)8 * K; ++i) {
            const double im = is_tiny && i < K && !is_sampled(i) ? 1e-250 : 0;
            set_in_vector(f, i / K < 5 ? A : B, i / K % 5, i % K, 1e100 * random_normal(&source), im);
        }
        fixture_check(f);
        CHECK(last_outcome(ctx).guessed_tiles == !is_tiny);
        CHECK((fixture_result(f, 0, 0, 1) != 0) == is_tiny);
    }
    fixture_destroy(f);
    gemm_destroy(ctx);
}

TEST(guessed_scales_keep_a_square_symmetric_and_whole_numbers_exact) {
    gemm_context *ctx = create_guessing_context();
    EVERY_INTEGER_TYPE(type) {
        const int64_t n = on_gpu_else(300, 6);
        fixture *f = fixture_create((product_case){.ctx = ctx, .type = type, .m = n, .n = n, .k = K});
        random_source source = {5};
        for (int is_whole = 0; is_whole < 2; ++is_whole) {
            double square = 0;
            for (int64_t i = 0; i < n * K; ++i) {
                const double x = is_whole ? (double)random_between(&source, 1, 99) : random_normal(&source);
                set_in_vector(f, A, i / K, i % K, x, 0);
                set_in_vector(f, B, i / K, i % K, x, 0);
                square += i < K ? x * x : 0;
            }
            fixture_check(f);
            CHECK(last_outcome(ctx).guessed_tiles == last_outcome(ctx).tiles);
            fixture_verify_symmetric(f);
            CHECK(!is_whole || fixture_result(f, 0, 0, 0) == square);
        }
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

/* The chunks share their smaller operand. A flaw in the second chunk has its planes overwritten. */
TEST(guesses_of_one_chunk_serve_the_next_until_a_survey_replaces_them) {
    enum { LONG = 2 * INTEGER_TILE + 5 };
    gemm_context *ctx = create_guessing_context();
    EVERY_INTEGER_TYPE(type) {
        const int side = type % 2 == 0 ? A : B;
        fixture *f = fixture_create((product_case){
            .ctx = ctx, .type = type, .m = side == A ? LONG : 3, .n = side == A ? 3 : LONG, .k = K});
        const normalised_call call = normalise(&f->call, ctx->device->index);
        const gemm_problem problem = problem_of(&call);
        const gemm_problem chunk =
            subproblem(&problem, (problem_extent){0}, (problem_extent){INTEGER_TILE, INTEGER_TILE, K, 1});
        const gemm_plan plan = plan_product(&chunk, ctx->device, &ctx->settings);
        CHECK(outcome_of_plan(f, plan).guessed_tiles == 3 && ctx->last.receipt.chunks == 3);
        set_in_vector(f, side, INTEGER_TILE, UNSAMPLED, 1e9, 0);
        set_in_vector(f, side, INTEGER_TILE, UNSAMPLED + 1, 1e9, 0);
        CHECK(outcome_of_plan(f, plan).guessed_tiles == 1);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

TEST(guesses_serve_beside_a_prepared_operand_unless_that_needs_more) {
    gemm_context *ctx = create_guessing_context();
    EVERY_INTEGER_TYPE(type) {
        for (int is_plain = 0; is_plain < 2; ++is_plain) {
            const int side = type % 2 == 0 ? A : B;
            fixture *f = small_fixture(ctx, type);
            fill_evenly(f, 1 - side, 1, 0.35, 1);
            if (!is_plain) {
                hide(f, side, type < GEMM_TYPE_F64 ? TINY_NUMBERS : A_NAN);
            }
            fixture_upload(f);
            gemm_operand *operand;
            CHECK_OK(gemm_prepare(ctx, &f->call, side == A ? GEMM_LEFT : GEMM_RIGHT, &operand));
            *(side == A ? &f->call.prepared_a : &f->call.prepared_b) = operand;
            fixture_check(f);
            CHECK(ctx->last.plan.prepared[side] != NULL && last_outcome(ctx).guessed_tiles == is_plain);
            gemm_release(operand);
            fixture_destroy(f);
        }
    }
    gemm_destroy(ctx);
}

TEST(guesses_of_one_member_of_a_batch_do_not_serve_another) {
    gemm_context *ctx = create_guessing_context();
    EVERY_INTEGER_TYPE(type) {
        fixture *f =
            fixture_create((product_case){.ctx = ctx, .type = type, .m = 3, .n = 3, .k = K, .batch = 3});
        fixture_set(f, A, 1, 0, 1e12, 0);
        fixture_set(f, A, 1, K + UNSAMPLED, 1e12, 0);
        fixture_check(f);
        CHECK(ctx->last.plan.integer.members == 3 && last_outcome(ctx).guessed_tiles == 1);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}
