// The tiled kernels of one type, KERNEL_TYPE: each of its rows of the tile table in four layouts.
#include "kernels/tiled.h"
#include "launch.h"
#include "tilings.h"

#include <utility>

namespace gemm_detail {

template <int Row>
struct table_row {
    static constexpr gemm_tiling tiling = tilings[Row];
};

template <gemm_type Type, int Row>
static gemm_status launch_row(const gemm_problem &problem, int units, void *stream) {
    constexpr gemm_tiling tiling = tilings[Row];
    if constexpr (tiling.type == (Type == GEMM_TYPE_BF16 ? GEMM_TYPE_F16 : Type)) {
        using T = element_of<Type>;
        using choice = table_row<Row>;
        const auto kernel = problem.a.transposed
                                ? (problem.b.transposed ? tiled_gemm<T, choice, true, true>
                                                        : tiled_gemm<T, choice, true, false>)
                                : (problem.b.transposed ? tiled_gemm<T, choice, false, true>
                                                        : tiled_gemm<T, choice, false, false>);
        const int64_t tiles = ceil_div(problem.m, tiling.m) * ceil_div(problem.n, tiling.n) * problem.batch;
        // A list of cells is usually empty, and a block that finds it so should be one of few.
        const int64_t blocks =
            problem.only != nullptr ? min64(tiles, int64_t{units} * tiling.resident) : tiles;
        return launch(kernel, blocks, tiled_threads<choice>,
                      (tiling.m + tiling.n) * tiling.k * tiling.stages * int(sizeof(T)), stream, problem);
    } else {
        return FAIL(GEMM_DEVICE_ERROR, "the planner chose a tiling of another type");
    }
}

template <gemm_type Type, int... Rows>
static gemm_status launch_any_row(const gemm_problem &problem, int row, int units, void *stream,
                                  std::integer_sequence<int, Rows...>) {
    static constexpr gemm_status (*rows[])(const gemm_problem &, int, void *) = {launch_row<Type, Rows>...};
    return rows[row](problem, units, stream);
}

template <gemm_type Type>
gemm_status launch_tiled_as(const gemm_problem &problem, int tiling, int units, void *stream) {
    return launch_any_row<Type>(problem, tiling, units, stream,
                                std::make_integer_sequence<int, TILING_COUNT>());
}

template gemm_status launch_tiled_as<KERNEL_TYPE>(const gemm_problem &, int, int, void *);

} // namespace gemm_detail
