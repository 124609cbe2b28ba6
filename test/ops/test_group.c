/* gemm_multiply_grouped. The data is whole numbers, so results are exact. */
#include "integer_fixture.h"
#include "routine_fixture.h"

#include <stdlib.h>

typedef struct {
    int count;
    fixture **members;
    gemm_product *calls;
} test_group;

typedef void variation(product_case *drawn, int index);

static test_group create_group(gemm_context *ctx, int count, int64_t largest, variation *vary) {
    test_group group = {0, test_allocate(count * (int64_t)sizeof(fixture *)),
                        test_allocate(count * (int64_t)sizeof(gemm_product))};
    random_source source = {(uint64_t)count};
    for (int i = 0; i < count; ++i) {
        product_case drawn = random_case(&source, GEMM_TYPE_COMPLEX_F64, largest);
        drawn.ctx = ctx;
        drawn.whole_numbers = true;
        drawn.alpha[0] = 1 + i % 3;
        drawn.alpha[1] = i % 2;
        drawn.beta[0] = i % 4 - 1;
        drawn.beta[1] = i % 8 == 7 ? 2 : 0;
        vary(&drawn, i);
        if (has_type(drawn.type)) {
            fixture *f = group.members[group.count] = fixture_create(drawn);
            fixture_upload(f);
            group.calls[group.count++] = f->call;
        }
    }
    return group;
}

static void finish_group(test_group group, void (*verify)(const fixture *f)) {
    for (int i = 0; i < group.count; ++i) {
        verify(group.members[i]);
        fixture_destroy(group.members[i]);
    }
    free(group.members);
    free(group.calls);
}

static void keep(product_case *drawn, int index) {}

static void vary_types_and_forms(product_case *drawn, int index) {
    drawn->type = (gemm_type)(index % PRODUCT_TYPES);
    drawn->stream_ordered = index % 5 == 0;
    drawn->k = index % 11 == 0 ? 0 : drawn->k;
    if (index % 7 < 2) {
        drawn->n = drawn->m;
        drawn->fill = GEMM_UPPER + (gemm_fill)(index % 7);
    }
}

TEST(a_group_has_its_members_own_types_sizes_ops_and_scalars) {
    gemm_context *ctx = create_context();
    const test_group group =
        create_group(ctx, (int)on_gpu_else(900, 72), on_gpu_else(150, 40), vary_types_and_forms);
    CHECK_OK(gemm_multiply_grouped(ctx, group.calls, group.count));
    gemm_report report = {.size = sizeof report};
    CHECK_OK(gemm_last_report(ctx, &report));
    CHECK(report.total_calls == group.count);
    finish_group(group, fixture_verify);
    gemm_destroy(ctx);
}

static void vary_places(product_case *drawn, int index) {
    drawn->where[index % OPERANDS] = index % 4 == 0 ? ON_HOST : ON_DEVICE;
    drawn->batch = index % 5 == 0 ? 2 : 1;
    drawn->tables = index % 10 == 0;
    drawn->tables_where = index % 20 == 0 ? ON_HOST : ON_DEVICE;
    drawn->m = index == 1 ? on_gpu_else(3000, 70) : drawn->m;
    drawn->k = index == 2 ? on_gpu_else(100000, 300) : drawn->k;
}

TEST(members_that_suit_no_shared_kernel_go_their_own_ways) {
    gemm_context *ctx = create_context();
    for (int i = 0; i < 3; ++i) {
        CHECK_OK(gemm_set_math(ctx, i == 1 ? GEMM_MATH_REPRODUCIBLE : GEMM_MATH_DEFAULT));
        CHECK_OK(gemm_set_workspace_limit(ctx, i == 2 ? 1100 : 1 << 30));
        const test_group group = create_group(ctx, i == 1 ? 6 : 22, 20, vary_places);
        CHECK_OK(gemm_multiply_grouped(ctx, group.calls, group.count));
        finish_group(group, fixture_verify);
    }
    gemm_destroy(ctx);
}

static void make_last_large(product_case *drawn, int index) {
    if (index == 9) {
        drawn->m = drawn->n = drawn->k = 2500;
    }
}

