#include "structured.h"

#include <math.h>

static double leaf_seconds(const structured_problem *x, const gemm_device *device) {
    const cost_model *costs = device->costs;
    const int parts = type_parts(x->p.type);
    const double entries = (double)x->p.k * (double)vectors_of(x);
    const double rate = scalar_size(x->p.type) == 8 ? device->rates.f64 : device->rates.f32;
    const double multiply_adds = entries * (double)(x->p.k + 1) / 2 * parts * parts;
    if (device->is_host) {
        return multiply_adds / rate;
    }
    return MICROSECOND * costs->leaf.row_us * (double)x->p.k +
           fmax(multiply_adds / (costs->leaf.arithmetic_share * rate),
                2 * entries * (double)element_size(x->p.type) / device->rates.bytes);
}

gemm_plan plan_structured(structured_step step, const structured_problem *problem,
                          const gemm_device *device) {
    const gemm_problem *p = &problem->p;
    gemm_plan plan = {.device = device,
                      .method = device->is_host ? GEMM_METHOD_CPU : GEMM_METHOD_TRIANGULAR,
                      .seconds = device->is_host ? 0 : MICROSECOND * device->costs->next_kernel_us};
    if (step == MULTIPLY_LEAF || step == SOLVE_LEAF) {
        plan.seconds += leaf_seconds(problem, device);
    } else if (step == EXPAND_SQUARE && !device->is_host) {
        plan.seconds += 2 * (double)p->k * (double)p->k * (double)element_size(p->type) / device->rates.bytes;
    }
    return plan;
}
