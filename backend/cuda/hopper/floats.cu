// f16, bf16 and TF32 products on wgmma.
//
// The kernel computes the transpose of C, so that a thread's pairs of sums are neighbours in memory. A
// complex product arrives as a real one with m and k doubled, and then each pair is one entry.
#include "kernels/divisor.h"
#include "kernels/epilogue.h"
#include "pipeline.h"

namespace gemm_detail {

template <class T, int Width, bool AAcrossK, bool BAcrossK>
struct float_work {
    using input = T;
    using sum = float;
    static constexpr int width = Width, step_k = ROW_BYTES / int(sizeof(T));
    static constexpr bool tall_across_k = BAcrossK, wide_across_k = AAcrossK;

    // A warp has this many columns of C. Where they are not whole and aligned, they pass through shared
    // memory, this many floats of each at a time, so that neighbouring lanes write neighbouring floats.
    static constexpr int warp_columns = 16, run = 64;
    static constexpr int scratch_bytes = warp_columns * run * int(sizeof(float));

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
    __device__ int steps() const { return step_count; }
    __device__ bool is_used(int64_t) const { return true; }
    __device__ tile_place place(int64_t tile) const { return place_tile<8>(tile, grid); }

    __device__ int3 box(bool across_k, bool is_shared, int index, int step, int64_t output) const {
        auto matrix = uint32_t(output);
        const int k = (int(slices.take_remainder(matrix)) * step_count + step) * step_k;
        return {across_k ? index : k, across_k ? k : index, is_shared ? 0 : int(matrix)};
    }

    __device__ int3 tall_box(tile_place at, int first, int step) const {
        return box(BAcrossK, shared_b, int(at.row) * height + first, step, at.matrix);
    }

    __device__ int3 wide_box(tile_place at, int first, int step) const {
        return box(AAcrossK, shared_a, int(at.col) * cluster_width() + first, step, at.matrix);
    }

    using pair = gemm_complex<float>;

    // Gives the floats of a column that are written.
    GEMM_DEVICE int first_filled(int column) const { return fill == GEMM_LOWER ? column * parts : 0; }
    GEMM_DEVICE int end_filled(int column) const {
        return column >= n ? 0 : fill == GEMM_UPPER ? (column + 1) * parts : m;
    }

    // A thread has two columns, the second of which starts `to_second` bytes after the first.
    template <bool ReadsC>
    static GEMM_DEVICE void store_whole(const epilogue<pair> &update, uintptr_t start, uintptr_t to_second,
                                        const float (&sums)[Width / 2]) {
        // All reads of a group come before its writes, so that their latencies overlap.
        constexpr int pairs = Width / 4, group = pairs > 32 ? pairs / 2 : pairs;
        const auto address_of = [&](int i) { return start + (i % 2 == 1 ? to_second : 0) + 32 * (i / 2); };
        GEMM_UNROLL
        for (int first = 0; first < pairs; first += group) {
            pair old[group];
            GEMM_UNROLL
            for (int i = first; ReadsC && i < first + group; ++i) {
                old[i - first] = load_global<pair>(address_of(i));
            }
            GEMM_UNROLL
            for (int i = first; i < first + group; ++i) {
                const pair product = update.scaled({sums[2 * i], sums[2 * i + 1]}, true);
                store_global(address_of(i), ReadsC ? update.with_old(product, old[i - first]) : product);
            }
        }
    }

    static GEMM_DEVICE float *scratch_at(float *scratch, int column, int index) {
        return scratch + column * run + (index ^ column % 4 * 8);
    }

