#include "methods.h"

#include "run/context.h"

typedef struct {
    forced_method method;
    void (*check)(const forced_method *method);
} tour;

static void visit(tour *t, plan_settings settings, gemm_method expected, int64_t side, int64_t k) {
    gemm_context *ctx = t->method.ctx;
    settings.workspace_limit = settings.workspace_limit > 0 ? settings.workspace_limit : 1 << 30;
    ctx->settings = settings;
    t->method.side = side;
    t->method.k = k;
    t->check(&t->method);
    CHECK_THAT(ctx->last.plan.method == expected &&
                   (expected == GEMM_METHOD_INTEGER ||
                    (ctx->last.plan.split.slices > 1) == (settings.forced_slices > 1)),
               "expected %s, got %s", method_name(expected), gemm_last_method(ctx));
    ++t->method.index;
}

static void visit_tile_table(tour *t) {
    const gemm_device *device = t->method.ctx->device;
    bool has_split[METHOD_COUNT] = {false};
    for (const gemm_tiling *row = device->tilings; row < device->tilings + device->tiling_count; ++row) {
        const gemm_math math = row->kind == TILING_3M     ? GEMM_MATH_FAST
                               : row->kind == TILING_TF32 ? GEMM_MATH_TF32
                                                          : GEMM_MATH_NATIVE;
        if (!tiling_serves(row, t->method.type, math, device)) {
            continue;
        }
        const gemm_method method = tiling_method(row);
        for (int64_t slices = has_split[method] ? 1 : 2; slices >= 1; --slices) {
            visit(t,
                  (plan_settings){
                      .math = math, .forced_tiling = row, .forced_slices = slices, .forced_k_workers = 1},
                  method, max64(row->m, row->n), slices > 1 ? 2 * (int64_t)row->k : 8);
        }
        has_split[method] = true;
    }
}

void for_each_method(gemm_type type, void (*check)(const forced_method *method)) {
    require_type(type);
    tour t = {{.ctx = create_context(), .type = type}, check};
    const gemm_device *device = t.method.ctx->device;
    for (int twice = 0; device->is_host && twice < 2; ++twice) {
        visit(&t, (plan_settings){0}, GEMM_METHOD_CPU, 32, 40);
    }
    visit_tile_table(&t);
    for (int i = 0; device->own_kernels != NULL && scalar_size(type) < 8 && i < 4; ++i) {
        visit(&t,
              (plan_settings){.math = GEMM_MATH_TF32,
                              .forced_slices = i == 1 ? 2 : 1,
                              .forced_method = GEMM_METHOD_WARPGROUP,
                              .forced_width = 128 << i / 2},
              GEMM_METHOD_WARPGROUP, 256, 72);
    }
    if (!device->is_host && scalar_size(type) > 2) {
        const int64_t planes = (int64_t)type_parts(type) * (least_moduli(type) + INTEGER_LEVELS - 1);
        const int64_t one_tile_a_chunk = planes * INTEGER_TILE * INTEGER_TILE * 3 + 100000;
        for (int i = 0; i < on_gpu_else(4, 2); ++i) {
            visit(&t,
                  (plan_settings){.math = GEMM_MATH_INTEGER,
                                  .workspace_limit = (i + i / 2) % 2 == 0 ? 0 : one_tile_a_chunk},
                  GEMM_METHOD_INTEGER, INTEGER_TILE, 40);
        }
    }
    gemm_destroy(t.method.ctx);
}
