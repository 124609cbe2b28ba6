#include "kernels/reduce.h"
#include "launch.h"

using namespace gemm_detail;

gemm_status launch_reduce(const gemm_problem *problem, const void *partials, int64_t slices,
                          const gemm_device *device, void *stream) {
    const int64_t entries = problem->m * problem->n * problem->batch;
    // An entry gets more threads, until one round of loads covers its slices or the device is full.
    k_sharing sharing = {0, false};
    while (reduce_depth << sharing.log2_workers < slices && sharing.log2_workers < 7 &&
           entries << sharing.log2_workers < device->compute_units * 512) {
        ++sharing.log2_workers;
    }
    const reduce_job job = {*problem,
                            reinterpret_cast<uintptr_t>(partials),
                            divisor(problem->m),
                            divisor(problem->n),
                            uint32_t(entries),
                            int(slices),
                            sharing};
    // Starting a block costs as much as adding a few slices, so the blocks are persistent.
    const int64_t blocks =
        min64(ceil_div(entries, slice_sum::sums_in_block(sharing)), int64_t{device->compute_units} * 8);
    return with_type<GEMM_TYPE_BF16>(problem->type, [&](auto type) {
        using result = typename element<element_of<type.value>>::result;
        return launch(reduce_slices<result>, blocks, reduce_threads,
                      shared_sum_bytes(sharing, reduce_threads, int(sizeof(result))), stream, job,
                      device->has_dependent_launch);
    });
}
