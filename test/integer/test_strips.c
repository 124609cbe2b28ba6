/* Strips of rows, of triangles and beside prepared operands give the bits of the same product in one piece.
 */
#include "api/call.h"
#include "core/strips.h"
#include "integer_fixture.h"
#include "routine_fixture.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { TWO_STRIPS = STRIP_UNIT + 9, THREE_STRIPS = 2 * STRIP_UNIT + 9 };

/* Each pair of panels gets its own range of k, so a tile that took another tile's range would lose terms.
 * There are also sparse vectors, an outlier, a vector that needs the certificate and, in the last panel, a
 * NaN. */
static void make_irregular(fixture *f, int side, bool has_nan) {
    const int64_t k = f->host.k;
    const int64_t vectors = side == A ? f->host.m : f->host.n;
    for (int64_t i = 0; i < vectors * k; ++i) {
        const int64_t vector = i / k;
        const int64_t l = i % k;
        const bool is_zero =
            (vector / STRIP_UNIT % 2 == side ? l < INTEGER_TILE && vectors > STRIP_UNIT : false) ||
            (vector % 130 == 4 && l % 50 != 0);
        const bool is_huge = (vector == vectors - 2 && l == k - 1) || (vector == 1 && l >= k - 2);
        const bool is_nan = has_nan && vector == vectors - 1 && l == 3;
        if (is_zero || is_huge || is_nan) {
            fixture_set(f, side, side == A ? vector : l, side == A ? l : vector,
                        is_nan    ? NAN
                        : is_huge ? 1e9
                                  : 0,
                        0);
        }
    }
}

/* Checks the product in one piece and in strips. If `gram` is not NULL, the call is that one's. */
static void compare_with_one_piece(fixture *f, routine_fixture *gram, int cut_side) {
    gemm_context *ctx = f->given.ctx;
    /* Strips make a modulus dearer, so the device might otherwise choose another count. */
    ctx->settings.least_level = INTEGER_LEVELS - 1;
    char *results[2];
    int64_t bytes[2];
    integer_report reports[2];
    const size_t c_bytes = (size_t)f->arrays[C].bytes;
    char *first_c = memcpy(test_allocate(f->arrays[C].bytes), f->arrays[C].image, c_bytes);
    for (int has_strips = 0; has_strips < 2; ++has_strips) {
        /* The check of HERK puts its result into the image. */
        memcpy(f->arrays[C].image, first_c, c_bytes);
        ctx->settings.forced_strip_width = has_strips * STRIP_UNIT;
        gram != NULL ? routine_check(gram) : fixture_check(f);
        const integer_layout *chunk = &ctx->last.plan.integer;
        CHECK(chunk->cut_side == cut_side && (chunk->strip == STRIP_UNIT) == has_strips);
        bytes[has_strips] = ctx->last.workspace_bytes;
        reports[has_strips] = last_outcome(ctx);
        results[has_strips] = fixture_download(f);
    }
    CHECK(memcmp(results[0], results[1], c_bytes) == 0);
    CHECK_THAT(bytes[1] < bytes[0], "%" PRId64 " bytes in strips, and %" PRId64 " without", bytes[1],
               bytes[0]);
    CHECK(reports[0].moduli > 0 && reports[1].moduli == reports[0].moduli &&
          reports[1].tiles == reports[0].tiles);
    free(first_c);
    free(results[0]);
    free(results[1]);
}

/* The types of this build take turns. With a beta, an entry that is written twice shows. */
static product_case nth_case(gemm_context *ctx, int i, int64_t m, int64_t n, int64_t k) {
    gemm_type type = (gemm_type)(i % 4);
    for (int tried = 0; tried < 3 && (BUILT_TYPES >> type & 1) == 0; ++tried) {
        type = (gemm_type)((type + 1) % 4);
    }
    require_type(type);
    return (product_case){.ctx = ctx, .type = type, .m = m, .n = n, .k = k, .beta = {1}, .seed = (uint64_t)i};
}

