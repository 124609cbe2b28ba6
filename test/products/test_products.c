/* Products of every type, order, op, size and alignment, on every kernel. */
#include "core/types.h"
#include "fixture.h"
#include "run/context.h"

TEST(every_op_pair_in_both_orders) {
    EVERY_TYPE(type) {
        for (int i = 0; i < 32; ++i) {
            check_product((product_case){.type = type,
                                         .order = (gemm_order)(GEMM_ROW_MAJOR + i / 16),
                                         .op_a = (gemm_op)(GEMM_NO_TRANS + i % 4),
                                         .op_b = (gemm_op)(GEMM_NO_TRANS + i / 4 % 4),
                                         .m = 13,
                                         .n = 11,
                                         .k = 7,
                                         .alpha = {0.5, -2},
                                         .beta = {-1, 0.25},
                                         .padding = {1, 2, 3}});
        }
    }
}

static void check_random_shapes(gemm_type type, gemm_math math) {
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_math(ctx, math));
    random_source source = {(uint64_t)type * 8 + math};
    for (int i = 0; i < on_gpu_else(48, 16); ++i) {
        product_case drawn = random_case(&source, type, i % 4 == 0 ? on_gpu_else(600, 150) : 70);
        drawn.ctx = ctx;
        check_product(drawn);
    }
    gemm_destroy(ctx);
}

enum { LAYOUTS = 4 };
/* Only 16-bit entries are copied in pairs. */
enum { WIDE_ACCESSES, NARROW_ACCESSES, PAIRED_ACCESSES, ACCESS_KINDS };

/* One layout and one kind of access, over several ragged tiles and more of k than the pipeline holds. */
static void check_tiling(gemm_context *ctx, gemm_type type, const gemm_tiling *tiling, int variant) {
    const int accesses = variant / LAYOUTS;
    const bool direct = TILING_IS_DIRECT(*tiling);
    const int64_t extra = accesses == WIDE_ACCESSES ? 8 : accesses == NARROW_ACCESSES ? 3 : 6;
    const int64_t less = direct ? tiling->m * tiling->n > 1 : extra;
    const int64_t k_workers = !direct            ? 1
                              : variant % 3 == 0 ? 1
                              : variant % 3 == 1 ? 4
                                                 : tiling->warps_m * (tiling->kind == TILING_LANE ? 32 : 1);
    ctx->settings.forced_tiling = tiling;
    ctx->settings.forced_k_workers = (int)k_workers;
    ctx->settings.forced_slices = variant % 5 == 1 ? 2 : 1;
    ctx->settings.forced_packing = -1;
    check_product((product_case){.ctx = ctx,
                                 .type = type,
                                 .op_a = variant & 1 ? GEMM_CONJ_TRANS : GEMM_NO_TRANS,
                                 .op_b = variant & 2 ? GEMM_TRANS : GEMM_CONJ,
                                 .m = variant & 1 ? tiling->m + extra : max64(1, tiling->m - less),
                                 .n = variant & 1 ? max64(1, tiling->n - less) : tiling->n + extra,
                                 .k = tiling->k * k_workers * (direct ? 2 : tiling->stages) + extra,
                                 .batch = direct ? 3 : 1,
                                 .alpha = {1.5, 0.5},
                                 .beta = {variant % 3, 0},
                                 .shift = {accesses, 0, accesses},
                                 .seed = (uint64_t)variant});
    const gemm_plan *plan = &ctx->last.plan;
    CHECK(plan->tiling == tiling && 1 << plan->sharing.log2_workers == k_workers &&
          plan->split.slices == ctx->settings.forced_slices);
}

/* The rows that this mode adds to the default's. */
static void check_every_tiling(gemm_type type, gemm_math math) {
    require_gpu_backend();
    require_type(type);
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_math(ctx, math));
    int reached = 0;
    const int variants = LAYOUTS * (element_size(type) == 2 ? ACCESS_KINDS : PAIRED_ACCESSES);
    for (int i = 0; i < ctx->device->tiling_count * variants; ++i) {
        const gemm_tiling *tiling = &ctx->device->tilings[i / variants];
        if (tiling_serves(tiling, type, math, ctx->device) &&
            (math == GEMM_MATH_DEFAULT || !tiling_serves(tiling, type, GEMM_MATH_DEFAULT, ctx->device))) {
            check_tiling(ctx, type, tiling, i % variants);
            ++reached;
        }
    }
    gemm_destroy(ctx);
    if (reached == 0 && math != GEMM_MATH_DEFAULT) {
        skip_test("this chip has no kernel for the mode");
    }
    CHECK(reached > 0);
}

#define TYPE_TESTS(name, type, math)                                                                         \
    TEST(random_shapes_##name) {                                                                             \
        check_random_shapes(type, math);                                                                     \
    }                                                                                                        \
    TEST(every_tiling_##name) {                                                                              \
        check_every_tiling(type, math);                                                                      \
    }

TYPE_TESTS(complex_f64, GEMM_TYPE_COMPLEX_F64, GEMM_MATH_DEFAULT)
TYPE_TESTS(complex_f32, GEMM_TYPE_COMPLEX_F32, GEMM_MATH_DEFAULT)
TYPE_TESTS(complex_f64_fast, GEMM_TYPE_COMPLEX_F64, GEMM_MATH_FAST)
TYPE_TESTS(complex_f32_fast, GEMM_TYPE_COMPLEX_F32, GEMM_MATH_FAST)
TYPE_TESTS(complex_tf32, GEMM_TYPE_COMPLEX_F32, GEMM_MATH_TF32)
TYPE_TESTS(real_f64, GEMM_TYPE_F64, GEMM_MATH_DEFAULT)
TYPE_TESTS(real_f32, GEMM_TYPE_F32, GEMM_MATH_DEFAULT)
TYPE_TESTS(real_tf32, GEMM_TYPE_F32, GEMM_MATH_TF32)
TYPE_TESTS(f16, GEMM_TYPE_F16, GEMM_MATH_DEFAULT)
TYPE_TESTS(bf16, GEMM_TYPE_BF16, GEMM_MATH_DEFAULT)

TEST(every_math_mode_works_for_every_type) {
    gemm_context *ctx = create_context();
    for (gemm_math math = GEMM_MATH_DEFAULT; math <= GEMM_MATH_TF32; ++math) {
        CHECK_OK(gemm_set_math(ctx, math));
        EVERY_TYPE(type) {
            check_product((product_case){.ctx = ctx, .type = type, .m = 20, .n = 9, .k = 33});
            CHECK(strstr(gemm_last_method(ctx), "tf32") == NULL ||
                  (math == GEMM_MATH_TF32 && scalar_size(type) == 4));
        }
    }
    gemm_destroy(ctx);
}

LABELLED_TEST(products_that_fill_the_device, "large") {
    EVERY_TYPE(type) {
        check_product((product_case){.type = type, .op_b = GEMM_CONJ_TRANS, .m = 2200, .n = 1504, .k = 328});
        check_product(
            (product_case){.type = type, .op_a = GEMM_TRANS, .m = 1301, .n = 1999, .k = 257, .beta = {1, 1}});
    }
}
