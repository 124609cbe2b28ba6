// f16, bf16 and TF32 products on wgmma.
//
// The kernel computes the transpose of C, so that a thread's pairs of sums are neighbours in memory. So B is
// the pipeline's tall operand, and A its wide one. A complex product arrives as a real one with m and k
// doubled, and then each pair is one entry.
#include "core/k_range.h"
#include "kernels/divisor.h"
#include "pipeline.h"
#include "update.h"

namespace gemm_detail {

template <class T, int Width, bool AAcrossK, bool BAcrossK>
struct float_work {
    using input = T;
    using sum = float;
    static constexpr int width = Width, step_k = ROW_BYTES / int(sizeof(T));
    static constexpr bool tall_across_k = BAcrossK, wide_across_k = AAcrossK;
    // Across k, fewer rows would change the layout in shared memory.
    static constexpr bool tall_has_short_box = !BAcrossK, wide_has_short_box = !AAcrossK;
    static constexpr bool may_be_complex = std::is_same_v<T, float>;
    using update = warp_update<Width, may_be_complex>;
    static constexpr int scratch_bytes = update::scratch_bytes;

    // C, m and the width count floats, of which an entry has `parts`.
    gemm_matrix c;
    gemm_fill fill;
    bool shared_a, shared_b;
    int height, m, n, parts, step_count;
    divisor slices;
    tile_grid grid;
    int64_t tile_count;
    gemm_scalar alpha, beta;

    __device__ int64_t tiles() const { return tile_count; }
    __device__ bool is_side_by_side() const { return height < CLUSTER_ROWS; }
    __device__ int cluster_width() const { return is_side_by_side() ? 2 * Width : Width; }
    // The small blocks of split-k's reduction would all crowd onto the few multiprocessors that are idle.
    __device__ bool admits_next_kernel() const { return slices.value == 1; }
    __device__ bool is_uniform() const { return true; }
    __device__ k_range steps(int64_t, bool) const { return {0, step_count}; }
    __device__ tile_place place(int64_t tile) const { return place_tile<8>(tile, grid); }

    __device__ tile_origin origin_of(tile_place at, int row, int rows, bool is_shared) const {
        auto matrix = uint32_t(at.matrix);
        const int k = int(slices.take_remainder(matrix)) * step_count * step_k;
        return {row, k, is_shared ? 0 : int(matrix), rows - row};
    }

    __device__ tile_origin tall_origin(tile_place at) const {
        return origin_of(at, int(at.row) * height, n, shared_b);
    }

    __device__ tile_origin wide_origin(tile_place at) const {
        return origin_of(at, int(at.col) * cluster_width(), m, shared_a);
    }

    __device__ int3 box(bool across_k, const tile_origin &origin, int first, int step) const {
        const int row = origin.row + first, k = origin.k + step * step_k;
        return {across_k ? row : k, across_k ? k : row, origin.matrix};
    }

    GEMM_DEVICE void finish(tile_place at, k_range, int row, int col, float (&sums)[Width / 2],
                            void *scratch) const {
        update{{alpha, beta, may_be_complex && parts == 2},
               matrix_address<float>(c, at.matrix),
               c.ld,
               fill,
               m,
               n,
               may_be_complex ? parts : 1,
               int(at.col) * cluster_width() + col,
               int(at.row) * height + row,
               static_cast<float *>(scratch)}
            .run(sums);
    }
};

template <class T, int Width, bool AAcrossK, bool BAcrossK>
static gemm_status launch_floats(const gemm_problem &p, const tile_grid &grid, int height, int parts,
                                 const gemm_device *device, void *stream) {
    using work = float_work<T, Width, AAcrossK, BAcrossK>;
    const auto describe = [&](CUtensorMap *maps, const gemm_matrix &x, bool across_k, int64_t extent) {
        const auto with_box = [&](CUtensorMap *map, int lines) {
            return describe_tensor(map, x.data, sizeof(T), across_k ? extent : p.k, across_k ? p.k : extent,
                                   x.ld, x.stride != 0 ? p.batch : 1, x.stride, lines);
        };
        TRY(with_box(maps, BOX_ROWS));
        return across_k || extent % BOX_ROWS == 0 ? GEMM_SUCCESS : with_box(maps + 1, int(extent % BOX_ROWS));
    };
    pipeline_job<work> job;
    TRY(describe(job.wide.of, p.a, AAcrossK, p.m));
    TRY(describe(job.tall.of, p.b, BAcrossK, p.n));
    job.work = {p.c,
                p.fill,
                p.a.stride == 0,
                p.b.stride == 0,
                height,
                int(p.m),
                int(p.n),
                parts,
                int(ceil_div(p.slices > 1 ? p.slice_k * parts : p.k, work::step_k)),
                divisor(p.slices),
                grid,
                grid.rows * grid.cols * p.batch * p.slices,
                p.alpha,
                p.beta};
    return launch_pipeline(job, job.work.tile_count, device, stream);
}

template <class T, int Width>
static gemm_status launch_layout(const gemm_problem &given, const gemm_plan &plan, void *workspace,
                                 void *stream) {
    gemm_problem p = given;
    TRY(launch_pack(&p, &plan, workspace, stream));
    auto launcher = launch_floats<T, Width, false, false>;
    if constexpr (sizeof(T) == 2) {
        launcher = p.a.transposed ? (p.b.transposed ? launch_floats<T, Width, false, true> : launcher)
                                  : (p.b.transposed ? launch_floats<T, Width, true, true>
                                                    : launch_floats<T, Width, true, false>);
    }
    return launcher(p, warpgroup_grid(&given, plan.height, Width), plan.height, type_parts(given.type),
                    plan.device, stream);
}

} // namespace gemm_detail

gemm_status launch_warpgroup(const gemm_problem *problem, const gemm_plan *plan, void *workspace,
                             void *stream) {
    using namespace gemm_detail;
    return with_type<GEMM_TYPE_BF16>(problem->type, [&](auto type) {
        using T = typename element<element_of<type.value>>::scalar;
        if constexpr (std::is_same_v<T, double>) {
            return FAIL(GEMM_DEVICE_ERROR, "the planner chose wgmma for f64");
        } else {
            const decltype(&launch_layout<T, WIDE_TILE>) by_width[] = {
                launch_layout<T, NARROW_TILE>, launch_layout<T, 2 * NARROW_TILE>,
                launch_layout<T, 3 * NARROW_TILE>, launch_layout<T, WIDE_TILE>};
            return by_width[plan->width / NARROW_TILE - 1](*problem, *plan, workspace, stream);
        }
    });
}
