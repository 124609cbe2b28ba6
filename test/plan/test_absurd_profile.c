/* Any numbers that a profile may hold can cost time, but never change whether a result is right. */
#include "fixture.h"
#include "plan/tunable.h"
#include "run/context.h"

#include <math.h>

static void draw_extremes(tunable_device *tunable, random_source *source) {
    for (int i = 0; i < parameter_count(&tunable->device); ++i) {
        const parameter x = get_parameter(&tunable->device, i);
        set_parameter(tunable, i, (const double[]){x.least, x.most, x.value}[random_between(source, 0, 2)]);
    }
    tunable->device.is_timed = true;
}

TEST(products_are_right_under_the_most_absurd_profiles) {
    static tunable_device absurd;
    require_gpu_backend();
    random_source source = {20};
    for (int i = 0; i < on_gpu_else(300, 60); ++i) {
        const gemm_type type = (gemm_type)(i % (GEMM_TYPE_BF16 + 1));
        if (!has_type(type)) {
            continue;
        }
        gemm_context *ctx = create_context();
        make_tunable(&absurd, ctx->device);
        draw_extremes(&absurd, &source);
        ctx->device = &absurd.device;
        CHECK_OK(gemm_set_math(ctx, i % 5 == 0 ? GEMM_MATH_INTEGER : GEMM_MATH_DEFAULT));
        product_case drawn = random_case(&source, type, on_gpu_else(700, 150));
        drawn.ctx = ctx;
        drawn.batch = i % 7 == 0 ? 3 : drawn.batch;
        drawn.where[C] = i % 4 == 0 ? ON_HOST : ON_DEVICE;
        check_product(drawn);
        CHECK(isfinite(ctx->last.plan.seconds) && ctx->last.plan.seconds >= 0);
        gemm_destroy(ctx);
    }
}
