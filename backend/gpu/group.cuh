// The kernel for a group of products of one type, KERNEL_TYPE.
#include "kernels/group.h"
#include "plan/cost.h"
#include "table.h"

namespace gemm_detail {
namespace {

// The row depends on the architecture, so it must not be a template argument in the kernel's name.
using group_row = table_row<row_for_groups(tilings, TILING_COUNT, KERNEL_TYPE, GEMM_TARGET_ARCH)>;

template <class T>
GEMM_KERNEL(block_threads<group_row>, group_row::tiling.resident)
void grouped_gemm(const GEMM_GRID_CONSTANT group_job job) {
    multiply_members<T, group_row>(job);
}

} // namespace

template <gemm_type Type>
gemm_status launch_group_as(const gemm_problem *const *problems, int64_t count, const gemm_device *device,
                            void *workspace, void *stream) {
    const gemm_tiling *tiling =
        &device->tilings[row_for_groups(device->tilings, device->tiling_count, Type, device->arch)];
    auto *const members = static_cast<gemm_problem *>(workspace);
    group_job job = {{members, reinterpret_cast<uint32_t *>(members + count)}, uint32_t(count), 0};
    for (int64_t first = 0; first < count; first += records_in_launch) {
        describing_job some = {
            {members + first, job.at.end_tiles + first}, int(min64(records_in_launch, count - first)), {}};
        for (int i = 0; i < some.count; ++i) {
            job.tiles += uint32_t(count_tiles(problems[first + i], tiling));
            some.records[i] = {*problems[first + i], job.tiles};
        }
        TRY(launch(describe_members<element_of<Type>>, 1, describing_threads, 0, stream, some,
                   device->has_dependent_launch));
    }
    return launch(grouped_gemm<element_of<Type>>, job.tiles, threads_in_block(tiling, device->lanes),
                  int(pipeline_bytes(tiling)), stream, job, device->has_dependent_launch);
}

template gemm_status launch_group_as<KERNEL_TYPE>(const gemm_problem *const *, int64_t, const gemm_device *,
                                                  void *, void *);

} // namespace gemm_detail
