/* What becomes of entries that the certificate rejects, and of data that no certificate is asked about. */
#include "core/types.h"
#include "integer_fixture.h"

#include <math.h>

/* The row is tiny just where the column is large, so their entry fails at every level, and no other does. */
static void add_straggler(fixture *f, int64_t row, int64_t col) {
    random_source source = {(uint64_t)row};
    for (int64_t l = 0; l < f->host.k; ++l) {
        const bool row_is_tiny = random_bits(&source) % 2 == 0;
        const double re = random_normal(&source);
        const double im = random_normal(&source);
        fixture_set(f, A, row, l, ldexp(re, row_is_tiny ? -60 : 0), ldexp(im, row_is_tiny ? -60 : 0));
        fixture_set(f, B, l, col, ldexp(im, row_is_tiny ? 0 : -60), ldexp(-re / 3, row_is_tiny ? 0 : -60));
    }
}

TEST(a_few_failed_entries_are_repaired_one_by_one) {
    gemm_context *ctx = create_integer_context();
    EVERY_INTEGER_TYPE(type) {
        fixture *f = fixture_create((product_case){.ctx = ctx,
                                                   .type = type,
                                                   .op_b = GEMM_CONJ_TRANS,
                                                   .m = type % 2 == 0 ? 140 : 12,
                                                   .n = type % 2 == 0 ? 12 : 140,
                                                   .k = on_gpu_else(1100, 120),
                                                   .alpha = {2, 1},
                                                   .beta = {0x1p-58}});
        add_straggler(f, 3, 9);
        add_straggler(f, f->host.m - 1, f->host.n - 1);
        fixture_check(f);
        const integer_report outcome = last_outcome(ctx);
        CHECK(outcome.repaired_entries == 2 && outcome.native_tiles == 0);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

/* Every entry's terms are tiny beside its vectors' norms. */
static fixture *uncertifiable_fixture(product_case given) {
    fixture *f = fixture_create(given);
    random_source source = {1};
    for (int64_t i = 0; i < (given.m + given.n) * given.k; ++i) {
        const int64_t vector = i / given.k;
        const int64_t l = i % given.k;
        const bool is_row = vector < given.m;
        const double re = ldexp(random_normal(&source), (l % 3 == 0) == is_row ? 0 : -45);
        fixture_set(f, is_row ? A : B, is_row ? vector : l, is_row ? l : vector - given.m, re,
                    re * random_normal(&source));
    }
    return f;
}

TEST(native_tiles_of_a_long_k_are_split) {
    gemm_context *ctx = create_integer_context();
    EVERY_INTEGER_TYPE(type) {
        fixture *f = uncertifiable_fixture((product_case){
            .ctx = ctx, .type = type, .m = 9, .n = 9, .k = on_gpu_else(30000, 2000), .beta = {0x1p-40}});
        fixture_check(f);
        CHECK(last_outcome(ctx).native_tiles == 1 && ctx->last.plan.split.slices > 1);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

TEST(normwise_accepts_any_finite_data_and_a_tolerance_takes_fewer_moduli) {
    gemm_context *ctx = create_integer_context();
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_NORMWISE));
    ctx->settings.forced_method = GEMM_METHOD_INTEGER;
    EVERY_INTEGER_TYPE(type) {
        fixture *f =
            uncertifiable_fixture((product_case){.ctx = ctx, .type = type, .m = 9, .n = 7, .k = 100});
        for (int tolerant = 0; tolerant < 2; ++tolerant) {
            CHECK_OK(gemm_set_tolerance(ctx, tolerant * 1e-3));
            fixture_check(f);
            check_all_certified(ctx, "normwise");
            CHECK((last_outcome(ctx).moduli < least_moduli(type)) == tolerant);
        }
        fixture_set(f, A, 2, 5, INFINITY, 0);
        fixture_set(f, B, 7, 3, NAN, 0);
        fixture_check(f);
        CHECK(!isfinite(fixture_result(f, 2, 0, 0)) && isnan(fixture_result(f, 0, 3, 0)) &&
              isfinite(fixture_result(f, 0, 0, 0)));
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

static integer_report outcome_at_share(fixture *f, float least_share, float failure_share) {
    return outcome_at_prices(f, (integer_prices){.least_share = least_share,
                                                 .modulus_share = 0.01F,
                                                 .failure_share = failure_share,
                                                 .native_wave = 1});
}

TEST(the_probe_gives_up_only_where_failures_would_cost_the_gain) {
    gemm_context *ctx = create_integer_context();
    EVERY_INTEGER_TYPE(type) {
        fixture *f = fixture_create(
            (product_case){.ctx = ctx, .type = type, .m = 8, .n = 8, .k = on_gpu_else(9000, 70)});
        CHECK(outcome_at_share(f, 0.95F, 0.5F).native_tiles == 0);
        add_straggler(f, 5, 2);
        CHECK(outcome_at_share(f, 0.5F, 0).repaired_entries == 1);
        CHECK(outcome_at_share(f, 0.5F, 0.5F).moduli == 0);
        const integer_report given_up = outcome_at_share(f, 0.95F, 0);
        CHECK(given_up.moduli == 0 && given_up.native_tiles == 1);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}
