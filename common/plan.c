#include "plan.h"

#include "sizes.h"
#include "types.h"

#include <math.h>

const char *method_name(gemm_method method) {
    static const char *const names[METHOD_COUNT] = {"none", "cpu", "tiled"};
    return names[method];
}

static bool tiling_runs(const gemm_tiling *tiling, gemm_type type, const gemm_device *device) {
    const int64_t shared_bytes = element_size(type) * (tiling->m + tiling->n) * tiling->k * tiling->stages;
    return tiling->type == (type == GEMM_TYPE_BF16 ? GEMM_TYPE_F16 : type) &&
           tiling->first_arch <= device->arch && device->arch <= tiling->last_arch &&
           shared_bytes <= device->shared_bytes;
}

bool tiling_serves(const gemm_tiling *tiling, gemm_type type, gemm_math math, const gemm_device *device) {
    bool tf32 = false;
    for (int i = 0; math == GEMM_MATH_TF32 && i < device->tiling_count; ++i) {
        tf32 = tf32 || (device->tilings[i].tf32 && tiling_runs(&device->tilings[i], type, device));
    }
    return tiling->tf32 == tf32 && tiling_runs(tiling, type, device);
}

/* The busiest compute unit's multiply-adds, over the tiling's efficiency. */
static double tiled_cost(const gemm_problem *problem, const gemm_device *device, const gemm_tiling *tiling) {
    /* Filling the pipeline and writing C take about as long as this much more of k. */
    const int64_t fixed_k = 32;
    const int64_t tiles = ceil_div(problem->m, tiling->m) * ceil_div(problem->n, tiling->n) * problem->batch;
    const int64_t k = round_up64(problem->k, tiling->k) + fixed_k;
    return (double)ceil_div(tiles, device->units) * tiling->m * tiling->n * (double)k / tiling->percent;
}

gemm_plan plan_product(const gemm_problem *problem, const gemm_device *device,
                       const plan_settings *settings) {
    if (device->is_host) {
        return (gemm_plan){.method = METHOD_CPU};
    }
    gemm_plan best = {.method = METHOD_TILED};
    double least = INFINITY;
    for (int i = 0; i < device->tiling_count; ++i) {
        const gemm_tiling *tiling = &device->tilings[i];
        if (tiling_serves(tiling, problem->type, settings->math, device)) {
            const double cost = tiling == settings->forced_tiling ? 0 : tiled_cost(problem, device, tiling);
            if (cost < least) {
                least = cost;
                best.tiling = tiling;
            }
        }
    }
    return best;
}
