/* Launches the kernels of a plan. */
#include "core/subproblem.h"
#include "gpu.h"

static gemm_status launch_product(const gemm_problem *problem, const gemm_plan *plan, void *workspace,
                                  void *stream) {
#ifdef GPU_HAS_WARPGROUP_KERNELS
    if (plan->method == GEMM_METHOD_WARPGROUP) {
        return launch_warpgroup(problem, plan, workspace, stream);
    }
#endif
    if (plan->method == GEMM_METHOD_DIRECT) {
        return launch_direct(problem, plan, stream);
    }
    gemm_problem packed = *problem;
    TRY(launch_pack(&packed, plan, workspace, stream));
    return launch_tiled(&packed, plan->tiling, plan->device, stream);
}

static gemm_status launch_split(const gemm_problem *problem, const gemm_plan *plan, void *workspace,
                                void *stream) {
    const problem_extent all = {problem->m, problem->n, problem->k, problem->batch};
    const problem_extent from = plan->split.from;
    void *partials = (char *)workspace + plan->packed_bytes;
    if (from.m > 0 || from.n > 0) {
        /* An empty launch loads the reduction now, since loading could fail after C has been written. */
        gemm_problem empty = *problem;
        empty.batch = 0;
        TRY(launch_reduce(&empty, partials, plan->split.slices, plan->device, stream));
        const gemm_problem whole_tiles = problem_before(problem, from);
        TRY(launch_product(&whole_tiles, plan, workspace, stream));
    }
    const gemm_problem rest = subproblem(problem, from, all);
    const gemm_problem slices = {.type = rest.type,
                                 .fill = rest.fill,
                                 .m = rest.m,
                                 .n = rest.n,
                                 .k = rest.k,
                                 .batch = rest.batch,
                                 .a = rest.a,
                                 .b = rest.b,
                                 .c = {.data = partials, .ld = rest.m, .stride = rest.m * rest.n},
                                 .slices = plan->split.slices,
                                 .slice_k = plan->split.k,
                                 .only = rest.only,
                                 .alpha = real_scalar(1)};
    TRY(launch_product(&slices, plan, workspace, stream));
    return launch_reduce(&rest, partials, plan->split.slices, plan->device, stream);
}

gemm_status launch_floating_point(const gemm_problem *problem, const gemm_plan *plan, void *workspace,
                                  void *stream) {
    return (plan->split.slices > 1 ? launch_split : launch_product)(problem, plan, workspace, stream);
}

gemm_status backend_multiply(const gemm_problem *problem, const gemm_plan *plan, void *workspace,
                             void *stream, outcome_receipt *receipt) {
    return plan->method == GEMM_METHOD_INTEGER ? launch_integer(problem, plan, workspace, stream, receipt)
                                               : launch_floating_point(problem, plan, workspace, stream);
}
