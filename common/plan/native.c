/* Plans for the portable floating-point kernels, whose 16-bit operands may be worth packing first. */
#include "core/packing.h"
#include "cost.h"

#include <math.h>

static double bytes_of(const bool packs[2], const gemm_problem *p) {
    return (packs[0] ? packed_bytes(p, 0) : 0) + (packs[1] ? packed_bytes(p, 1) : 0);
}

plan_settings after_packing(const bool packs[2], const gemm_problem *p, const plan_settings *settings) {
    plan_settings rest = *settings;
    rest.workspace_limit = max64(0, rest.workspace_limit - (int64_t)fmin(bytes_of(packs, p), 0x1p52));
    return rest;
}

gemm_plan with_packing(gemm_plan plan, const gemm_problem *p, const gemm_device *device,
                       const plan_settings *settings) {
    const double bytes = bytes_of(plan.packs, p);
    if (bytes > fmin((double)settings->workspace_limit, 0x1p52)) {
        plan.seconds = INFINITY;
    } else if (bytes > 0) {
        plan.packed_bytes = (int64_t)bytes;
        plan.workspace_bytes += plan.packed_bytes;
        plan.seconds += MICROSECOND * device->costs->packing_us +
                        2 * bytes / (device->costs->packing_share * device->rates.bytes);
    }
    return plan;
}

gemm_plan plan_native(const gemm_problem *p, const gemm_device *device, const plan_settings *settings) {
    const gemm_plan best = plan_from_table(p, device, settings);
    if (p->k == 0 || scalar_size(p->type) != 2 || suits_copies(p, WIDE_COPY_BYTES) ||
        settings->forced_packing < 0 || settings->forced_method == GEMM_METHOD_DIRECT ||
        (settings->forced_packing == 0 && best.seconds < MICROSECOND * device->costs->enqueue_split_us)) {
        return best;
    }
    static const bool both[2] = {true, true};
    plan_settings rest = after_packing(both, p, settings);
    rest.forced_method = GEMM_METHOD_TILED;
    gemm_problem aligned = *p;
    aligned.k = packed_k(p);
    aligned.a = (gemm_matrix){.ld = aligned.k, .transposed = true};
    aligned.b = (gemm_matrix){.ld = aligned.k};
    gemm_plan packed = plan_from_table(&aligned, device, &rest);
    packed.packs[0] = packed.packs[1] = true;
    packed = with_packing(packed, p, device, settings);
    const bool follows_settings =
        packed.method == GEMM_METHOD_TILED &&
        (settings->forced_tiling == NULL || settings->forced_tiling == packed.tiling);
    return follows_settings && packed.seconds < (settings->forced_packing > 0 ? INFINITY : best.seconds)
               ? packed
               : best;
}
