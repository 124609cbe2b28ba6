/* Host operands, and the workspace that they pass through. */
#include "exhaust.h"
#include "fixture.h"
#include "run/context.h"

static void check_locations(location other) {
    random_source source = {other};
    for (int i = 0; i < 14; ++i) {
        product_case drawn =
            random_case(&source, i < 7 ? GEMM_TYPE_COMPLEX_F64 : (gemm_type)(i % PRODUCT_TYPES), 50);
        for (int operand = A; operand < OPERANDS; ++operand) {
            drawn.where[operand] = (i % 7 + 1) >> operand & 1 ? other : ON_DEVICE;
        }
        check_product(drawn);
    }
}

TEST(any_operand_may_be_pageable) {
    check_locations(ON_HOST);
}

TEST(any_operand_may_be_pinned) {
    check_locations(PINNED);
}

TEST(any_operand_may_be_managed) {
    check_locations(MANAGED);
}

TEST(managed_arrays_are_staged_where_they_would_stay_on_the_host) {
    require_gpu_backend();
    for (int stages = 0; stages < 2; ++stages) {
        gemm_context *ctx = create_context();
        gemm_device device = *ctx->device;
        device.stages_managed_memory = stages;
        device.shares_host_memory = false;
        ctx->device = &device;
        EVERY_TYPE(type) {
            for (int operand = A; operand < OPERANDS; ++operand) {
                product_case given = {.ctx = ctx, .type = type, .m = 20, .n = 10, .k = 30, .beta = {1}};
                given.where[operand] = MANAGED;
                check_product(given);
                /* Only a copy of the array needs this much. */
                CHECK(ctx->last.staged == stages && (ctx->last.workspace_bytes >= 400 || !stages));
            }
        }
        gemm_destroy(ctx);
    }
}

TEST(an_array_may_be_partly_pinned) {
    for (int i = 0; i < 2 * OPERANDS; ++i) {
        fixture *f = fixture_create((product_case){.m = 128,
                                                   .n = on_gpu_else(128, 20),
                                                   .k = 128,
                                                   .beta = {1},
                                                   .type = GEMM_TYPE_F64,
                                                   .padding = {i / OPERANDS, i / OPERANDS, i / OPERANDS},
                                                   .where = {ON_HOST, ON_HOST, ON_HOST},
                                                   .whole_numbers = true});
        fixture_upload(f);
        char *pinned = f->arrays[i % OPERANDS].memory;
        platform_pin(pinned, 8192);
        const gemm_status status = fixture_call(f);
        platform_unpin(pinned);
        CHECK_OK(status);
        fixture_verify(f);
        fixture_destroy(f);
    }
}

TEST(host_operands_work_within_any_limit) {
    const size_t limits[] = {0, 100, 5000, 40000};
    gemm_context *ctx = create_context();
    random_source source = {21};
    for (int i = 0; i < 4 * COUNT(limits); ++i) {
        CHECK_OK(gemm_set_workspace_limit(ctx, limits[i / 4]));
        product_case drawn = random_case(&source, i % 2 ? GEMM_TYPE_COMPLEX_F64 : GEMM_TYPE_F16, 40);
        drawn.ctx = ctx;
        drawn.batch = 1 + i % 3;
        drawn.where[A] = drawn.where[C] = ON_HOST;
        drawn.where[B] = i % 4 == 3 ? ON_DEVICE : ON_HOST;
        check_product(drawn);
    }
    gemm_destroy(ctx);
}

TEST(a_lent_workspace_is_used_and_not_overrun) {
    enum { LENT = 8192, WHOLE = 2 * LENT };
    require_type(GEMM_TYPE_COMPLEX_F64);
    require_gpu_backend();
    gemm_context *ctx = create_context();
    static char before[WHOLE];
    static char after[WHOLE];
    void *memory;
    CHECK_OK(gemm_malloc(ctx, &memory, WHOLE));
    CHECK_OK(gemm_copy(ctx, memory, before, WHOLE));
    CHECK_FAILS(gemm_set_workspace(ctx, before, LENT), GEMM_INVALID_ARGUMENT, "not memory of device");
    CHECK_FAILS(gemm_set_workspace(ctx, (char *)memory + 8, LENT), GEMM_INVALID_ARGUMENT, "aligned to 256");
    CHECK_OK(gemm_set_workspace(ctx, memory, LENT));
    check_product((product_case){
        .ctx = ctx, .m = 30, .n = 20, .k = 25, .beta = {1}, .where = {ON_HOST, ON_HOST, ON_HOST}});
    CHECK_OK(gemm_copy(ctx, after, memory, WHOLE));
    CHECK(memcmp(before, after, LENT) != 0 && memcmp(before + LENT, after + LENT, LENT) == 0);
    CHECK_OK(gemm_set_workspace(ctx, NULL, 0));
    CHECK_OK(gemm_free(ctx, memory));
    gemm_destroy(ctx);
}

TEST(a_large_native_square_needs_no_workspace) {
    gemm_context *ctx = create_context();
    size_t bytes = 1;
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_NATIVE));
    CHECK_OK(gemm_workspace_size(ctx, GEMM_TYPE_COMPLEX_F64, GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS,
                                 8192, 8192, 8192, 1, &bytes));
    CHECK(bytes == 0);
    CHECK_FAILS(gemm_workspace_size(ctx, GEMM_TYPE_I32, GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, 1, 1, 1,
                                    1, &bytes),
                GEMM_INVALID_ARGUMENT, "type = 8");
    gemm_destroy(ctx);
}

LABELLED_TEST(a_failed_allocation_falls_back_and_says_so, "alone") {
    require_gpu_backend();
    gemm_context *ctx = create_context();
    fixture *f = fixture_create((product_case){
        .ctx = ctx, .m = 90, .n = 80, .k = 70, .beta = {1}, .where = {ON_HOST, ON_HOST, ON_HOST}});
    fixture_check(f);
    CHECK(strstr(gemm_last_method(ctx), "failed") == NULL);
    taken_memory taken;
    take_memory_but(0, &taken);
    fixture_upload(f);
    const gemm_status status = fixture_call(f);
    return_memory(&taken);
    CHECK_OK(status);
    CHECK(strstr(gemm_last_method(ctx), "workspace allocation failed") != NULL);
    fixture_verify(f);
    fixture_destroy(f);
    gemm_destroy(ctx);
}

/* The host must fetch such a beta, which is real, and has the type of C. */
TEST(a_hermitian_c_on_the_host_takes_its_beta_from_the_device) {
    EVERY_TYPE(type) {
        if (type_parts(type) == 1) {
            fixture *f = fixture_create((product_case){.type = type,
                                                       .fill = GEMM_LOWER,
                                                       .m = 9,
                                                       .n = 9,
                                                       .k = 5,
                                                       .beta = {3},
                                                       .stream_ordered = true,
                                                       .whole_numbers = true,
                                                       .where = {ON_HOST, ON_HOST, ON_HOST}});
            f->call.flags |= GEMM_HERMITIAN_C;
            fixture_check(f);
            fixture_destroy(f);
        }
    }
}
