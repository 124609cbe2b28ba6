/* Packing and Hopper's own kernels, which the planner keeps for products larger than most tests. */
#include "core/types.h"
#include "fixture.h"
#include "run/context.h"

#include <math.h>

static void check_forced(gemm_context *ctx, gemm_type type, int64_t largest, int count) {
    if (!has_type(type)) {
        return;
    }
    random_source source = {100 + type};
    int packed = 0;
    for (int i = 0; i < count; ++i) {
        product_case drawn = random_case(&source, type, largest);
        drawn.ctx = ctx;
        drawn.batch = i % 3 == 0 ? 3 : 1;
        drawn.shared[i % 2] = i % 9 == 0;
        drawn.tables = i % 12 == 3;
        ctx->settings.forced_width = 128 << i % 2;
        check_product(drawn);
        CHECK(ctx->last.plan.method == ctx->settings.forced_method);
        packed += ctx->last.plan.packs[0] || ctx->last.plan.packs[1];
    }
    CHECK(packed > 0 && (packed < count || scalar_size(type) == 4));
}

TEST(unaligned_16_bit_operands_can_be_packed) {
    require_gpu_backend();
    gemm_context *ctx = create_context();
    ctx->settings.forced_method = GEMM_METHOD_TILED;
    ctx->settings.forced_packing = 1;
    check_forced(ctx, GEMM_TYPE_F16, 140, 12);
    check_forced(ctx, GEMM_TYPE_BF16, 70, 6);
    gemm_destroy(ctx);
}

static gemm_context *create_warpgroup_context(void) {
    gemm_context *ctx = create_context();
    if (ctx->device->own_kernels == NULL) {
        gemm_destroy(ctx);
        skip_test("needs Hopper, and code for sm_90a");
    }
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_TF32));
    ctx->settings.forced_method = GEMM_METHOD_WARPGROUP;
    return ctx;
}

/* There are two tiles more than the clusters take at once, along m or along n. */
LABELLED_TEST(warpgroup_splits_only_its_last_wave, "large") {
    gemm_context *ctx = create_warpgroup_context();
    const int64_t longer = ctx->device->compute_units / 4 * 256 + 40;
    for (int i = 0; i < 6; ++i) {
        const gemm_type type = (gemm_type)(GEMM_TYPE_F32 + i / 2);
        if (has_type(type)) {
            check_product((product_case){.ctx = ctx,
                                         .type = type,
                                         .op_a = GEMM_TRANS,
                                         .m = i % 2 == 0 ? longer : 504,
                                         .n = i % 2 == 0 ? 504 : longer,
                                         .k = 4000,
                                         .beta = {2},
                                         .whole_numbers = true});
            CHECK_THAT(strstr(gemm_last_method(ctx), "in the last wave") != NULL, "%s",
                       gemm_last_method(ctx));
        }
    }
    gemm_destroy(ctx);
}

/* The kernel writes whole cache lines, wherever in one a column starts, and in wide units where it can. */
static void check_each_alignment_of_c(gemm_context *ctx, gemm_type type) {
    ctx->settings.forced_height = 256;
    ctx->settings.forced_slices = 1;
    const gemm_fill fills[] = {GEMM_FULL, GEMM_UPPER, GEMM_LOWER};
    const int paddings[] = {0, 1, 2, 4};
    for (int i = 0; i < 2 * COUNT(paddings) * COUNT(fills); ++i) {
        const bool reads_c = i % 2 == 1;
        for (int width = 64; width <= 256; width *= 2) {
            ctx->settings.forced_width = width;
            check_product((product_case){.ctx = ctx,
                                         .type = type,
                                         .fill = fills[i / 2 / COUNT(paddings)],
                                         .m = 292,
                                         .n = 292,
                                         .k = 8,
                                         .alpha = {1, i % 3},
                                         .beta = {2 * reads_c, reads_c},
                                         .padding = {[C] = paddings[i / 2 % COUNT(paddings)]},
                                         .whole_numbers = true});
        }
    }
}

