/* The choice among methods, by predicted time. */
#include "plan.h"

#include <math.h>

const char *method_name(gemm_method method) {
    static const char *const names[METHOD_COUNT] = {"none", "cpu",       "tiled",  "direct",
                                                    "3m",   "warpgroup", "integer"};
    return names[method];
}

gemm_plan plan_product(const gemm_problem *problem, const gemm_device *device,
                       const plan_settings *settings) {
    if (device->is_host) {
        return (gemm_plan){.method = GEMM_METHOD_CPU};
    }
    const gemm_method forced = settings->forced_method;
    gemm_plan best = plan_native(problem, device, settings);
    if (problem->k == 0 || forced == best.method || settings->forced_tiling != NULL) {
        return best;
    }
    const gemm_plan warpgroup = plan_warpgroup(problem, device, settings);
    if (warpgroup.seconds < (forced == GEMM_METHOD_WARPGROUP ? INFINITY : best.seconds)) {
        best = warpgroup;
    }
    const bool demanded = forced == GEMM_METHOD_INTEGER || settings->math == GEMM_MATH_INTEGER;
    if (demanded ||
        (forced == GEMM_METHOD_NONE && settings->math != GEMM_MATH_NATIVE && device->integer_by_default)) {
        /* A near tie is not worth the workspace, or the risk that the certificate rejects the data. */
        const double rival_seconds = demanded ? INFINITY : 0.9 * best.seconds;
        const gemm_plan integer = plan_integer(problem, device, settings, rival_seconds);
        best = integer.seconds < rival_seconds ? integer : best;
    }
    return best;
}
