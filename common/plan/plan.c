/* The choice among methods, by predicted time. */
#include "plan.h"

#include <math.h>

/* The integer path must be predicted to take at most this share of the best other time. A near tie is not
 * worth the workspace, or the risk that the certificate rejects the data. */
#define INTEGER_MARGIN 0.9

const char *method_name(gemm_method method) {
    static const char *const names[METHOD_COUNT] = {"none", "cpu",       "tiled",  "direct",
                                                    "3m",   "warpgroup", "integer"};
    return names[method];
}

static gemm_plan plan_cpu_loop(const gemm_problem *p, const gemm_device *device) {
    const double terms = (double)filled_count(p->fill, p->m, p->n) * (double)(p->k + 1) * (double)p->batch;
    const double rate = scalar_size(p->type) == 8 ? device->rates.f64 : device->rates.f32;
    return (gemm_plan){.method = GEMM_METHOD_CPU,
                       .seconds = terms * type_parts(p->type) * type_parts(p->type) / rate};
}

static gemm_plan fastest_method(const gemm_problem *problem, const gemm_device *device,
                                const plan_settings *settings) {
    const gemm_method forced = settings->forced_method;
    gemm_plan best = plan_native(problem, device, settings);
    if (problem->k == 0 || forced == best.method || settings->forced_tiling != NULL) {
        return best;
    }
    if (device->own_kernels != NULL) {
        const gemm_plan own = device->own_kernels->plan(problem, device, settings);
        best = own.seconds < (forced == own.method ? INFINITY : best.seconds) ? own : best;
    }
    const bool demanded = forced == GEMM_METHOD_INTEGER || settings->math == GEMM_MATH_INTEGER;
    if (demanded ||
        (forced == GEMM_METHOD_NONE && settings->math != GEMM_MATH_NATIVE && device->integer_by_default)) {
        const double rival_seconds = demanded ? INFINITY : INTEGER_MARGIN * best.seconds;
        const gemm_plan integer = plan_integer(problem, device, settings, rival_seconds);
        best = integer.seconds < rival_seconds ? integer : best;
    }
    return best;
}

gemm_plan plan_product(const gemm_problem *problem, const gemm_device *device,
                       const plan_settings *settings) {
    gemm_plan plan =
        device->is_host ? plan_cpu_loop(problem, device) : fastest_method(problem, device, settings);
    plan.device = device;
    return plan;
}
