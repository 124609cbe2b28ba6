// The integer path's int8 products on wgmma.
#include "kernels/integer/planes.h"
#include "pipeline.h"

namespace gemm_detail {

template <bool Bounds>
struct plane_work {
    using input = std::conditional_t<Bounds, int8_t, uint8_t>;
    using sum = int32_t;
    static constexpr int width = WIDE_TILE, scratch_bytes = 0;
    static constexpr bool tall_across_k = false, wide_across_k = false;
    static constexpr bool tall_has_short_box = false, wide_has_short_box = false;
    static_assert(CLUSTER_ROWS == 2 * INTEGER_TILE && width == 2 * INTEGER_TILE &&
                      int{ROW_BYTES} == INTEGER_TILE,
                  "A tile is two panels by two, and a stage is one step of k.");

    plane_job job;
    tile_grid grid;

    __device__ int64_t tiles() const { return grid.rows * grid.cols * numbered_planes<Bounds>(job); }
    __device__ bool is_uniform() const { return job.members == 1 && job.choice.of(0)->has_ranges == 0; }
    __device__ bool is_side_by_side() const { return false; }
    __device__ bool admits_next_kernel() const { return false; }
    __device__ tile_place place(int64_t tile) const { return place_tile<8>(tile, grid); }

    __device__ step_range steps(int64_t tile, bool uniform) const {
        if (uniform) {
            return all_steps(job);
        }
        return steps_of_tiles<Bounds, 2, 2>(job, uint32_t(tile) / uint32_t(grid.rows * grid.cols),
                                            [&] { return place(tile); });
    }

    // A tile's second panel may lie beyond the last; its sums are dropped.
    __device__ tile_origin origin_of(int tile, int panels, int plane) const {
        return {2 * tile * job.a.steps * INTEGER_TILE, 0, plane, (panels - 2 * tile) * INTEGER_TILE};
    }

    __device__ tile_origin tall_origin(tile_place at) const {
        return origin_of(int(at.row), job.products.tiles_m, int(at.matrix));
    }

    __device__ tile_origin wide_origin(tile_place at) const {
        return origin_of(int(at.col), job.products.tiles_n, plane_of_b<Bounds>(job, int(at.matrix)));
    }

    __device__ int3 box(bool, const tile_origin &origin, int first, int step) const {
        return {
            0, origin.row + (first / INTEGER_TILE * job.a.steps + step) * INTEGER_TILE + first % INTEGER_TILE,
            origin.matrix};
    }

    template <bool Short>
    GEMM_DEVICE void store(tile_place at, plane_place to, int row, int col, const int32_t (&sums)[width / 2],
                           const modulus &p, bool adds) const {
        constexpr int per_packet = packet_entries<Bounds>;
        const int tile_row = 2 * int(at.row) + row / INTEGER_TILE;
        GEMM_UNROLL
        for (int half = 0; half < 2; ++half) {
            const int tile_col = 2 * int(at.col) + half;
            if (tile_row >= job.products.tiles_m || tile_col >= job.products.tiles_n) {
                continue;
            }
            const uintptr_t plane = job.products.address<Bounds>(to.member, tile_row, tile_col, to.plane);
            // Of every 64 columns this thread has 16, and the planes keep them in consecutive slots.
            GEMM_UNROLL
            for (int first = 0; first < 32; first += per_packet) {
                GEMM_UNROLL
                for (int i = 0; i < 2; ++i) {
                    int32_t values[per_packet];
                    GEMM_UNROLL
                    for (int e = 0; e < per_packet; ++e) {
                        values[e] = sums[4 * (16 * half + (first + e) / 2) + 2 * i + e % 2];
                    }
                    const int slot = first / 16 * 64 + 8 * col + first % 16;
                    store_packet<Bounds, Short>(
                        plane + packet_offset(row % INTEGER_TILE + 8 * i, slot / per_packet), values, p,
                        adds);
                }
            }
        }
    }

    // The tensor cores idle during this epilogue, so a short k gains much from the cheaper reduction.
    GEMM_DEVICE void finish(tile_place at, step_range done, int first_row, int,
                            const int32_t (&sums)[width / 2], void *) const {
        const int row = first_row + int(threadIdx.x % 32 / 4), col = int(threadIdx.x % 4 * 2);
        const plane_place to(job, at.matrix);
        const modulus p = job.moduli[Bounds ? 0 : to.plane >> (job.parts - 1)];
        if (!Bounds && done.end - done.first <= p.short_steps) {
            store<true>(at, to, row, col, sums, p, done.adds);
        } else {
            store<false>(at, to, row, col, sums, p, done.adds);
        }
    }
};

template <bool Bounds>
static gemm_status launch_planes(const plane_job &given, const gemm_device *device, void *stream) {
    pipeline_job<plane_work<Bounds>> job;
    job.work = {given, grid_of_tiles(given.fill, given.m, given.n, CLUSTER_ROWS, WIDE_TILE)};
    const int planes = given.a.count * given.members;
    const auto describe = [&](CUtensorMap *map, const operand_planes &x, int panels_in_use) {
        const int64_t lines_of_panel = int64_t{x.steps} * INTEGER_TILE;
        return describe_tensor(map, x.data, 1, INTEGER_TILE, panels_in_use * lines_of_panel, INTEGER_TILE,
                               planes, x.panels * lines_of_panel * INTEGER_TILE, BOX_ROWS);
    };
    TRY(describe(job.tall.of, given.a, given.products.tiles_m));
    TRY(describe(job.wide.of, given.b, given.products.tiles_n));
    return launch_pipeline(job, job.work.grid.rows * job.work.grid.cols * planes, device, stream);
}

gemm_status launch_warpgroup_planes(const plane_job &job, bool bounds, const gemm_device *device,
                                    void *stream) {
    return bounds ? launch_planes<true>(job, device, stream) : launch_planes<false>(job, device, stream);
}

} // namespace gemm_detail
