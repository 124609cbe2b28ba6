// The direct kernels of one type, KERNEL_TYPE: one for each of its rows of the tile table.
#include "kernels/direct.h"
#include "plan/cost.h"
#include "table.h"

namespace gemm_detail {

template <class T, class TableRow>
static gemm_status launch_direct_row(const gemm_problem &p, k_sharing sharing, const gemm_device *device,
                                     void *stream) {
    constexpr gemm_tiling tiling = TableRow::tiling;
    const int threads = threads_in_block(&tiling, device->lanes);
    const int sums = tiling.m * tiling.n / (tiling.kind == TILING_WARP ? device->lanes : 1);
    const int64_t tiles_m = ceil_div(p.m, tiling.m), tiles_n = ceil_div(p.n, tiling.n);
    const int64_t tiles = tiles_m * tiles_n * p.slices * p.batch;
    const bool stores_sums =
        p.fill == GEMM_FULL && scalar_is_known_to_be(&p.alpha, 1) && !problem_may_read_c(&p);
    const direct_job job = {
        divisor(tiles_m), divisor(tiles_n), divisor(p.slices), uint32_t(tiles), sharing, stores_sums, p};
    return launch(direct_gemm<T, TableRow>, ceil_div(tiles, tiles_in_block(&tiling, device, sharing)),
                  threads,
                  shared_sum_bytes(sharing, threads, sums * int(sizeof(typename element<T>::result))), stream,
                  job, device->has_dependent_launch);
}

template <gemm_type Type>
gemm_status launch_direct_as(const gemm_problem &problem, int tiling, k_sharing sharing,
                             const gemm_device *device, void *stream) {
    return with_row<Type, true>(tiling, [&](auto choice) {
        return launch_direct_row<element_of<Type>, decltype(choice)>(problem, sharing, device, stream);
    });
}

template gemm_status launch_direct_as<KERNEL_TYPE>(const gemm_problem &, int, k_sharing, const gemm_device *,
                                                   void *);

} // namespace gemm_detail