TEST(strips_of_rows_change_no_bit) {
    gemm_context *ctx = create_integer_context();
    for (int i = 0; i < on_gpu_else(8, 2); ++i) {
        CHECK_OK(gemm_set_math(ctx, i % 2 == 0 ? GEMM_MATH_INTEGER : GEMM_MATH_REPRODUCIBLE));
        fixture *f = fixture_create(i % 2 == 0 ? nth_case(ctx, i / 2, THREE_STRIPS, TWO_STRIPS, 150)
                                               : nth_case(ctx, i / 2, THREE_STRIPS, 7, 150));
        make_irregular(f, A, true);
        make_irregular(f, B, false);
        compare_with_one_piece(f, NULL, 0);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

TEST(strips_of_a_triangle_change_no_bit) {
    gemm_context *ctx = create_integer_context();
    for (int i = 0; i < on_gpu_else(12, 2); ++i) {
        CHECK_OK(gemm_set_math(ctx, i % 3 == 1 ? GEMM_MATH_REPRODUCIBLE : GEMM_MATH_INTEGER));
        const int64_t n = on_gpu_else(THREE_STRIPS, TWO_STRIPS);
        product_case drawn = nth_case(ctx, i / 3, n, n, i % 3 == 1 ? 20 : 150);
        drawn.fill = i % 2 == 0 ? GEMM_UPPER : GEMM_LOWER;
        fixture *f = fixture_create(drawn);
        make_irregular(f, A, false);
        make_irregular(f, B, i > 1);
        compare_with_one_piece(f, NULL, 1);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

TEST(strips_of_a_gram_product_change_no_bit) {
    gemm_context *ctx = create_integer_context();
    for (int i = 0; i < on_gpu_else(12, 2); ++i) {
        CHECK_OK(gemm_set_math(ctx, i % 3 == 1 ? GEMM_MATH_REPRODUCIBLE : GEMM_MATH_INTEGER));
        const int64_t n = on_gpu_else(true, i == 0) ? THREE_STRIPS : TWO_STRIPS;
        routine_case drawn = {nth_case(ctx, i / 3, n, n, i % 3 == 1 ? 20 : 150),
                              i % 2 == 0 ? GEMM_ROUTINE_GEMM : GEMM_ROUTINE_HERK, .uplo = GEMM_UPPER};
        drawn.product.op_b = GEMM_CONJ_TRANS;
        routine_fixture *r = routine_create(drawn);
        make_irregular(r->product, A, false);
        compare_with_one_piece(r->product, r, 1);
        CHECK(ctx->last.plan.integer.shares_planes);
        routine_destroy(r);
    }
    gemm_destroy(ctx);
}

TEST(strips_beside_a_prepared_right_factor_change_no_bit) {
    gemm_context *ctx = create_integer_context();
    for (int i = 0; i < on_gpu_else(8, 2); ++i) {
        fixture *f = fixture_create(nth_case(ctx, i / 2, THREE_STRIPS, on_gpu_else(TWO_STRIPS, 9), 150));
        make_irregular(f, A, true);
        make_irregular(f, B, false);
        fixture_upload(f);
        gemm_operand *operands[2] = {NULL, NULL};
        CHECK_OK(i % 2 == 1 ? gemm_prepare(ctx, &f->call, GEMM_LEFT, &operands[A]) : GEMM_SUCCESS);
        CHECK_OK(gemm_prepare(ctx, &f->call, GEMM_RIGHT, &operands[B]));
        f->call.prepared_a = operands[A];
        f->call.prepared_b = operands[B];
        compare_with_one_piece(f, NULL, 0);
        CHECK((ctx->last.plan.prepared[A] != NULL) == (i % 2 == 1) && ctx->last.plan.prepared[B] != NULL);
        gemm_release(operands[A]);
        gemm_release(operands[B]);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

static bool has_chunks_and_strips(const gemm_plan *plan, int64_t n) {
    return plan->integer.strip < plan->integer.n && plan->integer.n < n;
}

/* The chunks off the diagonal encode their own B, a strip at a time, and those on it share A's planes. */
TEST(a_gram_product_may_have_both_chunks_and_strips) {
    gemm_context *ctx = create_integer_context();
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_REPRODUCIBLE));
    CHECK_OK(gemm_set_tolerance(ctx, 1e-2));
    routine_case drawn = {nth_case(ctx, 0, 0, THREE_STRIPS + STRIP_UNIT, 8), GEMM_ROUTINE_SYRK,
                          .uplo = GEMM_LOWER};
    drawn.product.whole_numbers = true;
    routine_fixture *r = routine_create(drawn);
    const normalised_call call = normalise(&r->call, ctx->device->index);
    const gemm_problem problem = problem_of(&call);
    plan_settings settings = ctx->settings;
    for (gemm_plan plan = plan_product(&problem, ctx->device, &settings);
         !has_chunks_and_strips(&plan, problem.n); plan = plan_product(&problem, ctx->device, &settings)) {
        CHECK(plan.method == GEMM_METHOD_INTEGER);
        settings.workspace_limit = plan.workspace_bytes - 1;
    }
    CHECK_OK(gemm_set_workspace_limit(ctx, (size_t)settings.workspace_limit));
    routine_check(r);
    CHECK(has_chunks_and_strips(&ctx->last.plan, problem.n));
    routine_destroy(r);
    gemm_destroy(ctx);
}
