/* Plans for the portable floating-point kernels, whose 16-bit operands may be worth packing first. */
#include "core/packing.h"
#include "cost.h"

#include <math.h>

gemm_plan with_packing(gemm_plan plan, const gemm_problem *p, const gemm_device *device,
                       const plan_settings *settings) {
    const double bytes = (plan.packs[0] ? packed_bytes(p, 0) : 0) + (plan.packs[1] ? packed_bytes(p, 1) : 0);
    if (bytes > fmin((double)settings->workspace_limit, 0x1p52)) {
        plan.seconds = INFINITY;
    } else if (bytes > 0) {
        plan.workspace_bytes = (int64_t)bytes;
        plan.seconds += 2 * MICROSECOND * device->costs->next_kernel_us +
                        2 * bytes / (device->costs->packing_share * device->rates.bytes);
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