    // A lane has two floats of each column: one complex entry, or two real ones that lie half a run apart.
    GEMM_DEVICE void store_run(const epilogue<pair> &update, uintptr_t matrix, int first, int first_column,
                               float *scratch) const {
        const int index = int(threadIdx.x % 32) * parts, gap = parts == 2 ? 1 : run / 2;
        const auto for_each_column = [&](auto visit) {
            uintptr_t at = matrix + uintptr_t(first_column * c.ld + first + index) * sizeof(float);
            GEMM_UNROLL
            for (int i = 0; i < warp_columns; ++i, at += uintptr_t(c.ld) * sizeof(float)) {
                const int least = first_filled(first_column + i) - first - index,
                          end = end_filled(first_column + i) - first - index;
                visit(i, at, least <= 0 && 0 < end, at + gap * sizeof(float), least <= gap && gap < end);
            }
        };
        pair old[warp_columns] = {};
        if (update.reads_c()) {
            for_each_column([&](int i, uintptr_t at, bool has_first, uintptr_t second_at, bool has_second) {
                old[i] = {load_entry_or_zero<float, true>(at, has_first),
                          load_entry_or_zero<float, true>(second_at, has_second)};
            });
        }
        for_each_column([&](int i, uintptr_t at, bool has_first, uintptr_t second_at, bool has_second) {
            const pair sum = {*scratch_at(scratch, i, index), *scratch_at(scratch, i, index + gap)};
            const pair value = update.with_old(update.scaled(sum, update.uses_sums()), old[i]);
            if (has_first) {
                store_global(at, value.re);
            }
            if (has_second) {
                store_global(second_at, value.im);
            }
        });
    }

    GEMM_DEVICE void finish(tile_place at, int row, int col_in_tile, const float (&sums)[Width / 2],
                            void *own_scratch) const {
        const epilogue<pair> update(alpha, beta, std::is_same_v<T, float> && parts == 2);
        const uintptr_t matrix = matrix_address<float>(c, at.matrix);
        const int col = col_in_tile % 8, first = int(at.col) * cluster_width() + col_in_tile - col,
                  column = int(at.row) * height + row;
        const int first_column = column / warp_columns * warp_columns,
                  last_column = first_column + warp_columns - 1;
        if (first_filled(last_column) <= first &&
            first + Width <= smaller(end_filled(first_column), end_filled(last_column)) &&
            columns_aligned<float, 8>(matrix, c.ld, 0) && update.uses_sums()) {
            const uintptr_t start = matrix + uintptr_t(column * c.ld + first + col) * sizeof(float),
                            to_second = 8 * uintptr_t(c.ld) * sizeof(float);
            update.reads_c() ? store_whole<true>(update, start, to_second, sums)
                             : store_whole<false>(update, start, to_second, sums);
            return;
        }
        auto *const scratch = static_cast<float *>(own_scratch);
        GEMM_NO_UNROLL
        for (int done = 0; done < Width && first + done < m && first_column < n; done += run) {
            GEMM_UNROLL
            for (int i = 0; i < Width / 4; ++i) {
                if (i / 2 * 8 / run * run == done) {
                    store_shared(scratch_at(scratch, row % 8 + i % 2 * 8, i / 2 * 8 % run + col),
                                 pair{sums[2 * i], sums[2 * i + 1]});
                }
            }
            __syncwarp();
            store_run(update, matrix, first + done, first_column, scratch);
            __syncwarp();
        }
    }
};

template <class T, int Width, bool AAcrossK, bool BAcrossK>
static gemm_status launch_floats(const gemm_problem &p, const tile_grid &grid, int height, int parts,
                                 const gemm_device *device, void *stream) {
    using work = float_work<T, Width, AAcrossK, BAcrossK>;
    const auto describe = [&](CUtensorMap *map, const gemm_matrix &x, bool across_k, int64_t extent) {
        return describe_tensor(map, x.data, sizeof(T), across_k ? extent : p.k, across_k ? p.k : extent, x.ld,
                               x.stride != 0 ? p.batch : 1, x.stride);
    };
    pipeline_job<work> job;
    TRY(describe(&job.wide, p.a, AAcrossK, p.m));
    TRY(describe(&job.tall, p.b, BAcrossK, p.n));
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
