/* The direct kernel's runs of 16-bit entries, its bands of rows, and its blocks that take many tiles. */
#include "core/direct_runs.h"
#include "fixture.h"
#include "plan/cost.h"
#include "run/context.h"

typedef void tiling_check(gemm_context *ctx, gemm_type type, const gemm_tiling *tiling);

static void with_direct_tilings(gemm_type type, tiling_check *check) {
    require_gpu_backend();
    require_type(type);
    gemm_context *ctx = create_context();
    int reached = 0;
    for (int row = 0; row < ctx->device->tiling_count; ++row) {
        const gemm_tiling *tiling = &ctx->device->tilings[row];
        if (TILING_IS_DIRECT(*tiling) && tiling_serves(tiling, type, GEMM_MATH_DEFAULT, ctx->device)) {
            ctx->settings.forced_tiling = tiling;
            ctx->settings.forced_k_workers = 1;
            ctx->settings.forced_slices = 1;
            check(ctx, type, tiling);
            CHECK(ctx->last.plan.tiling == tiling);
            ++reached;
        }
    }
    CHECK(reached > 0);
    gemm_destroy(ctx);
}

/* Runs go down A with or without runs along B, or along both. The last tile and the last step of k are
 * ragged. */
static void check_runs(gemm_context *ctx, gemm_type type, const gemm_tiling *tiling) {
    static const gemm_op ops[][2] = {
        {GEMM_NO_TRANS, GEMM_NO_TRANS}, {GEMM_NO_TRANS, GEMM_TRANS}, {GEMM_TRANS, GEMM_NO_TRANS}};
    for (int variant = 0; variant < 6; ++variant) {
        const int updates = variant % 2;
        ctx->settings.forced_k_workers = 1 + updates;
        check_product((product_case){.ctx = ctx,
                                     .type = type,
                                     .op_a = ops[variant / 2][0],
                                     .op_b = ops[variant / 2][1],
                                     .m = tiling->m + most_lane_rows(tiling),
                                     .n = tiling->n + 1,
                                     .k = 2 * tiling->k + K_RUN_LENGTH,
                                     .batch = 3,
                                     .alpha = {1 + updates, 0},
                                     .beta = {-updates, 0},
                                     .whole_numbers = true,
                                     .seed = (uint64_t)variant});
    }
}

TEST(direct_kernel_loads_runs_f16) {
    with_direct_tilings(GEMM_TYPE_F16, check_runs);
}

TEST(direct_kernel_loads_runs_bf16) {
    with_direct_tilings(GEMM_TYPE_BF16, check_runs);
}

/* There are two bands, and the second is one row of tiles short. With beta, a tile taken twice would show. */
static void check_bands(gemm_context *ctx, gemm_type type, const gemm_tiling *tiling) {
    check_product((product_case){.ctx = ctx,
                                 .type = type,
                                 .m = (ceil_div(DIRECT_BAND_HEIGHT + 1, tiling->m) | 1) * tiling->m,
                                 .n = tiling->n + 1,
                                 .k = 4,
                                 .batch = 2,
                                 .beta = {1, 0},
                                 .whole_numbers = true});
}

TEST(direct_kernel_takes_a_tall_product_in_bands_complex_f64) {
    with_direct_tilings(GEMM_TYPE_COMPLEX_F64, check_bands);
}

TEST(direct_kernel_takes_a_tall_product_in_bands_f16) {
    with_direct_tilings(GEMM_TYPE_F16, check_bands);
}

static void check_many_waves(gemm_context *ctx, gemm_type type, const gemm_tiling *tiling) {
    for (int log2_workers = 0; log2_workers < 2; ++log2_workers) {
        const int64_t wave = (int64_t)ctx->device->compute_units * tiling->resident *
                             tiles_in_block(tiling, ctx->device, (k_sharing){log2_workers, false});
        ctx->settings.forced_k_workers = 1 << log2_workers;
        check_product((product_case){
            .ctx = ctx, .type = type, .m = 1, .n = 1, .k = 3, .batch = 5 * wave + 1, .whole_numbers = true});
    }
}

LABELLED_TEST(direct_kernel_gives_each_block_many_tiles, "large") {
    with_direct_tilings(GEMM_TYPE_COMPLEX_F64, check_many_waves);
}