/* The last box of an operand that runs along k has only the rows that are left, however few. */
static void check_each_short_box(gemm_context *ctx, gemm_type type) {
    ctx->settings.forced_slices = 1;
    for (int rows = 1; rows < 64; ++rows) {
        ctx->settings.forced_width = 64 + rows % 4 * 64;
        ctx->settings.forced_height = rows % 3 == 0 ? 128 : 256;
        check_product((product_case){.ctx = ctx,
                                     .type = type,
                                     .op_a = GEMM_TRANS,
                                     .m = rows % 5 * 64 + rows,
                                     .n = (1 + rows % 7) * 64 - rows,
                                     .k = 136,
                                     .whole_numbers = true});
    }
}

static void check_warpgroup(gemm_type type) {
    gemm_context *ctx = create_warpgroup_context();
    check_forced(ctx, type, 560, 16);
    for (int i = 0; i < 16; ++i) {
        ctx->settings.forced_width = 64 + i / 4 * 64;
        ctx->settings.forced_height = i % 3 == 0 ? 128 : 256;
        check_product((product_case){.ctx = ctx,
                                     .type = type,
                                     .op_a = i & 1 ? GEMM_CONJ_TRANS : GEMM_NO_TRANS,
                                     .op_b = i & 2 ? GEMM_TRANS : GEMM_CONJ,
                                     .m = 264,
                                     .n = 272,
                                     .k = 456,
                                     .alpha = {1, 2},
                                     .beta = {i % 3, 0}});
    }
    random_source source = {type};
    for (int i = 0; i < 40; ++i) {
        product_case drawn = random_case(&source, type, 700);
        ctx->settings.forced_width = i % 5 < 2 ? 64 << i % 3 : 64 + i % 4 * 64;
        ctx->settings.forced_height = i % 5 < 2 || i % 7 < 2 ? 256 : 128;
        ctx->settings.forced_slices = 1 + i % 3;
        drawn.ctx = ctx;
        drawn.batch = 1 + i % 4 / 3;
        drawn.fill = i % 5 < 2 ? GEMM_UPPER + (gemm_fill)(i % 5) : GEMM_FULL;
        drawn.n = drawn.fill != GEMM_FULL ? drawn.m : drawn.n;
        check_product(drawn);
    }
    check_each_alignment_of_c(ctx, type);
    check_each_short_box(ctx, type);
    gemm_destroy(ctx);
}

TEST(warpgroup_rounds_unpacked_tf32_operands_to_nearest) {
    gemm_context *ctx = create_warpgroup_context();
    fixture *f = fixture_create(
        (product_case){.ctx = ctx, .type = GEMM_TYPE_F32, .op_a = GEMM_TRANS, .m = 4, .n = 4, .k = 4});
    fixture_fill(f, A, 0, 0);
    fixture_fill(f, B, 1, 0);
    fixture_set(f, A, 0, 0, 1 + 3 * 0x1p-12, 0);
    fixture_set(f, A, 1, 0, NAN, 0);
    fixture_set(f, A, 2, 0, 0x1p-130, 0);
    fixture_check(f);
    CHECK(ctx->last.plan.packed_bytes == 0 && fixture_result(f, 0, 0, 0) == 1 + 0x1p-10);
    fixture_destroy(f);
    gemm_destroy(ctx);
}

TEST(warpgroup_f16) {
    check_warpgroup(GEMM_TYPE_F16);
}

TEST(warpgroup_bf16) {
    check_warpgroup(GEMM_TYPE_BF16);
}

TEST(warpgroup_real_tf32) {
    check_warpgroup(GEMM_TYPE_F32);
}

TEST(warpgroup_complex_tf32) {
    check_warpgroup(GEMM_TYPE_COMPLEX_F32);
}
