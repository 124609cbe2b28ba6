/* Random shapes reach everything that the planner can choose. */
#include "fixture.h"
#include "plan/tunable.h"
#include "run/context.h"

typedef enum {
    TILED,
    THREE_PRODUCTS,
    BY_WARP,
    BY_LANE,
    SHARED_K,
    SPLIT_TILED,
    SPLIT_DIRECT,
    LAST_WAVE,
    INTEGER,
    CHOICES
} choice;

static choice choice_of(const gemm_plan *plan) {
    if (plan->method == GEMM_METHOD_INTEGER || plan->method == GEMM_METHOD_3M) {
        return plan->method == GEMM_METHOD_3M ? THREE_PRODUCTS : INTEGER;
    }
    if (plan->split.slices > 1) {
        return plan->split.from.m + plan->split.from.n > 0 ? LAST_WAVE
               : plan->method == GEMM_METHOD_DIRECT        ? SPLIT_DIRECT
                                                           : SPLIT_TILED;
    }
    if (plan->method == GEMM_METHOD_DIRECT) {
        return plan->sharing.log2_workers > 0      ? SHARED_K
               : plan->tiling->kind == TILING_WARP ? BY_WARP
                                                   : BY_LANE;
    }
    return TILED;
}

static product_case draw(random_source *source, gemm_type type) {
    product_case drawn = random_case(source, type, on_gpu_else(1500, 330));
    const int64_t family = random_between(source, 0, 3);
    if (family == 0) {
        drawn.k = random_log_uniform(source, on_gpu_else(100000, 10000));
    } else if (family == 1) {
        drawn = random_case(source, type, 20);
        drawn.batch = random_log_uniform(source, on_gpu_else(20000, 300));
        drawn.tables = random_between(source, 0, 3) == 0;
    }
    return drawn;
}

/* Planning is far cheaper than checking, so it picks out the shapes that are worth a run. */
static choice foresee(const gemm_context *ctx, const product_case *x) {
    const bool swapped = x->order == GEMM_ROW_MAJOR;
    const gemm_problem problem = {.type = x->type,
                                  .m = swapped ? x->n : x->m,
                                  .n = swapped ? x->m : x->n,
                                  .k = x->k,
                                  .batch = max64(x->batch, 1),
                                  .a.transposed = op_transposes(swapped ? x->op_b : x->op_a),
                                  .b.transposed = op_transposes(swapped ? x->op_a : x->op_b),
                                  .c.is_table = x->tables,
                                  .beta.value = {x->beta[0], x->beta[1]},
                                  .slices = 1};
    const gemm_plan plan = plan_product(&problem, ctx->device, &ctx->settings);
    return choice_of(&plan);
}

/* Which shapes leave a last wave depends on the count of units, so every GPU is planned as if it had one
 * count.
 */
static void pretend_usual_size(gemm_context *ctx) {
    enum { USUAL_UNITS = 132 };
    static tunable_device usual;
    const double share = (double)USUAL_UNITS / ctx->device->compute_units;
    make_tunable(&usual, ctx->device);
    usual.device.compute_units = USUAL_UNITS;
    for (int rate = 0; rate < RATES; ++rate) {
        set_parameter(&usual, rate, share * get_parameter(ctx->device, rate).value);
    }
    ctx->device = &usual.device;
}

static const gemm_tiling *row_of_kind(const gemm_device *device, gemm_type type, tiling_kind kind) {
    for (const gemm_tiling *row = device->tilings; row < device->tilings + device->tiling_count; ++row) {
        if (row->kind == kind && tiling_serves(row, type, GEMM_MATH_FAST, device)) {
            return row;
        }
    }
    return NULL;
}

static void check_choices(gemm_type type) {
    require_gpu_backend();
    require_type(type);
    gemm_context *ctx = create_context();
    if (platform_is_gpu()) {
        pretend_usual_size(ctx);
    }
    random_source source = {type};
    const gemm_math modes[] = {GEMM_MATH_NATIVE, GEMM_MATH_DEFAULT, GEMM_MATH_FAST, GEMM_MATH_INTEGER};
    const gemm_tiling *by_warp = row_of_kind(ctx->device, type, TILING_WARP);
    int runs[CHOICES] = {0};
    int tries[CHOICES] = {0};
    for (int i = 0; i < 20000; ++i) {
        product_case drawn = draw(&source, type);
        drawn.ctx = ctx;
        CHECK_OK(gemm_set_math(ctx, modes[i % COUNT(modes)]));
        /* A model can afford only products too small for the tiled kernels to win. */
        const gemm_method forced[] = {GEMM_METHOD_TILED, GEMM_METHOD_NONE, GEMM_METHOD_3M, GEMM_METHOD_NONE};
        ctx->settings.forced_method = platform_is_gpu() ? GEMM_METHOD_NONE : forced[i % COUNT(forced)];
        /* Only Hopper's table was fitted. In the others, a warp's tile may never be the fastest. */
        ctx->settings.forced_tiling = ctx->device->own_kernels == NULL && i % 8 == 1 ? by_warp : NULL;
        const bool affordable = drawn.m * drawn.n * drawn.k <= on_gpu_else(2000000000, 12000000) &&
                                (drawn.m + drawn.n) * drawn.k <= on_gpu_else(3000000, 250000);
        const choice foreseen = foresee(ctx, &drawn);
        if (affordable && runs[foreseen] < on_gpu_else(3, 1) && tries[foreseen] < 10) {
            ++tries[foreseen];
            check_product(drawn);
            ++runs[choice_of(&ctx->last.plan)];
        }
    }
    const bool offered[CHOICES] = {[TILED] = true,
                                   [THREE_PRODUCTS] = row_of_kind(ctx->device, type, TILING_3M) != NULL,
                                   [BY_WARP] = by_warp != NULL,
                                   [BY_LANE] = true,
                                   [SHARED_K] = true,
                                   [SPLIT_TILED] = true,
                                   [SPLIT_DIRECT] = true,
                                   [LAST_WAVE] = true,
                                   [INTEGER] = true};
    for (choice i = TILED; i < CHOICES; ++i) {
        CHECK_THAT((runs[i] > 0) == offered[i], "choice %d ran %d times", i, runs[i]);
    }
    gemm_destroy(ctx);
}

TEST(random_shapes_reach_every_method_complex_f64) {
    check_choices(GEMM_TYPE_COMPLEX_F64);
}

TEST(random_shapes_reach_every_method_complex_f32) {
    check_choices(GEMM_TYPE_COMPLEX_F32);
}

TEST(random_shapes_reach_every_method_real_f64) {
    check_choices(GEMM_TYPE_F64);
}

TEST(random_shapes_reach_every_method_real_f32) {
    check_choices(GEMM_TYPE_F32);
}