LABELLED_TEST(a_large_member_takes_its_best_method, "large") {
    gemm_context *ctx = create_context();
    const test_group group = create_group(ctx, 10, 50, make_last_large);
    gemm_prediction alone = {.size = sizeof alone};
    CHECK_OK(gemm_query(ctx, &group.calls[9], &alone));
    CHECK_OK(gemm_multiply_grouped(ctx, group.calls, group.count));
    CHECK(ctx->last.plan.method == alone.method && ctx->last.plan.seconds == alone.seconds);
    finish_group(group, fixture_verify);
    gemm_destroy(ctx);
}

TEST(a_captured_group_outlives_its_descriptions) {
    require_type(GEMM_TYPE_COMPLEX_F64);
    void *stream = platform_create_stream();
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_stream(ctx, stream));
    const test_group group = create_group(ctx, 100, 12, keep);
    platform_begin_capture(stream);
    CHECK_OK(gemm_multiply_grouped(ctx, group.calls, group.count));
    void *graph = platform_end_capture(stream);
    CHECK(ctx->last.plan.workspace_bytes == (int64_t)group.count * GROUP_MEMBER_BYTES);
    memset(group.calls, 0xFF, (size_t)group.count * sizeof *group.calls);
    platform_launch_graph(graph, stream);
    finish_group(group, fixture_verify);
    platform_destroy_graph(graph);
    gemm_destroy(ctx);
    platform_destroy_stream(stream);
}

TEST(a_groups_members_lie_their_size_apart_and_may_be_routines) {
    routine_fixture *r[2];
    struct {
        gemm_product known;
        int64_t later;
    } members[2] = {0};
    for (int i = 0; i < 2; ++i) {
        r[i] = routine_create((routine_case){{.m = 9, .n = 7, .k = 5, .whole_numbers = true},
                                             .routine = i == 0 ? GEMM_ROUTINE_TRSM : GEMM_ROUTINE_HERK});
        routine_upload(r[i]);
        members[i].known = r[i]->call;
        members[i].known.size = sizeof *members;
    }
    CHECK_OK(gemm_multiply_grouped(NULL, &members[0].known, 2));
    for (int i = 0; i < 2; ++i) {
        routine_verify(r[i]);
        routine_destroy(r[i]);
    }
}

TEST(a_bad_member_is_named_before_anything_is_written) {
    require_type(GEMM_TYPE_COMPLEX_F64);
    const test_group group = create_group(NULL, 5, 9, keep);
    const gemm_product good = group.calls[4];
    CHECK_OK(gemm_multiply_grouped(NULL, NULL, 0));
    CHECK_FAILS(gemm_multiply_grouped(NULL, group.calls, -1), GEMM_INVALID_ARGUMENT, "count = -1");
    CHECK_FAILS(gemm_multiply_grouped(NULL, NULL, 1), GEMM_INVALID_ARGUMENT, "products = NULL");
    group.calls[4].ldc = 0;
    CHECK_FAILS(gemm_multiply_grouped(NULL, group.calls, 5), GEMM_INVALID_ARGUMENT, "products[4]: ldc = 0");
    group.calls[4] = good;
    group.calls[4].b = NULL;
    CHECK_FAILS(gemm_multiply_grouped(NULL, group.calls, 5), GEMM_INVALID_ARGUMENT, "products[4]: b = NULL");
    group.calls[4] = good;
    group.calls[4].size = offsetof(gemm_product, routine);
    CHECK_FAILS(gemm_multiply_grouped(NULL, group.calls, 5), GEMM_INVALID_ARGUMENT, "products[4]: size = ");
    group.calls[4] = good;
    const void *table[] = {NULL};
    group.calls[4].flags = GEMM_POINTER_TABLES;
    group.calls[4].a = group.calls[4].b = group.calls[4].c = table;
    group.calls[4].stride_a = group.calls[4].stride_b = group.calls[4].stride_c = 0;
    CHECK_FAILS(gemm_multiply_grouped(NULL, group.calls, 5), GEMM_INVALID_ARGUMENT, "[0] = NULL");
    finish_group(group, fixture_verify_untouched);
}
