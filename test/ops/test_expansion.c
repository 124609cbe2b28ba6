/* HEMM, SYMM and TRMM as one product, with the square factor written out in the workspace. */
#include "integer_fixture.h"
#include "routine_fixture.h"

#include <math.h>
#include <stdlib.h>

static routine_case drawn_with_order(gemm_context *ctx, random_source *source, gemm_type type,
                                     gemm_routine routine, int form) {
    routine_case drawn = random_routine(source, type, routine);
    drawn.product.ctx = ctx;
    drawn.product.order = (gemm_order)(GEMM_ROW_MAJOR + form % 2);
    drawn.uplo = (gemm_fill)(GEMM_UPPER + form / 2 % 2);
    drawn.side = (gemm_side)(GEMM_LEFT + form / 4 % 2);
    const int64_t order = on_gpu_else(400, 130) + form;
    const int64_t other = on_gpu_else(150, 5);
    drawn.product.m = drawn.side == GEMM_LEFT ? order : other;
    drawn.product.n = drawn.side == GEMM_LEFT ? other : order;
    drawn.product.alpha[0] = 2;
    drawn.product.zero_alpha = false;
    return drawn;
}

static void set_in_vector(const routine_fixture *r, int64_t vector, int64_t l, double value) {
    const bool is_left = r->vectors == B;
    fixture_set(r->product, r->vectors, is_left ? l : vector, is_left ? vector : l, value, 1);
}

static void check_was_one_product(gemm_context *ctx, const routine_fixture *r) {
    CHECK(ctx->last.plan.method == GEMM_METHOD_INTEGER && ctx->last.plan.integer.k == r->product->host.k);
}

/* Dense data never has the factor written out. Native tiles and sums of few terms do. */
TEST(hemm_reads_its_stored_triangle_until_the_data_needs_the_whole) {
    gemm_context *ctx = create_integer_context();
    ctx->settings.forces_expansion = true;
    random_source source = {21};
    for (int i = 0; i < on_gpu_else(96, 12); ++i) {
        const gemm_type type = (gemm_type)((i + i / 8) % 4);
        if (!has_type(type)) {
            continue;
        }
        routine_fixture *r = routine_create(
            drawn_with_order(ctx, &source, type, i % 5 < 3 ? GEMM_ROUTINE_HEMM : GEMM_ROUTINE_SYMM, i % 8));
        if (i % 3 == 1) {
            set_in_vector(r, 2, 77, NAN);
        }
        for (int64_t l = 3; l < r->product->host.k && i % 3 == 2; ++l) {
            fixture_set(r->product, r->vectors, r->vectors == B ? l : 1, r->vectors == B ? 1 : l, 0, 0);
        }
        routine_check(r);
        check_was_one_product(ctx, r);
        const integer_report outcome = last_outcome(ctx);
        CHECK((outcome.native_tiles > 0) == (i % 3 == 1) && (outcome.few_term_tiles > 0) == (i % 3 == 2));
        routine_destroy(r);
    }
    gemm_destroy(ctx);
}

/* Each chunk after the first starts some way down the diagonal. */
TEST(hemm_reads_its_stored_triangle_in_chunks) {
    gemm_context *ctx = create_integer_context();
    ctx->settings.forces_expansion = true;
    random_source source = {23};
    for (int i = 0; i < on_gpu_else(32, 4); ++i) {
        const gemm_type type = (gemm_type)((i + i / 8) % 4);
        if (!has_type(type)) {
            continue;
        }
        routine_fixture *r =
            routine_create(drawn_with_order(ctx, &source, type, GEMM_ROUTINE_HEMM, i * 3 % 8));
        if (i % 3 == 1) {
            set_in_vector(r, 2, 77, NAN);
        }
        const integer_layout *chunk = &ctx->last.plan.integer;
        int64_t limit = DEFAULT_WORKSPACE_LIMIT;
        do {
            CHECK_OK(gemm_set_workspace_limit(ctx, (size_t)limit));
            routine_check(r);
            CHECK(ctx->last.plan.method == GEMM_METHOD_INTEGER);
            limit = ctx->last.workspace_bytes - 1;
        } while (max64(chunk->m, chunk->n) == r->product->host.k);
        routine_destroy(r);
    }
    gemm_destroy(ctx);
}

static double result_in_vector(const routine_fixture *r, int64_t vector, int64_t l, int part) {
    const bool is_left = r->vectors == B;
    return fixture_result(r->product, is_left ? l : vector, is_left ? vector : l, part);
}

TEST(in_trmm_a_nan_or_an_infinity_reaches_only_the_entries_that_depend_on_it) {
    enum { VECTOR = 3, PLACE = 70 };
    gemm_context *ctx = create_integer_context();
    ctx->settings.forces_expansion = true;
    random_source source = {22};
    for (int i = 0; i < on_gpu_else(32, 8); ++i) {
        const gemm_type type = (gemm_type)((i + i / 4) % 4);
        if (!has_type(type)) {
            continue;
        }
        const routine_case drawn = drawn_with_order(ctx, &source, type, GEMM_ROUTINE_TRMM, i % 8);
        routine_fixture *finite = routine_create(drawn);
        routine_fixture *r = routine_create(drawn);
        routine_check(finite);
        set_in_vector(r, VECTOR, PLACE, i % 3 == 0 ? INFINITY : NAN);
        routine_upload(r);
        CHECK_OK(routine_call(r));
        check_was_one_product(ctx, r);
        const bool is_lower = (drawn.uplo == GEMM_LOWER) != op_transposes(r->call.op_a);
        const bool runs_forwards = is_lower == (drawn.side == GEMM_LEFT);
        for (int64_t l = 0; l < r->product->host.k; l += l == PLACE - 1 || l == PLACE ? 1 : 3) {
            const bool depends = runs_forwards ? l >= PLACE : l <= PLACE;
            const int part = (int)(l % type_parts(type));
            CHECK(depends
                      ? !isfinite(result_in_vector(r, VECTOR, l, 0))
                      : result_in_vector(r, VECTOR, l, part) == result_in_vector(finite, VECTOR, l, part));
            CHECK(result_in_vector(r, VECTOR + 1, l, part) == result_in_vector(finite, VECTOR + 1, l, part));
        }
        routine_destroy(finite);
        routine_destroy(r);
    }
    gemm_destroy(ctx);
}
