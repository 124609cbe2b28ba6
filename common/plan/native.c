/* Plans for the floating-point kernels. */
#include "core/packing.h"
#include "cost.h"

#include <math.h>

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

gemm_plan plan_native(const gemm_problem *p, const gemm_device *device, const plan_settings *settings) {
    gemm_plan best = plan_from_table(p, device, settings);
    if (p->k == 0 || scalar_size(p->type) != 2 || suits_wide_copies(p) || settings->forced_slices > 1) {
        return best;
    }
    plan_settings whole = *settings;
    whole.forced_slices = 1;
    gemm_problem aligned = *p;
    aligned.k = packed_k(p);
    aligned.a = (gemm_matrix){.ld = aligned.k, .transposed = true};
    aligned.b = (gemm_matrix){.ld = aligned.k};
    gemm_plan packed = plan_from_table(&aligned, device, &whole);
    packed.packs[0] = packed.packs[1] = true;
    packed = with_packing(packed, p, device, settings);
    return packed.seconds < (settings->forced_packing ? INFINITY : best.seconds) ? packed : best;
}

/* Bulk tensor copies take 16-byte lines, 40-bit strides and no tables. */
static bool suits_tensor_map(const gemm_matrix *x, gemm_type type) {
    return !x->is_table && starts_aligned(x, type) && max64(x->ld, x->stride) < (int64_t)1 << 38;
}

gemm_plan plan_warpgroup(const gemm_problem *p, const gemm_device *device, const plan_settings *settings) {
    gemm_plan plan = {
        .method = GEMM_METHOD_WARPGROUP, .tf32 = scalar_size(p->type) == 4, .seconds = INFINITY};
    const bool applies = scalar_size(p->type) == 2 || (plan.tf32 && settings->math == GEMM_MATH_TF32);
    if (!applies || device->rates.warpgroup_f16 == 0 || (p->m | p->n | p->k | p->batch) >= 1 << 29) {
        return plan;
    }
    const int64_t rows = p->m * type_parts(p->type);
    const int64_t clusters = device->compute_units / 2;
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
