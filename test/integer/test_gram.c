/* Products whose B is their A, which the integer path encodes once and computes half of. */
#include "core/types.h"
#include "integer_fixture.h"
#include "routine_fixture.h"

#include <math.h>
#include <stdlib.h>

static routine_case random_gram(gemm_context *ctx, random_source *source, gemm_type type, int64_t n,
                                int64_t k) {
    routine_case drawn = random_routine(source, type, GEMM_ROUTINE_GEMM);
    drawn.product.ctx = ctx;
    drawn.product.n = n;
    drawn.product.k = k;
    return drawn;
}

TEST(gram_products_are_exact_with_any_ops_and_chunks) {
    gemm_context *ctx = create_integer_context();
    random_source source = {1};
    for (int i = 0; i < on_gpu_else(40, 4); ++i) {
        const gemm_type type = (gemm_type)(i % 4);
        CHECK_OK(gemm_set_workspace_limit(ctx, i % 3 == 1 ? (size_t)type_parts(type) * 1200000 : 1 << 30));
        routine_case drawn =
            random_gram(ctx, &source, type, on_gpu_else(random_between(&source, 1, 700), 131),
                        on_gpu_else(random_between(&source, 1, 500), 9));
        drawn.product.fill = i % 5 == 4 ? GEMM_UPPER : GEMM_FULL;
        if (has_type(type)) {
            check_routine(drawn);
            CHECK(ctx->last.plan.integer.shares_planes && ctx->last.plan.integer.mirrors == (i % 5 != 4));
            check_all_certified(ctx, "whole numbers");
        }
    }
    gemm_destroy(ctx);
}

TEST(a_mirrored_product_has_its_outliers_repairs_and_native_tiles_on_both_sides) {
    gemm_context *ctx = create_integer_context();
    random_source source = {2};
    for (int i = 0; i < on_gpu_else(8, 2); ++i) {
        routine_case drawn = random_gram(ctx, &source, GEMM_TYPE_COMPLEX_F64, 260, 40);
        drawn.product.whole_numbers = false;
        routine_fixture *r = routine_create(drawn);
        fixture *f = r->product;
        fixture_set(f, A, 5, 7, 1e9, -3e8);
        /* These two vectors meet only where both are tiny. */
        for (int64_t l = 0; l < 40; ++l) {
            fixture_set(f, A, 3, l, l < 20 ? 1.1 : 0, l == 39 ? 1e-30 : 0);
            fixture_set(f, A, 200, l, l < 20 ? 0 : 1.3, 0.7 * (l >= 20));
        }
        if (i % 2 == 1) {
            fixture_set(f, A, 259, 3, NAN, 0);
        }
        routine_check(r);
        const integer_report report = last_outcome(ctx);
        CHECK_THAT(report.tiles == 9 && report.native_tiles == (i % 2 == 1 ? 5 : 0) &&
                       report.repaired_entries > 0,
                   "%d of %d tiles native, %d entries repaired", (int)report.native_tiles, (int)report.tiles,
                   (int)report.repaired_entries);
        routine_destroy(r);
    }
    gemm_destroy(ctx);
}

TEST(sharing_planes_changes_no_reproducible_bit) {
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_REPRODUCIBLE));
    random_source source = {3};
    EVERY_INTEGER_TYPE(type) {
        routine_case drawn = random_gram(ctx, &source, type, on_gpu_else(300, 20), on_gpu_else(200, 30));
        drawn.product.whole_numbers = false;
        drawn.product.op_a = GEMM_CONJ_TRANS;
        drawn.product.op_b = GEMM_NO_TRANS;
        routine_fixture *r = routine_create(drawn);
        routine_check(r);
        char *shared = fixture_download(r->product);
        fixture_check(r->product);
        char *apart = fixture_download(r->product);
        CHECK(memcmp(shared, apart, (size_t)r->product->arrays[C].bytes) == 0);
        free(shared);
        free(apart);
        routine_destroy(r);
    }
    gemm_destroy(ctx);
}
