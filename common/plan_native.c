/* Plans for the floating-point kernels. */
#include "packing.h"
#include "plan.h"

#include <math.h>

static bool tiling_runs(const gemm_tiling *tiling, gemm_type type, const gemm_device *device) {
    const int64_t shared_bytes = element_size(type) * (tiling->m + tiling->n) * tiling->k * tiling->stages;
    return tiling->type == (type == GEMM_TYPE_BF16 ? GEMM_TYPE_F16 : type) &&
           tiling->first_arch <= device->arch && device->arch <= tiling->last_arch &&
           shared_bytes <= device->shared_bytes;
}

bool tiling_serves(const gemm_tiling *tiling, gemm_type type, gemm_math math, const gemm_device *device) {
    if (!tiling_runs(tiling, type, device)) {
        return false;
    }
    bool tf32 = false;
    for (int i = 0; math == GEMM_MATH_TF32 && i < device->tiling_count; ++i) {
        tf32 = tf32 || (device->tilings[i].tf32 && tiling_runs(&device->tilings[i], type, device));
    }
    return tiling->tf32 == tf32;
}

static bool starts_aligned(const gemm_matrix *x, gemm_type type) {
    const uintptr_t first = x->is_table ? 0 : (uintptr_t)x->data;
    return (first | (uintptr_t)(x->ld | x->stride) * (uintptr_t)element_size(type)) % 16 == 0;
}

static bool suits_wide_copies(const gemm_problem *p) {
    const int64_t lengths = (p->a.transposed ? p->k : p->m) | (p->b.transposed ? p->n : p->k);
    return starts_aligned(&p->a, p->type) && starts_aligned(&p->b, p->type) &&
           lengths % (16 / element_size(p->type)) == 0;
}

static gemm_plan with_packing(gemm_plan plan, const gemm_problem *p, const gemm_device *device,
                              const plan_settings *settings) {
    const double bytes = (plan.packs[0] ? packed_bytes(p, 0) : 0) + (plan.packs[1] ? packed_bytes(p, 1) : 0);
    if (bytes > fmin((double)settings->workspace_limit, 0x1p52)) {
        plan.seconds = INFINITY;
    } else if (bytes > 0) {
        plan.workspace_bytes = (int64_t)bytes;
        plan.seconds += 2 * LAUNCH_SECONDS + 2 * bytes / (0.7 * device->rates.bytes);
    }
    return plan;
}

/* The busiest compute unit's multiply-adds, at the tiling's share of that unit's peak. */
static double tiled_seconds(const gemm_problem *p, const gemm_device *device, const gemm_tiling *tiling) {
    const int64_t size = scalar_size(p->type);
    const device_rates *rates = &device->rates;
    const double rate = tiling->tf32 ? rates->tf32
                        : size == 8  ? rates->f64
                        : size == 4  ? rates->f32
                                     : rates->f16;
    /* Filling the pipeline and writing C take about as long as this much more of k. */
    const int64_t fixed_k = 32;
    const int64_t tiles = ceil_div(p->m, tiling->m) * ceil_div(p->n, tiling->n) * p->batch;
    const double tile_work = (double)(round_up64(p->k, tiling->k) + fixed_k) * tiling->m * tiling->n *
                             type_parts(p->type) * type_parts(p->type);
    return LAUNCH_SECONDS + (double)ceil_div(tiles, device->units) * tile_work * device->units /
                                (rate * tiling->percent / 100);
}

gemm_plan plan_tiled(const gemm_problem *p, const gemm_device *device, const plan_settings *settings) {
    gemm_plan best = {.method = METHOD_TILED, .seconds = INFINITY};
    for (int i = 0; i < device->tiling_count; ++i) {
        const gemm_tiling *tiling = &device->tilings[i];
        if (tiling_serves(tiling, p->type, settings->math, device)) {
            const double seconds = tiling == settings->forced_tiling ? 0 : tiled_seconds(p, device, tiling);
            if (seconds < best.seconds) {
                best.seconds = seconds;
                best.tiling = tiling;
                best.tf32 = tiling->tf32;
            }
        }
    }
    if (p->k == 0 || suits_wide_copies(p)) {
        return best;
    }
    /* Narrow copies cost little beside slow instructions, and most beside the 16-bit ones. */
    gemm_plan packed = best;
    best.seconds *= scalar_size(p->type) == 2 ? 3 : best.tf32 ? 1.6 : 1.1;
    if (scalar_size(p->type) != 2) {
        return best;
    }
    packed.packs[0] = packed.packs[1] = true;
    packed = with_packing(packed, p, device, settings);
    return packed.seconds < (settings->forced_packing ? INFINITY : best.seconds) ? packed : best;
}

/* Bulk tensor copies take 16-byte lines, 40-bit strides and no tables. */
static bool suits_tensor_map(const gemm_matrix *x, gemm_type type) {
    return !x->is_table && starts_aligned(x, type) && max64(x->ld, x->stride) < (int64_t)1 << 38;
}

gemm_plan plan_warpgroup(const gemm_problem *p, const gemm_device *device, const plan_settings *settings) {
    gemm_plan plan = {.method = METHOD_WARPGROUP, .tf32 = scalar_size(p->type) == 4, .seconds = INFINITY};
    const bool applies = scalar_size(p->type) == 2 || (plan.tf32 && settings->math == GEMM_MATH_TF32);
    if (!applies || device->rates.warpgroup_f16 == 0 || (p->m | p->n | p->k | p->batch) >= 1 << 29) {
        return plan;
    }
    const int64_t rows = p->m * type_parts(p->type);
    const int64_t clusters = device->units / 2;
    /* In steps of 128 bytes, of which starting a tile and writing it cost about 4. */
    const double steps = (double)ceil_div(p->k * element_size(p->type), 128) + 4;
    for (int width = 128; width <= 256; width *= 2) {
        const double waves =
            (double)ceil_div(ceil_div(rows, width) * ceil_div(p->n, 256) * p->batch, clusters);
        const double rate = device->rates.warpgroup_f16 * (width == 256 ? 1 : 0.85) / (double)clusters;
        const double seconds = width == settings->forced_width
                                   ? 0
                                   : 1.5 * LAUNCH_SECONDS + waves * 256 * width * 64 * steps / rate;
        if (seconds < plan.seconds) {
            plan.seconds = seconds;
            plan.width = width;
        }
    }
    /* wgmma would truncate f32 to TF32, and takes it only along k. */
    plan.packs[0] = plan.tf32 || !suits_tensor_map(&p->a, p->type);
    plan.packs[1] = plan.tf32 || !suits_tensor_map(&p->b, p->type);
    return with_packing(plan, p, device, settings);
}
