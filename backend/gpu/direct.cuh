// The direct kernels of one type, KERNEL_TYPE: one for each of its rows of the tile table.
#include "kernels/direct.h"
#include "plan/cost.h"
#include "table.h"

namespace gemm_detail {

// One column of tiles reads A only once, so it needs no bands.
static int64_t count_bands(const gemm_problem &p, const gemm_tiling &tiling) {
    return p.n > tiling.n ? min64(ceil_div(p.m, DIRECT_BAND_HEIGHT), most_layers) : 1;
}

// A compute unit idles between one block and the next, so in a long launch each block takes tile after tile.
// Such blocks drift apart, which scatters the accesses to C. That costs more than it saves where C is read,
// or is larger than A and B.
static int64_t most_blocks(const gemm_problem &p, const gemm_tiling &tiling, const gemm_device *device) {
    constexpr int64_t waves = 4;
    const bool writes_most =
        p.m * p.n * element_size(result_type(p.type)) > (p.m + p.n) * p.k * element_size(p.type);
    return problem_may_read_c(&p) || writes_most ? INT64_MAX
                                                 : waves * tiling.resident * device->compute_units;
}

template <class T, class TableRow>
static gemm_status launch_direct_row(const gemm_problem &p, k_sharing sharing, const gemm_device *device,
                                     void *stream) {
    constexpr gemm_tiling tiling = TableRow::tiling;
    const int threads = threads_in_block(&tiling, device->lanes);
    const int sums = tiling.m * tiling.n / (tiling.kind == TILING_WARP ? device->lanes : 1);
    const int64_t tiles_m = ceil_div(p.m, tiling.m), tiles_n = ceil_div(p.n, tiling.n);
    const int64_t bands = count_bands(p, tiling), band_rows = ceil_div(tiles_m, bands);
    const int64_t tiles = band_rows * tiles_n * p.slices * p.batch;
    const bool stores_sums =
        p.fill == GEMM_FULL && scalar_is_known_to_be(&p.alpha, 1) && !problem_may_read_c(&p);
    const bool prefetches_c = problem_may_read_c(&p) && p.k <= SHORT_K;
    const direct_job job = {divisor(band_rows),   divisor(tiles_n),
                            divisor(p.slices),    uint32_t(tiles_m),
                            uint32_t(tiles),      sharing,
                            stores_sums,          prefetches_c,
                            runs_of(&p, &tiling), p};
    const int64_t blocks =
        min64(ceil_div(tiles, tiles_in_block(&tiling, device, sharing)), most_blocks(p, tiling, device));
    return launch(direct_gemm<T, TableRow>, blocks, threads,
                  shared_sum_bytes(sharing, threads, sums * int(sizeof(typename element<T>::result))), stream,
                  job, device->has_dependent_launch, int(bands));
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
