#include "structured.h"

#include <math.h>

static double leaf_seconds(const structured_problem *x, bool solves, const gemm_device *device) {
    const cost_model *costs = device->costs;
    const int parts = type_parts(x->p.type);
    const double vectors = (double)vectors_of(x) * (double)x->p.batch;
    const double entries = (double)x->p.k * vectors;
    const double rate = floating_point_rate(device, x->p.type);
    const double multiply_adds = entries * (double)(x->p.k + 1) / 2 * parts * parts;
    if (device->is_host) {
        return multiply_adds / rate;
    }
    /* A block has the time of a whole group of vectors, and two blocks share a compute unit. */
    const double groups = (double)(ceil_div(vectors_of(x), LEAF_VECTORS) * x->p.batch);
    const double cycles = groups * LEAF_VECTORS *
                          (costs->leaf.vector_cycles + costs->leaf.entry_cycles * parts * (double)x->p.k);
    const double waves = (double)ceil_div(x->p.batch, 2 * (int64_t)device->compute_units);
    const double arithmetic = fmax(multiply_adds / (costs->leaf.arithmetic_share * rate),
                                   cycles * costs->cycle_seconds / device->compute_units);
    const double latency =
        MICROSECOND * (costs->leaf.row_us * (double)x->p.k + costs->first_kernel_us * (waves - 1));
    const double share =
        (solves ? 1 : costs->leaf.multiply_share) * (scalar_size(x->p.type) == 8 ? 1 : costs->leaf.f32_share);
    return share * latency +
           fmax(share * arithmetic, 2 * entries * (double)element_size(x->p.type) / device->rates.bytes);
}

gemm_plan plan_structured(structured_step step, const structured_problem *problem,
                          const gemm_device *device) {
    const gemm_problem *p = &problem->p;
    gemm_plan plan = {.device = device,
                      .method = device->is_host ? GEMM_METHOD_CPU : GEMM_METHOD_TRIANGULAR,
                      .seconds = device->is_host ? 0 : MICROSECOND * device->costs->next_kernel_us};
    if (step == MULTIPLY_LEAF || step == SOLVE_LEAF) {
        plan.seconds += leaf_seconds(problem, step == SOLVE_LEAF, device);
    } else if ((step == EXPAND_SQUARE || step == EXPAND_TRIANGLE) && !device->is_host) {
        plan.seconds += 2 * (double)p->k * (double)p->k * (double)element_size(p->type) / device->rates.bytes;
    } else if (step == ADD_MATRIX) {
        const double passes = 1 + problem_may_read_c(p) + (square_of(problem)->ld != 0);
        plan.method = device->is_host ? GEMM_METHOD_CPU : GEMM_METHOD_DIRECT;
        plan.seconds +=
            passes * (double)(p->m * p->n * p->batch * element_size(p->type)) / device->rates.bytes;
    }
    return plan;
}
