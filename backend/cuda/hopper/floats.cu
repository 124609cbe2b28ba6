// f16, bf16 and TF32 products on wgmma.
//
// The kernel computes the transpose of C, so that a thread's pairs of sums are neighbours in memory. A
// complex product arrives as a real one with m and k doubled, and then each pair is one entry.
#include "kernels/epilogue.h"
#include "pipeline.h"

namespace gemm_detail {

template <class T, int Width, bool AAcrossK, bool BAcrossK>
struct float_work {
    using input = T;
    using sum = float;
    static constexpr int width = Width, step_k = ROW_BYTES / int(sizeof(T));
    static constexpr bool tall_across_k = BAcrossK, wide_across_k = AAcrossK;

    // C, m and the width count floats, of which an entry has `parts`.
    gemm_matrix c;
    gemm_fill fill;
    bool shared_a, shared_b;
    int m, n, parts, step_count;
    tile_grid grid;
    int64_t tile_count;
    gemm_scalar alpha, beta;

    __device__ int64_t tiles() const { return tile_count; }
    __device__ int steps() const { return step_count; }
    __device__ bool is_used(int64_t) const { return true; }
    __device__ tile_place place(int64_t tile) const { return place_tile<8>(tile, grid); }

    static __device__ int3 box(bool across_k, int index, int step, int matrix) {
        return across_k ? int3{index, step * step_k, matrix} : int3{step * step_k, index, matrix};
    }

    __device__ int3 tall_box(tile_place at, int first, int step) const {
        return box(BAcrossK, int(at.row) * CLUSTER_ROWS + first, step, shared_b ? 0 : int(at.matrix));
    }

    __device__ int3 wide_box(tile_place at, int first, int step) const {
        return box(AAcrossK, int(at.col) * Width + first, step, shared_a ? 0 : int(at.matrix));
    }

    using pair = gemm_complex<float>;

    // The floats of a column that are written, counted from a thread's first.
    struct span {
        int first, end;

        GEMM_DEVICE bool has(int index) const { return first <= index && index < end; }
    };

    template <bool Whole>
    static GEMM_DEVICE pair read(uintptr_t column, span rows, int index) {
        const uintptr_t at = column + 4 * index;
        if constexpr (Whole) {
            return load_global<pair>(at);
        } else {
            return {rows.has(index) ? load_global<float>(at) : 0,
                    rows.has(index + 1) ? load_global<float>(at + 4) : 0};
        }
    }

    template <bool Whole>
    static GEMM_DEVICE void write(uintptr_t column, span rows, int index, pair value) {
        const uintptr_t at = column + 4 * index;
        if (Whole) {
            store_global(at, value);
        }
        if (!Whole && rows.has(index)) {
            store_global(at, value.re);
        }
        if (!Whole && rows.has(index + 1)) {
            store_global(at + 4, value.im);
        }
    }

    template <bool Whole, bool ReadsC>
    static GEMM_DEVICE void store_column(const epilogue<pair> &update, uintptr_t column, span rows,
                                         const float *sums) {
        // All reads of a group come before its writes, so that their latencies overlap.
        constexpr int group = 16;
        GEMM_UNROLL
        for (int first = 0; first < Width / 8; first += group) {
            pair old[group];
            GEMM_UNROLL
            for (int j = first; ReadsC && j < first + group; ++j) {
                old[j - first] = read<Whole>(column, rows, 8 * j);
            }
            GEMM_UNROLL
            for (int j = first; j < first + group; ++j) {
                const pair product =
                    update.scaled({sums[4 * j], sums[4 * j + 1]}, Whole || update.uses_sums());
                write<Whole>(column, rows, 8 * j,
                             ReadsC ? update.with_old(product, old[j - first]) : product);
            }
        }
    }

    GEMM_DEVICE void finish(tile_place at, int row, int col, const float (&sums)[Width / 2]) const {
        const epilogue<pair> update(alpha, beta, std::is_same_v<T, float> && parts == 2);
        const uintptr_t matrix = matrix_address<float>(c, at.matrix);
        const int first = int(at.col) * Width;
        GEMM_UNROLL
        for (int i = 0; i < 2; ++i) {
            const int column = int(at.row) * CLUSTER_ROWS + row + 8 * i;
            const uintptr_t start = matrix + uintptr_t(column * c.ld + first + col) * sizeof(float);
            if (column >= n) {
                continue;
            }
            const span filled = {fill == GEMM_LOWER ? column * parts : 0,
                                 fill == GEMM_UPPER ? (column + 1) * parts : m};
            const bool whole = filled.first <= first && first + Width <= filled.end &&
                               columns_aligned<float, 8>(matrix, c.ld, 0) && update.uses_sums();
            const span rows = {filled.first - first - col, filled.end - first - col};
            if (update.reads_c()) {
                whole ? store_column<true, true>(update, start, rows, sums + 2 * i)
                      : store_column<false, true>(update, start, rows, sums + 2 * i);
            } else {
                whole ? store_column<true, false>(update, start, rows, sums + 2 * i)
                      : store_column<false, false>(update, start, rows, sums + 2 * i);
            }
        }
    }
};

template <class T, int Width, bool AAcrossK, bool BAcrossK>
static gemm_status launch_floats(const gemm_problem &p, const tile_grid &grid, int parts,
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
                int(p.m),
                int(p.n),
                parts,
                int(ceil_div(p.k, work::step_k)),
                grid,
                grid.rows * grid.cols * p.batch,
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
    return launcher(p, warpgroup_grid(&given, Width), type_parts(given.type), plan.device, stream);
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
            return plan->width == WIDE_TILE
                       ? launch_layout<T, WIDE_TILE>(*problem, *plan, workspace, stream)
                       : launch_layout<T, NARROW_TILE>(*problem, *plan, workspace, stream);
        }
    });
}
