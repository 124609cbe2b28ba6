#include "kernels/factor/cholesky.h"
#include "kernels/factor/panel.h"
#include "kernels/factor/permute.h"
#include "kernels/factor/swap.h"
#include "kernels/factor/tall_panel.h"
#include "launch.h"

extern "C" {
#include "plan/factor.h"
}

using namespace gemm_detail;

template <class T>
static gemm_status launch_panel(const factor_problem &x, const gemm_plan &plan, void *workspace,
                                void *stream) {
    const gemm_device *device = plan.device;
    bool capturing = false;
    TRY(GPU_CAPTURES_COOPERATIVE_LAUNCHES ? GEMM_SUCCESS : backend_is_capturing(stream, &capturing));
    int most_blocks = capturing ? 1 : most_panel_blocks(device, plan.workspace_bytes);
    TRY(most_blocks > 1 && !x.has_clear_mailboxes ? backend_clear(workspace, plan.workspace_bytes, stream)
                                                  : GEMM_SUCCESS);
    while (true) {
        const panel_layout layout = lay_out_panel(&x, most_blocks);
        const auto kernel = layout.is_tall ? factor_tall_panel<T> : factor_panel<T>;
        const int threads = PANEL_THREADS + (layout.is_tall ? 0 : courier_threads);
        const panel_job job = {x, layout.block_rows, static_cast<uint64_t *>(workspace),
                               uint32_t(mailbox_words(layout.blocks))};
        const int shared_bytes = int(layout.is_tall ? sizeof(tall_panel_memory<T>) : sizeof(panel_memory<T>));
        if (layout.blocks == 1) {
            return launch(kernel, 1, threads, shared_bytes, stream, job, device->has_dependent_launch);
        }
        const GPU(Error_t) result =
            vendor_launch_cooperative(kernel, unsigned(layout.blocks), unsigned(threads),
                                      size_t(shared_bytes), static_cast<GPU(Stream_t)>(stream), job);
        if (result != GPU(ErrorCooperativeLaunchTooLarge)) {
            return vendor_check(result, "launching a kernel");
        }
        // The program has only a part of the device, as it may under MPS or in a green context.
        (void)GPU(GetLastError)();
        most_blocks = layout.blocks / 2;
    }
}

template <class T>
static gemm_status launch_swaps(const factor_problem &x, const gemm_device *device, void *stream) {
    if (permutes_whole_columns(&x)) {
        return launch(permute_rows<T>, min64(x.cols, device->compute_units), permute_threads, 0, stream, x,
                      device->has_dependent_launch);
    }
    const int64_t most_blocks = min64(2 * int64_t{device->compute_units}, GPU_MAX_BLOCKS);
    const swap_job job = {x, round_up64(ceil_div(x.cols, most_blocks), swap_columns<T>)};
    return launch(swap_rows<T>, ceil_div(x.cols, job.block_cols), swap_threads, 0, stream, job,
                  device->has_dependent_launch);
}

gemm_status backend_factor(factor_step step, const factor_problem *problem, const gemm_plan *plan,
                           void *workspace, void *stream) {
    return with_type<GEMM_TYPE_F32>(problem->type, [&](auto type) {
        using T = element_of<type.value>;
        switch (step) {
        case FACTOR_PANEL:
            return launch_panel<T>(*problem, *plan, workspace, stream);
        case FACTOR_CHOLESKY_LEAF:
            return launch(factor_cholesky_leaf<T>, 1, cholesky_threads, 0, stream, *problem,
                          plan->device->has_dependent_launch);
        default:
            return launch_swaps<T>(*problem, plan->device, stream);
        }
    });
}
