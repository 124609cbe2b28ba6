/* From a plan to its kernels. */
#include "core/subproblem.h"
#include "gpu.h"

static gemm_status launch_row(const gemm_problem *problem, const gemm_plan *plan, void *stream) {
    return plan->method == GEMM_METHOD_DIRECT ? launch_direct(problem, plan, stream)
                                              : launch_tiled(problem, plan->tiling, plan->device, stream);
}

static gemm_status launch_split(const gemm_problem *problem, const gemm_plan *plan, void *workspace,
                                void *stream) {
    const problem_extent all = {problem->m, problem->n, problem->k, problem->batch};
    const problem_extent from = plan->split.from;
    if (from.m > 0 || from.n > 0) {
        /* This loads the kernel whose first launch would come after a write to C. */
        gemm_problem empty = *problem;
        empty.batch = 0;
        TRY(launch_reduce(&empty, workspace, plan->split.slices, plan->device, stream));
        const gemm_problem whole_tiles = problem_before(problem, from);
        TRY(launch_row(&whole_tiles, plan, stream));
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
                                 .c = {.data = workspace, .ld = rest.m, .stride = rest.m * rest.n},
                                 .slices = plan->split.slices,
                                 .slice_k = plan->split.k,
                                 .only = rest.only,
                                 .alpha = real_scalar(1)};
    TRY(launch_row(&slices, plan, stream));
    return launch_reduce(&rest, workspace, plan->split.slices, plan->device, stream);
}

gemm_status launch_portable(const gemm_problem *problem, const gemm_plan *plan, void *workspace,
                            void *stream) {
    if (plan->split.slices > 1) {
        return launch_split(problem, plan, workspace, stream);
    }
    gemm_problem packed = *problem;
    TRY(launch_pack(&packed, plan, workspace, stream));
    return launch_row(&packed, plan, stream);
}

gemm_status backend_multiply(const gemm_problem *problem, const gemm_plan *plan, void *workspace,
                             void *stream, outcome_receipt *receipt) {
    if (plan->method == GEMM_METHOD_INTEGER) {
        return launch_integer(problem, plan, workspace, stream, receipt);
    }
#ifdef GPU_HAS_WARPGROUP_KERNELS
    if (plan->method == GEMM_METHOD_WARPGROUP) {
        return launch_warpgroup(problem, plan, workspace, stream);
    }
#endif
    return launch_portable(problem, plan, workspace, stream);
}
