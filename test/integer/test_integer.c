/* The integer path's machinery: shapes, chunks, tiles that go native, workspace, streams. */
#include "core/types.h"
#include "exhaust.h"
#include "integer_fixture.h"

#include <math.h>
#include <stdlib.h>

TEST(integer_random_shapes) {
    gemm_context *ctx = create_integer_context();
    random_source source = {61};
    for (int i = 0; i < on_gpu_else(48, 12); ++i) {
        product_case drawn =
            random_case(&source, (gemm_type)(i % 4), i % 3 == 0 ? on_gpu_else(560, 135) : 50);
        drawn.ctx = ctx;
        drawn.batch = i % 5 == 4 ? 2 : 1;
        drawn.where[A] = drawn.where[C] = i % 7 == 5 ? ON_HOST : ON_DEVICE;
        check_product(drawn);
        if (has_type(drawn.type) && drawn.k >= 32) {
            check_all_certified(ctx, product_name(drawn.type));
        }
    }
    gemm_destroy(ctx);
}

TEST(integer_chunks_fit_the_limit_and_change_no_bit) {
    gemm_context *ctx = create_integer_context();
    for (gemm_type type = GEMM_TYPE_COMPLEX_F64; type <= GEMM_TYPE_F32;
         type += (gemm_type)on_gpu_else(1, 3)) {
        if (!has_type(type)) {
            continue;
        }
        CHECK_OK(gemm_set_workspace_limit(ctx, SIZE_MAX));
        fixture *f = fixture_create((product_case){.ctx = ctx,
                                                   .type = type,
                                                   .op_a = GEMM_CONJ_TRANS,
                                                   .m = 131,
                                                   .n = on_gpu_else(300, 9),
                                                   .k = 270,
                                                   .beta = {1, -1}});
        fixture_check(f);
        const integer_report whole = last_outcome(ctx);
        char *expected = fixture_download(f);
        const int64_t limit =
            (int64_t)ctx->last.plan.integer.planes * INTEGER_TILE * INTEGER_TILE * 3 + 150000;
        CHECK_OK(gemm_set_workspace_limit(ctx, (size_t)limit));
        fixture_check(f);
        CHECK(ctx->last.plan.workspace_bytes <= limit && ctx->last.plan.integer.k == INTEGER_TILE &&
              ctx->last.plan.integer.m == INTEGER_TILE);
        check_all_certified(ctx, "in chunks");
        char *chunked = fixture_download(f);
        CHECK(last_outcome(ctx).tiles == whole.tiles && whole.moduli == least_moduli(type));
        CHECK(memcmp(expected, chunked, (size_t)f->arrays[C].bytes) == 0);
        free(expected);
        free(chunked);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

LABELLED_TEST(integer_within_256_mib, "large") {
    gemm_context *ctx = create_integer_context();
    CHECK_OK(gemm_set_workspace_limit(ctx, 256 << 20));
    check_product((product_case){.ctx = ctx, .m = 2300, .n = 2100, .k = 1900, .beta = {0.5}});
    check_all_certified(ctx, "256 MiB");
    CHECK(ctx->last.plan.workspace_bytes <= 256 << 20);
    gemm_destroy(ctx);
}

/* Constant data makes every term of a residue's sum equal, and so the sums as large as they can be. */
LABELLED_TEST(integer_with_k_above_2_to_the_16, "large") {
    gemm_context *ctx = create_integer_context();
    EVERY_INTEGER_TYPE(type) {
        for (int64_t k = 65536; k < 200000; k += 70001) {
            fixture *f = fixture_create((product_case){
                .ctx = ctx, .type = type, .op_a = GEMM_TRANS, .m = 5, .n = 4, .k = k, .seed = (uint64_t)k});
            for (int64_t l = 0; l < k; ++l) {
                fixture_set(f, A, 0, l, M_PI, -M_E);
                fixture_set(f, B, l, 0, M_PI, M_E);
            }
            fixture_check(f);
            check_all_certified(ctx, "long k");
            fixture_destroy(f);
        }
    }
    gemm_destroy(ctx);
}

TEST(integer_sends_only_a_spoilt_tile_native) {
    gemm_context *ctx = create_integer_context();
    const double spoilers[] = {NAN, INFINITY};
    EVERY_INTEGER_TYPE(type) {
        const bool spoils_a = type % 2 == 0;
        fixture *f = fixture_create((product_case){.ctx = ctx,
                                                   .type = type,
                                                   .m = spoils_a ? 260 : 6,
                                                   .n = spoils_a ? 6 : 260,
                                                   .k = 40,
                                                   .beta = {2}});
        fixture_set(f, spoils_a ? A : B, spoils_a ? 130 : 7, spoils_a ? 7 : 130, spoilers[type / 2], 1);
        fixture_check(f);
        const integer_report outcome = last_outcome(ctx);
        CHECK(outcome.tiles == 3 && outcome.native_tiles == 1 && outcome.moduli == least_moduli(type));
        CHECK(!isfinite(fixture_result(f, spoils_a ? 130 : 5, spoils_a ? 5 : 130, 0)));
        CHECK(isfinite(fixture_result(f, spoils_a ? 131 : 5, spoils_a ? 5 : 131, 0)));
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

/* The terms are large, large and -large, and the first two overflow their type together. */
TEST(only_the_integer_paths_finished_sum_can_overflow) {
    gemm_context *ctx = create_integer_context();
    EVERY_INTEGER_TYPE(type) {
        const double large = scalar_size(type) == 8 ? 0x1p1023 : 0x1p127;
        fixture *f = fixture_create((product_case){.ctx = ctx, .type = type, .m = 1, .n = 1, .k = 3});
        fixture_fill(f, A, large, 0);
        fixture_fill(f, B, 1, 0);
        for (int i = 0; i < 3; ++i) {
            fixture_set(f, B, 2, 0, i == 0 ? -1 : 0, 0);
            fixture_set_scalars(f, (const double[]){i == 2 ? 0.5 : 1, 0}, (const double[]){0, 0});
            fixture_upload(f);
            CHECK_OK(fixture_call(f));
            check_all_certified(ctx, "overflow");
            CHECK(fixture_result(f, 0, 0, 0) ==
                  (i == 0 || (i == 2 && scalar_size(type) == 4) ? large : INFINITY));
        }
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

LABELLED_TEST(integer_is_the_default_for_large_products, "large") {
    gemm_context *ctx = create_context();
    if (!ctx->device->is_timed || ctx->device->own_kernels == NULL) {
        gemm_destroy(ctx);
        skip_test("the crossover is known only for Hopper's own kernels");
    }
    fixture *f = fixture_create((product_case){.ctx = ctx, .m = 2400, .n = 2304, .k = 2048});
    fixture_set(f, A, 1000, 5, NAN, 0);
    fixture_check(f);
    const integer_report outcome = last_outcome(ctx);
    CHECK(outcome.native_tiles == 18 && outcome.moduli == 15);
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_NATIVE));
    CHECK_OK(fixture_call(f));
    int moduli = 1;
    int64_t tiles = 1;
    CHECK_OK(gemm_last_integer_report(ctx, &moduli, &tiles, &tiles));
    CHECK(moduli == 0 && tiles == 0 && ctx->last.plan.method != GEMM_METHOD_INTEGER);
    fixture_destroy(f);
    gemm_destroy(ctx);
}

static size_t wanted_workspace(const fixture *f) {
    const gemm_product *x = &f->call;
    size_t bytes;
    CHECK_OK(gemm_workspace_size(f->given.ctx, x->type, x->order, x->op_a, x->op_b, x->m, x->n, x->k,
                                 x->batch, &bytes));
    return bytes;
}

TEST(integer_is_asynchronous_and_its_graph_decides_anew) {
    void *streams[2] = {platform_create_stream(), platform_create_stream()};
    gemm_context *ctx = create_integer_context();
    CHECK_OK(gemm_set_stream(ctx, streams[0]));
    fixture *f = fixture_create((product_case){.ctx = ctx, .m = 20, .n = 12, .k = 48});
    fixture *other = fixture_create((product_case){.ctx = ctx, .m = 20, .n = 12, .k = 48, .seed = 1});
    void *lent;
    CHECK_OK(gemm_malloc(ctx, &lent, wanted_workspace(f)));
    for (int lend = 0; lend < 2; ++lend) {
        CHECK_OK(gemm_set_workspace(ctx, lend ? lent : NULL, wanted_workspace(f)));
        fixture_check(f);
        fixture_upload(f);
        fixture_upload(other);
        atomic_bool gate = false;
        platform_block_stream(streams[0], &gate);
        CHECK_OK(fixture_call(f));
        CHECK_OK(gemm_set_stream(ctx, streams[1]));
        CHECK_OK(fixture_call(other));
        atomic_store(&gate, true);
        fixture_verify(other);
        CHECK_OK(gemm_set_stream(ctx, streams[0]));
        fixture_verify(f);

        platform_begin_capture(streams[0]);
        CHECK_OK(fixture_call(f));
        void *graph = platform_end_capture(streams[0]);
        for (int spoilt = 1; spoilt >= 0; --spoilt) {
            fixture_set(f, A, 0, 0, spoilt ? NAN : 1, 1);
            fixture_upload(f);
            platform_launch_graph(graph, streams[0]);
            fixture_verify(f);
            CHECK(last_outcome(ctx).native_tiles == spoilt);
        }
        platform_destroy_graph(graph);
    }
    fixture_destroy(f);
    fixture_destroy(other);
    gemm_destroy(ctx);
    CHECK_OK(gemm_free(NULL, lent));
    platform_destroy_stream(streams[0]);
    platform_destroy_stream(streams[1]);
}

LABELLED_TEST(integer_without_workspace_runs_natively, "alone") {
    gemm_context *ctx = create_integer_context();
    fixture *f = fixture_create((product_case){.ctx = ctx, .m = 20, .n = 12, .k = 48});
    CHECK_OK(gemm_set_workspace_limit(ctx, 0));
    fixture_check(f);
    CHECK(ctx->last.plan.method != GEMM_METHOD_INTEGER && wanted_workspace(f) == 0 &&
          strstr(gemm_last_method(ctx), "failed") == NULL);
    CHECK_OK(gemm_set_workspace_limit(ctx, SIZE_MAX));
    fixture_upload(f);
    taken_memory taken;
    take_memory_but(0, &taken);
    const gemm_status status = fixture_call(f);
    return_memory(&taken);
    CHECK_OK(status);
    CHECK(ctx->last.plan.method != GEMM_METHOD_INTEGER &&
          strstr(gemm_last_method(ctx), "workspace allocation failed") != NULL);
    fixture_verify(f);
    fixture_destroy(f);
    gemm_destroy(ctx);
}

TEST(members_of_a_batch_are_decided_one_by_one) {
    gemm_context *ctx = create_integer_context();
    random_source source = {77};
    for (int i = 0; i < on_gpu_else(8, 4); ++i) {
        product_case drawn = random_case(&source, (gemm_type)(i % 4), 1);
        drawn.ctx = ctx;
        drawn.m = on_gpu_else(300, 130);
        drawn.n = on_gpu_else(200, 5);
        drawn.k = on_gpu_else(300, 40);
        drawn.batch = on_gpu_else(12, 3);
        drawn.tables = i % 3 == 1;
        drawn.shared[B] = i % 5 == 2;
        if (!has_type(drawn.type)) {
            continue;
        }
        fixture *f = fixture_create(drawn);
        /* The first member needs the certificate's products, and the last has a row of native tiles. */
        for (int64_t l = 0; l < drawn.k; ++l) {
            fixture_set(f, A, 3, l, l % 8 == 0 ? 1.1 : 1e-5, l % 8 == 0 ? -0.7 : 1e-5);
        }
        store_scalar(drawn.type, (void *)f->host.a,
                     (drawn.batch - 1) * f->host.stride_a * type_parts(drawn.type), NAN);
        CHECK_OK(gemm_set_workspace_limit(ctx, SIZE_MAX));
        for (int64_t members = drawn.batch; members > 0; members = members > 2 ? 2 : members - 1) {
            fixture_check(f);
            const integer_layout *layout = &ctx->last.plan.integer;
            const integer_report report = last_outcome(ctx);
            const int64_t across = ceil_div(drawn.n, INTEGER_TILE);
            CHECK(layout->members == members && report.native_tiles == across &&
                  report.tiles == drawn.batch * across * ceil_div(drawn.m, INTEGER_TILE));
            /* In the last round, not even one member fits whole. */
            CHECK_OK(gemm_set_workspace_limit(
                ctx, (size_t)(members > 2 ? layout->bytes / members * 2 : layout->bytes / members - 1)));
        }
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}
