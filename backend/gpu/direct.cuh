// The direct kernels of one type, KERNEL_TYPE: one for each of its rows of the tile table.
#include "kernels/direct.h"
#include "plan/cost.h"
#include "table.h"

namespace gemm_detail {

// Whether every run of `length` elements in the array's lines is whole, and aligned to its own size.
static bool has_whole_runs(const gemm_matrix &x, int64_t line, int length, int element_bytes) {
    return !x.is_table && (x.ld | x.stride | line) % length == 0 &&
           reinterpret_cast<uintptr_t>(x.data) % uintptr_t(length * element_bytes) == 0;
}

// A lane has `rows` rows of a 16-bit product.
[[maybe_unused]] static direct_runs runs_of(const gemm_problem &p, int rows) {
    const bool along_b = !p.b.transposed && has_whole_runs(p.b, p.k, k_run_length, 2);
    if (p.a.transposed) {
        return along_b && has_whole_runs(p.a, p.k, k_run_length, 2) ? RUNS_ALONG_K : NO_RUNS;
    }
    if (rows > 1 && p.fill == GEMM_FULL && has_whole_runs(p.a, p.m, rows, 2) &&
        has_whole_runs(p.c, p.m, rows, 4)) {
        return along_b ? RUNS_DOWN_ROWS_AND_ALONG_B : RUNS_DOWN_ROWS;
    }
    return NO_RUNS;
}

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
    const bool prefetches_c = problem_may_read_c(&p) && p.k <= SHORT_K;
    // Only the device's compiler knows the atom, but none has fewer than 8 rows of lanes.
    constexpr int most_lane_rows = tiling.kind == TILING_WARP ? tiling.m / 8 : tiling.m;
    const direct_runs runs = sizeof(T) == 2 ? runs_of(p, most_lane_rows) : NO_RUNS;
    const direct_job job = {divisor(tiles_m),
                            divisor(tiles_n),
                            divisor(p.slices),
                            uint32_t(tiles),
                            sharing,
                            stores_sums,
                            prefetches_c,
                            runs,
                            p};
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
